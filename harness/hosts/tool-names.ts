import type { Line } from "./features.js";
import type { Rule } from "./types.js";

/**
 * The built-in tools and permissions that have more than one name. Cases use the name of 2.x. In a rule of an agent's
 * file, 2.x takes any of these names, and 1.x only its own.
 */
const NAMES: { v2: string; v1: string; others?: string[] }[] = [
  { v2: "shell", v1: "bash" },
  { v2: "subagent", v1: "task" },
  { v2: "edit", v1: "edit", others: ["write", "patch", "apply_patch"] },
];

/** What 1.x calls a tool that a case names. */
export const toV1Name = (tool: string): string => NAMES.find(({ v2 }) => v2 === tool)?.v1 ?? tool;

/** What a case calls a tool that 1.x names. */
export const fromV1Name = (tool: string): string => NAMES.find(({ v1 }) => v1 === tool)?.v2 ?? tool;

/** The permission that a rule for `tool` is meant for, by the name that cases use. */
export const permissionName = (tool: string): string =>
  NAMES.find(({ others }) => others?.includes(tool))?.v2 ?? fromV1Name(tool);

/** The same, by the name that both lines accept in a file. */
export const portableName = (tool: string): string => toV1Name(permissionName(tool));

/** The name under which a line lists and checks the permission that a file calls `tool`. */
export const nameOn = (line: Line, tool: string): string => (line === 2 ? permissionName(tool) : tool);

/** A file's rules as a line reads them. */
export const rulesOn = <R extends Rule>(line: Line, rules: readonly R[]): R[] =>
  rules.map((rule) => ({ ...rule, tool: nameOn(line, rule.tool) }));

/** Whether a tool that a case names comes with OpenCode, on either line. */
export const isBuiltInTool = (tool: string): boolean =>
  /^(shell|read|write|edit|(apply_)?patch|glob|grep|list|lsp|web(fetch|search)|skill|question|todowrite|subagent|execute)$/.test(
    tool,
  );
