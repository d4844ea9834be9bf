import { defineCheck } from "../../record/check.js";
import { subtract } from "../../record/compare.js";
import { addedText, ownText, type Shown, steady, textIn } from "../../record/effects.js";
import {
  blocked,
  firstRequestOf,
  notApplicable,
  type PlayedAction,
  playedIn,
  type Recording,
  seenIn,
  textOf,
} from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { FIRST_PROMPT } from "../../record/user.js";
import { causeOf, list, quote } from "../../record/words.js";

const LONGEST_WRAPPER = 100;

export default defineCheck({
  name: "survives compaction",
  order: 110,
  why: "In a long session the model silently loses the plugin's instructions.",
  expected: "the text that the plugin gave the first request to be there after compaction",
  remedy:
    "Add the text to the system text of every request: `experimental.chat.system.transform` on 1.x, the `context` hook on 2.x.",
  mayBeDeliberate: true,
  needs: ["histories"],
  shows: ["compaction"],
  judge({ plugin, baseline }) {
    const [first, usualFirst] = [firstRequestOf(plugin, "compaction"), firstRequestOf(baseline, "compaction")];
    const added = ownText(first, usualFirst, FIRST_PROMPT);
    // Tags or a heading around text that the host sends anyway, such as AGENTS.md, tell the model nothing.
    const wraps = addedText(first, usualFirst, FIRST_PROMPT).length > added.length;
    const given = wraps && added.map(({ shown }) => shown).join("").length < LONGEST_WRAPPER ? [] : added;
    const [own, usual] = [turnsOf(plugin), turnsOf(baseline)];
    if (own.compaction?.outcome === "failed") return [];
    if (given.length === 0) {
      seenIn(plugin, "histories");
      notApplicable("The plugin adds no text to requests, so compaction has nothing to lose.");
    }
    if (!own.after) return blocked("The session never came to rest, so it could not be compacted.");
    if (usual.after && textOf(usual.after).includes(FIRST_PROMPT))
      blocked("This host kept the first turn through compaction.");
    const before = ownText(own.before, usual.before, FIRST_PROMPT);
    const lost = findLost(given, before, textIn(own.after));
    if (lost.length === 0) return [];
    const isLate = findLost(lost, before, textIn(own.later)).length === 0;
    const system = steady(first?.system.join("\n") ?? "");
    const lines = `${lost.length} of the plugin's ${given.length} lines are gone after compaction`;
    return [
      {
        observed: `${lines}${isLate ? ", and come back too late for a prompt that follows at once" : ""}: ${list(lost.map(({ shown }) => quote(shown)))}`,
        // What was said once, in a message, is for the summary to keep or to drop.
        mayBeMeant: !isLate && !lost.some(({ value }) => system.includes(value)),
        sessions: [first?.session],
      },
    ];
  },
  judgeHistory: ({ actions }) =>
    actions.flatMap((played, at) => {
      if (played.action.kind !== "compaction" || played.outcome !== "failed") return [];
      const assertion = ['expect(turn.outcome).toBe("completed");'];
      return {
        at,
        assertion,
        observed: `compaction failed${causeOf(played)}`,
        key: "failed",
        sessions: [played.session],
      };
    }),
});

function turnsOf(
  side: Recording,
): { compaction?: PlayedAction } & Partial<Record<"before" | "after" | "later", SentRequest>> {
  const actions = playedIn(side, "compaction")?.actions ?? [];
  const at = actions.findIndex(({ action }) => action.kind === "compaction");
  const [before, after, later] = [at - 1, at + 1, at + 2].map((each) =>
    at < 0 ? undefined : actions[each]?.requests[0],
  );
  return { compaction: actions[at], before, after, later };
}

/** `before` is what the plugin gave the last request before compaction: a line that it rewrites may be rewritten again. */
function findLost(given: Shown[], before: Shown[], after: Shown[]): Shown[] {
  const kept = after.map(({ value }) => value).join("\n");
  const rewritten = subtract(before, given);
  const hasTwin = ({ value }: Shown, lines: Shown[]) => lines.some((line) => hasSameShape(value, line.value));
  return given.filter((line) => !kept.includes(line.value) && !(hasTwin(line, rewritten) && hasTwin(line, after)));
}

/** Whether two lines have the same words in the same places, for the most part. */
function hasSameShape(one: string, other: string): boolean {
  const [a, b] = [one.split(/[\s=:]+/), other.split(/[\s=:]+/)];
  return a.length === b.length && 2 * a.filter((word, index) => word === b[index]).length >= a.length;
}
