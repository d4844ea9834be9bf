import { defineCheck } from "../../record/check.js";
import { subtract } from "../../record/compare.js";
import { effectsOfText, linesOf, type Shown, textIn } from "../../record/effects.js";
import { CONVERSATION, firstRequestOf, playedIn, type Recording } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { quote } from "../../record/words.js";

/** Instructions of the plugin's own that are shorter than this share of the host's cannot be meant to replace them. */
const LEAST_SHARE = 0.25;

export default defineCheck({
  name: "keeps the host's instructions",
  order: 108,
  why: "The model is no longer told what to do, so users get a poor summary, a poor title or a worse agent.",
  expected: "the host's own instructions for a turn, a summary and a title to reach the model",
  remedy:
    "Add to OpenCode's instructions instead of replacing them. For a compaction on 1.x, call `output.context.push(…)` and leave `output.prompt` unset.",
  mayBeDeliberate: true,
  needs: ["histories"],
  shows: ["compaction"],
  judge({ plugin, baseline }) {
    const [sent, usual] = [requestsIn(plugin), requestsIn(baseline)];
    return Object.entries(sent).flatMap(([what, { request, texts }]) => {
      const known = usual[what]?.request;
      if (!request || !known) return [];
      const [ours, theirs] = [texts(request), texts(known)].map((all) =>
        all.flatMap((text) => effectsOfText("", text)),
      );
      const whole = textIn(request)
        .map(({ value }) => value)
        .join("\n");
      const lost = subtract(theirs ?? [], ours ?? []).filter(({ value }) => !whole.includes(value));
      if (2 * sizeOf(lost) <= sizeOf(theirs)) return [];
      const own = sizeOf(subtract(ours ?? [], theirs ?? []));
      return {
        observed: `the request for ${what} has lost the host's own instructions, such as ${quote(lost[0]?.shown ?? "", 80)}, and has ${own} characters of the plugin's in their place`,
        // A plugin may bring an agent of its own, and make that the default.
        mayBeMeant: own >= LEAST_SHARE * sizeOf(lost) || (what === "a turn" && hasOtherAgent(plugin, baseline)),
        sessions: [request.session],
      };
    });
  },
});

const sizeOf = (lines: Shown[] = []): number => lines.reduce((sum, { shown }) => sum + shown.length, 0);

const hasOtherAgent = (...sides: Recording[]): boolean =>
  new Set(sides.map((side) => playedIn(side, CONVERSATION)?.actions[0]?.agents[0])).size > 1;

function requestsIn(side: Recording): Record<string, { request?: SentRequest; texts(request: SentRequest): string[] }> {
  const system = (request: SentRequest) => request.system;
  const compaction = playedIn(side, "compaction")?.actions.find(({ action }) => action.kind === "compaction");
  // The request for a summary may hold the whole conversation in one message, with its one long answer.
  const instructions = ({ messages }: SentRequest) =>
    linesOf(messages.at(-1)?.text ?? "").filter((line) => line.length < 2000);
  return {
    "a turn": { request: firstRequestOf(side), texts: system },
    "a title": { request: playedIn(side, CONVERSATION)?.actions[0]?.titleRequest, texts: system },
    "a summary": { request: compaction?.requests[0], texts: instructions },
  };
}
