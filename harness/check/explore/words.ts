// The strings of a plugin's own source, as a fuzzer's dictionary. They are inputs: no verdict rests on them.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import type { CellContext } from "../../driver/context.js";
import { findEntry } from "../../hosts/entry.js";
import { lineOf } from "../../hosts/features.js";

const MOST_WORDS = 200;
/** A text that is looked for, and the words of a pattern. */
const SOUGHT = /\.(?:includes|startsWith|endsWith|indexOf)\((["'`])([^"'`\\$\n]{3,40})\1/g;
const PATTERN = /(?<=[=(,:[]\s*)\/((?:\\.|[^/\\\n ]){3}(?:\\.|[^/\\\n]){0,80})\/[a-z]*(?=\s*[.,;)\]\n])/g;
const CONSTANT = /=\s*(["'])([^"'\\\n]{3,30})\1/g;
const OWN_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]*?)(?:\.[cm]?[jt]s)?["']/g;
const ENDINGS = [".js", ".mjs", ".cjs", ".ts", ".mts", "/index.js", "/index.ts"];

/** The entry, and then the files of the package that it imports, the nearest first. */
function readOwnFiles(directory: string, entry: string): string[] {
  const paths = new Set([join(entry)]);
  const own = new Set(
    globSync("**", { cwd: directory, dot: true, followSymbolicLinks: false, ignore: "**/node_modules" }),
  );
  const texts: string[] = [];
  for (const path of paths) {
    const text = readFileSync(join(directory, path), "utf8");
    texts.push(text);
    for (const [, name] of text.matchAll(OWN_IMPORT)) {
      const found = ENDINGS.map((ending) => join(dirname(path), name + ending)).find((each) => own.has(each));
      if (found) paths.add(found);
    }
  }
  return texts;
}

export function wordsOfSource({ subject, cell }: CellContext): string[] {
  const directory = subject ? join(subject.modules, subject.name) : "";
  const entry = subject && findEntry(directory, subject.manifest, lineOf(cell.host ?? ""));
  const source = entry ? readOwnFiles(directory, entry).reverse().join("\n") : "";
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
