import { type CaseOnCell, cellName } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";

export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const byVersion = new Intl.Collator("en", { numeric: true }).compare;

type About = Pick<Result, "subject" | "subjects">;

/** The cell, after the plugin or plugins where a ledger has many. */
export const placeName = (one: CaseOnCell & About): string =>
  [one.subject ?? one.subjects?.join(" + "), cellName(one)].filter(Boolean).join(", ");

export const caseName = (one: CaseOnCell & About): string => `"${one.case}" (${placeName(one)})`;

/** The first few distinct names, and how many more there are. */
export function some(names: string[], shown = 4): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length - shown;
  return distinct.slice(0, shown).join("; ") + (rest > 0 ? `; and ${rest} more` : "");
}

export const listOf = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);
