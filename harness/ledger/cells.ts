import type { Cell } from "./values.js";

export interface CaseOnCell extends Cell {
  suite: string;
  file: string;
  case: string;
}

/** Identifies a case on a cell across ledgers. Without a host no model is asked, so the dialect is no part of it. */
export const caseKey = (one: CaseOnCell): string => JSON.stringify([one.suite, one.file, one.case, cellName(one)]);

/** Such as "opencode 2.2.5, bd 1.0.5, responses". The usual dialect goes unsaid. */
export function cellName({ host, bd, dialect }: Cell): string {
  const parts = [host && `opencode ${host}`, bd && `bd ${bd}`, host && dialect !== "chat" && dialect];
  return parts.filter(Boolean).join(", ") || "no host";
}

/** Groups items by a key, in order of first appearance. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
