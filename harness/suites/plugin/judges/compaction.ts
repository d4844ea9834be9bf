import type { Finding } from "../table.js";
import { beyond, list, quote } from "./words.js";

/** The lines of a request that the same request without the plugin lacks. Numbers may differ between any two. */
export function addedLines(text: string, baseline: string): string[] {
  const known = new Set(linesOf(baseline).map(withoutNumbers));
  return [...new Set(linesOf(text))].filter((line) => !known.has(withoutNumbers(line)));
}

/**
 * Finds what the plugin gave the first request and the first one after compaction lacks. `before` is what it gave the
 * last request before compaction: a line that it rewrites as it goes, such as the time, may be rewritten again.
 */
export function judgeCompaction({
  given,
  before,
  after,
}: {
  given: string[];
  before: string[];
  after: string;
}): Finding[] {
  const kept = withoutNumbers(after);
  const rewritten = beyond(before, given);
  const isRewritten = (line: string) => rewritten.some((other) => resembles(line, other));
  const lost = given.filter(
    (line) =>
      !kept.includes(withoutNumbers(line)) &&
      !(isRewritten(line) && linesOf(after).some((now) => resembles(line, now))),
  );
  if (lost.length === 0) return [];
  return [
    {
      observed: `${lost.length} of its ${given.length} lines are gone after compaction: ${list(lost.map((line) => quote(line)))}`,
      mend: "Add the text to the system text of every request: `experimental.chat.system.transform` on 1.x, the `context` hook on 2.x.",
    },
  ];
}

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const withoutNumbers = (text: string) => text.replace(/\d+/g, "0");

/** Whether two lines have the same words in the same places, for the most part. */
function resembles(one: string, other: string): boolean {
  const [a, b] = [one.split(/[\s=:]+/), other.split(/[\s=:]+/)];
  return a.length === b.length && 2 * a.filter((word, index) => word === b[index]).length >= a.length;
}
