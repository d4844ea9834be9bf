// The strings of a plugin's own source, as a fuzzer's dictionary. They are inputs: no verdict rests on them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CellContext } from "../../driver/context.js";
import { findEntry } from "../../hosts/entry.js";
import { lineOf } from "../../hosts/features.js";

const MOST_WORDS = 200;
/** A text that is looked for, and the words of a pattern. */
const SOUGHT = /\.(?:includes|startsWith|endsWith|indexOf)\((["'`])([^"'`\\$\n]{3,40})\1/g;
const PATTERN = /(?<=[=(,:[]\s*)\/((?:\\.|[^/\\\n ]){3}(?:\\.|[^/\\\n]){0,80})\/[a-z]*(?=\s*[.,;)\]\n])/g;
const CONSTANT = /=\s*(["'])([^"'\\\n]{3,30})\1/g;

export function wordsOfSource({ subject, cell }: CellContext): string[] {
  const directory = subject ? join(subject.modules, subject.name) : "";
  const entry = subject && findEntry(directory, subject.manifest, lineOf(cell.host ?? ""));
  const source = entry ? readFileSync(join(directory, entry), "utf8") : "";
  const inPatterns = [...source.matchAll(PATTERN)].flatMap(
    ([, body = ""]) =>
      body
        .replace(/\\s[+*]?/g, " ")
        .replace(/\\[a-z]|\[.*?\]/gi, "|")
        .match(/[a-z][\w -]{2,}/gi) ?? [],
  );
  const texts = [SOUGHT, CONSTANT].map((pattern) => [...source.matchAll(pattern)].map(([, , text = ""]) => text));
  // A bundle has its libraries first, and the plugin's own code last.
  const lastFirst = [inPatterns, ...texts].flatMap((words) => words.reverse().slice(0, MOST_WORDS / 3));
  return [...new Set(lastFirst.map((word) => word.trim()))];
}
