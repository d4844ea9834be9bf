import { defineCheck } from "../../record/check.js";
import { textIn } from "../../record/effects.js";
import { judgePair, without } from "../../record/pairs.js";
export default defineCheck({
  name: "survives a fork",
  order: 114,
  why: "Users fork a session and expect the copy to work like the original, although the copy and its messages have new ids.",
  expected: "a turn and its calls to end in a fork as they do in its source",
  remedy: "Work out a session's state from its messages, and expect ids that you have not seen.",
  mayBeDeliberate: true,
  needs: ["pairs of histories"],
  shows: ["a fork"],
  control: (history) => without(history, ({ kind }) => kind === "fork"),
  judgeHistory(played, controls) {
    // A fork is a new session, so a plugin may give it what it gives each of those, and keep its state apart.
    const greeting = new Set(
      played.actions[0]?.requests.flatMap((request) => textIn(request).map(({ value }) => value)),
    );
    return judgePair(played, controls, "a fork", ({ kind, isBreak, change, after }) =>
      change === "added" && greeting.has(after?.value ?? "") ? undefined : isBreak && kind !== "text",
    );
  },
});
