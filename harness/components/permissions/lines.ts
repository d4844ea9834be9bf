import type { Rule } from "./resolve.js";

/** A release line of OpenCode. */
export type Line = 1 | 2;
export const lines: readonly Line[] = [1, 2];

const renamedOnLine2 = new Map([
  ["bash", "shell"],
  ["task", "subagent"],
  ["write", "edit"],
  ["patch", "edit"],
  ["apply_patch", "edit"],
]);

/** Names that only 2.x acts on, each with the name that both lines do. */
export const portableNames: ReadonlyMap<string, string> = new Map([
  ["shell", "bash"],
  ["subagent", "task"],
  ["write", "edit"],
  ["patch", "edit"],
  ["apply_patch", "edit"],
]);

/** The name under which a line lists and checks a permission that a file spells `tool`. */
export const nameOn = (line: Line, tool: string): string => (line === 2 ? (renamedOnLine2.get(tool) ?? tool) : tool);

/** A file's rules as a line reads them. */
export const rulesOn = <R extends Rule>(line: Line, rules: readonly R[]): R[] =>
  rules.map((rule) => ({ ...rule, tool: nameOn(line, rule.tool) }));
