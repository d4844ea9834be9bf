import { defineCheck } from "../../record/check.js";
import { PLACES } from "../../record/effects.js";
import { judgePair, without } from "../../record/pairs.js";
export default defineCheck({
  name: "survives a restart",
  order: 112,
  why: "Users close OpenCode and go on with a session the next day, and the plugin has forgotten what it did there.",
  expected: "a session to go on after a restart as it would have without one",
  remedy: "Work out what you have done in a session from its messages, or keep that on disk, not only in memory.",
  mayBeDeliberate: true,
  needs: ["pairs of histories"],
  shows: ["a restart"],
  control: (history) => without(history, ({ kind }) => kind === "restart"),
  // A plugin may say that a session was resumed, or take a new look at the project.
  judgeHistory: (played, controls) =>
    judgePair(
      played,
      controls,
      "a restart",
      ({ isRepeat, isBreak, isLost, name }) => isRepeat || isBreak || (isLost && name !== PLACES.latest),
    ),
});
