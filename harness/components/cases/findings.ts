import type { Rule } from "../../hosts/types.js";
import { expect, type Fixtures } from "../../index.js";
import { printable, quote } from "../problems.js";
import type { Item } from "../proof/inventory.js";

/** A finding about an item, with what is known to be wrong with its file. */
export const about = ({ kind, file, names, faults }: Item, what: string): string =>
  [`${file}: the ${kind} ${quote(names[2] ?? names[1])} ${what}.`, ...faults].join(" ");

/** Fails on any finding. Without one, an item that the host did not list keeps the check from passing. */
export function judge({ blocked }: Fixtures, name: string, findings: string[], unjudged: Item[] = []): void {
  expect(findings.map(printable).join("\n") || "no fault", name).toEqual("no fault");
  const files = unjudged.map(({ file }) => file).join(", ");
  if (files) blocked(`These were not discovered, so they could not be tried: ${files}`);
}

export const lacks = (text: string, excerpts: string[]): boolean => excerpts.some((excerpt) => !text.includes(excerpt));

export const show = ({ tool, pattern, effect }: Rule): string => `${tool} ${quote(pattern)} ${effect}`;
