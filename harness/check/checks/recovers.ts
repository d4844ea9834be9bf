import { type Action, hasFault, hasStop } from "../../record/actions.js";
import { defineCheck } from "../../record/check.js";
import { PLACES } from "../../record/effects.js";
import { judgePair, without } from "../../record/pairs.js";

const wentWrong = (action: Action): boolean =>
  hasStop(action) || hasFault(action) || (action.kind === "prompt" && action.fails === true);

export default defineCheck({
  name: "recovers",
  order: 118,
  why: "After one Stop, declined permission or failed call, the session no longer works.",
  expected: "a turn that went wrong to leave the next one alone",
  remedy:
    "Do not rely on `tool.execute.after` to release a lock or reset state: it may not run when a call fails or is stopped.",
  mayBeDeliberate: true,
  needs: ["histories"],
  shows: ["Stop during a command"],
  control: (history) => (history.actions.some(({ kind }) => kind === "undo") ? undefined : without(history, wentWrong)),
  // The turn that went wrong stays in the session, and a plugin may remark on it.
  judgeHistory: (played, controls) =>
    judgePair(played, controls, "a turn that went wrong", ({ kind, isBreak, name, change, before }) => {
      if (kind === "text") return name === PLACES.system && change === "removed" ? false : undefined;
      return isBreak && before?.value === "completed";
    }),
});
