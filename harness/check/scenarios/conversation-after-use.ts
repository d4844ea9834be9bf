import { USER } from "../../record/user.js";
import { ACTIONS } from "../explore/vocabulary.js";
import { defineScenario } from "../scenario.js";

/** A tool or a command may change how the plugin treats every session. */
export default defineScenario({
  name: "conversation after use",
  when: "after use",
  async play({ playAll, seen }) {
    const isUsed = seen.tools?.length || seen["agents and commands"]?.length;
    if (!isUsed || !seen.histories?.hasHooks) return null;
    const session = { model: USER.anthropicModel };
    await playAll({ "conversation after use": { session, actions: [ACTIONS.notes, ACTIONS.plain] } });
    return null;
  },
});
