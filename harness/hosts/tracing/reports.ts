// Has a plugin's staged files report what they catch, and perhaps which branches they reach. No line moves.
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import jsTokens from "js-tokens";
import { globSync } from "tinyglobby";
import { reportBranches } from "./branches.js";

export type Reports = "nothing" | "catches" | "catches and branches";

const BINDING = "(assayError)";
const INSERTED = /\(assayError\)(?=\{)|globalThis\.assay(?:Caught|Reached)\?\.\([^)]+\);/g;
/** The tokens of a clause up to its brace, with its variable if it has one. */
const CLAUSE = /^catch (?:\( ([\p{ID_Continue}$]+) (?:: \w+ )?\) )?\{$/u;
const LONGEST_CLAUSE = 7;
const MOST_REMEMBERED = 2000;

/** By a file's text. A plugin is staged for each case, and its bundle may have megabytes. */
const REMEMBERED = { catches: new Map<string, string>(), "catches and branches": new Map<string, string>() };

export function addReportsIn(folder: string, reports: Reports): void {
  if (reports === "nothing") return;
  const remembered = REMEMBERED[reports];
  const options = { cwd: folder, absolute: true, dot: true, followSymbolicLinks: false };
  for (const path of globSync("**/*.{js,mjs,cjs,ts}", { ...options, ignore: ["**/node_modules", "**/*.d.ts"] })) {
    const text = readFileSync(path, "utf8");
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    const changed =
      remembered.get(text) ?? reportCatches(reports === "catches" ? text : reportBranches(text, path.endsWith(".ts")));
    remembered.set(text, changed);
    if (changed === text) continue;
    const { mode } = statSync(path);
    // It may be a hard link to the installed file.
    rmSync(path);
    writeFileSync(path, changed, { mode });
  }
}

export function reportCatches(source: string): string {
  if (!source.includes("catch")) return source;
  let result = "";
  let clause: string[] = [];
  try {
    for (const { type, value } of jsTokens(source)) {
      if (value === "catch") clause = [value];
      else if (clause.length > 0 && !/Comment|WhiteSpace|LineTerminator/.test(type)) clause.push(value);
      const match = value === "{" && CLAUSE.exec(clause.join(" "));
      if (match) result += `${match[1] ? "" : BINDING}{globalThis.assayCaught?.(${match[1] ?? "assayError"});`;
      else result += value;
      if (match || clause.length >= LONGEST_CLAUSE) clause = [];
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    // One literal of many megabytes is too much for the tokenizer.
    return source;
  }
  return result;
}

/** A text as its author wrote it. */
export const removeReports = (text: string): string => text.replace(INSERTED, "");

/** Where a column of a staged line is in the author's own. */
export function findOriginalColumn(line: string, column: number): number {
  const before = [...line.matchAll(INSERTED)].filter(({ index }) => index < column - 1);
  return before.reduce((rest, [inserted]) => rest - inserted.length, column);
}
