import { printable, quote } from "../../components/problems.js";
import { expect, type Fixtures, type Rule, test } from "../../index.js";
import type { Item } from "./item.js";

export interface RepositoryCheck {
  title: string;
  run(fixtures: Fixtures): Promise<void>;
}

// A check goes through every file of its kind, and each call to the host has a deadline of its own.
export function declareChecks(...checks: RepositoryCheck[]): void {
  for (const { title, run } of checks) test(title, { timeout: 3_600_000 }, run);
}

/** A finding about an item, with what is known to be wrong with its file. */
export const about = ({ kind, file, names, faults }: Item, what: string): string =>
  [`${file}: the ${kind} ${quote(names[2] ?? names[1])} ${what}.`, ...faults].join(" ");

/** Fails on any finding. Without one, an item that the host did not list blocks the check. */
export function expectNoFindings({ blocked }: Fixtures, name: string, findings: string[], unlisted: Item[] = []): void {
  expect(findings.map(printable).join("\n") || "no fault", name).toEqual("no fault");
  const files = unlisted.map(({ file }) => file).join(", ");
  if (files) blocked(`The host does not list these files, so they were not tried: ${files}`);
}

export const lacks = (text: string, excerpts: string[]): boolean => excerpts.some((excerpt) => !text.includes(excerpt));

export const formatRule = ({ tool, pattern, effect }: Rule): string => `${tool} ${quote(pattern)} ${effect}`;
