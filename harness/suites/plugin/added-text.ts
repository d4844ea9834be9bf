import type { ModelRequest } from "../../index.js";
import type { Comparison } from "./define.js";
import { FIRST_PROMPT } from "./user.js";

/** Shorter lines, such as headings and tags, repeat in any long text. */
const SHORTEST_REPEAT = 40;

/** The lines that the plugin gave a request, against the same request without the plugin. */
export function givenLines({ plugin, baseline }: Comparison, request?: ModelRequest, usual?: ModelRequest): string[] {
  if (!request || !usual) return [];
  // A plugin may join its text to the user's prompt, which is not its own.
  const apart = (text: string) => text.replaceAll(FIRST_PROMPT, "\n");
  return addedLines(apart(plugin.neutral(request.text)), apart(baseline.neutral(usual.text)));
}

/** The lines of a request that the same request without the plugin lacks. Numbers may differ between any two. */
export function addedLines(text: string, baseline: string): string[] {
  const known = new Set(linesOf(baseline).map(withoutNumbers));
  return [...new Set(linesOf(text))].filter((line) => !known.has(withoutNumbers(line)));
}

/** The lines that a request has more than once, and more often than without the plugin. */
export function repeatedLines(text: string, baseline: string): string[] {
  const count = (whole: string, line: string) => whole.split(line).length - 1;
  const lines = [...new Set(linesOf(text))].filter((line) => line.length >= SHORTEST_REPEAT);
  return lines.filter((line) => count(text, line) > Math.max(1, count(baseline, line)));
}

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const withoutNumbers = (text: string): string => text.replace(/\d+/g, "0");
