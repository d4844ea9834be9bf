import { givenLines, linesOf, repeatedLines, withoutNumbers } from "../added-text.js";
import { defineCheck, type Finding } from "../define.js";
import compaction from "../scenarios/compaction.js";
import { FIRST_PROMPT } from "../user.js";
import { beyond, list, quote } from "../words.js";

const LONGEST_WRAPPER = 100;

export default defineCheck({
  name: "survives compaction",
  order: 110,
  why: "In a long session the model silently loses the plugin's instructions.",
  expected: "the text that the plugin gave the first request to be there after compaction",
  remedy:
    "Add the text to the system text of every request: `experimental.chat.system.transform` on 1.x, the `context` hook on 2.x.",
  mayBeDeliberate: true,
  scenarios: [compaction],
  judge({ fixtures, ...comparison }) {
    const [{ first, before, after }, usual] = [comparison.plugin.of(compaction), comparison.baseline.of(compaction)];
    const added = givenLines(comparison, first, usual.first);
    // Tags or a heading around text that the host sends anyway, such as AGENTS.md, tell the model nothing.
    const usualText = usual.first?.text ?? "";
    const wrapsHostText = repeatedLines(first?.text ?? "", usualText).some((line) => usualText.includes(line));
    const given = wrapsHostText && added.join("").length < LONGEST_WRAPPER ? [] : added;
    if (given.length === 0)
      fixtures.notApplicable("The plugin adds no text to requests, so compaction has nothing to lose.");
    if (!after) return fixtures.blocked("The session never came to rest, so it could not be compacted.");
    if (usual.after?.text.includes(FIRST_PROMPT)) fixtures.blocked("This host kept the first turn through compaction.");
    const lines = {
      given,
      before: givenLines(comparison, before, usual.before),
      after: comparison.plugin.neutral(after.text),
    };
    return judgeCompaction(lines).map((finding) => ({ ...finding, requests: [first?.index ?? 0, after.index] }));
  },
});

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
      observed: `${lost.length} of the plugin's ${given.length} lines are gone after compaction: ${list(lost.map((line) => quote(line)))}`,
    },
  ];
}

/** Whether two lines have the same words in the same places, for the most part. */
function resembles(one: string, other: string): boolean {
  const [a, b] = [one.split(/[\s=:]+/), other.split(/[\s=:]+/)];
  return a.length === b.length && 2 * a.filter((word, index) => word === b[index]).length >= a.length;
}
