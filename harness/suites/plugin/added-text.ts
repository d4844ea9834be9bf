import type { ModelRequest } from "../../index.js";
import type { Comparison } from "./define.js";
import { FIRST_PROMPT } from "./user.js";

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

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const withoutNumbers = (text: string): string => text.replace(/\d+/g, "0");
