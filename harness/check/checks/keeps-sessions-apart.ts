import { changesFile, invokesPlugin } from "../../record/actions.js";
import { defineCheck } from "../../record/check.js";
import { judgePair, without } from "../../record/pairs.js";
export default defineCheck({
  name: "keeps sessions apart",
  order: 178,
  why: "State leaks between sessions, so a new session behaves differently because of what the user did in another.",
  expected: "a new session to begin as the first one did",
  remedy: "Keep a session's state under its id, not in a variable of the module or of the project.",
  mayBeDeliberate: true,
  needs: ["pairs of histories"],
  shows: ["another session"],
  isControlAlone: true,
  control(history) {
    const start = history.actions.findLastIndex(({ kind }) => kind === "new session" || kind === "delete");
    const isSwitched = history.actions.slice(0, start).some(({ kind }) => kind === "agent" || kind === "model");
    return isSwitched ? undefined : without(history, (_, at) => at <= start);
  },
  judgeHistory(played, controls) {
    // A plugin may carry things from one session to the next, and its own tools and commands may set them for all.
    const isInvoked = played.history.actions.some(invokesPlugin);
    // Sessions that run beside the history have changed files too, so one that does so itself is likeliest to show again.
    const isClearest = played.history.actions.some(changesFile);
    return judgePair(played, controls, "another session", ({ isLost, isBreak, kind }) =>
      isInvoked ? false : isLost || (isBreak && kind !== "text"),
    ).map((finding) => ({ ...finding, isClearest }));
  },
});
