import { type CaseOnCell, cellName } from "../ledger/cells.js";

export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const caseName = (one: CaseOnCell): string => `"${one.case}" (${cellName(one)})`;

/** The first few distinct names, and how many more there are. */
export function some(names: string[], shown = 4): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length - shown;
  return distinct.slice(0, shown).join("; ") + (rest > 0 ? `; and ${rest} more` : "");
}
