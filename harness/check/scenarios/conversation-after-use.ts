import type { History } from "../../record/actions.js";
import { deedsOf } from "../../record/crashes.js";
import { USER } from "../../record/user.js";
import { ACTIONS, useOfTool } from "../explore/vocabulary.js";
import { workingCalls } from "../habits.js";
import { defineScenario } from "../scenario.js";

const MOST_TOOLS = 3;

/** A tool or a command may change how the plugin treats every session, and a tool's prompt may change the user's agent. */
export default defineScenario({
  name: "conversation after use",
  when: "after use",
  async play({ project, playAll, seen }) {
    const all: Record<string, History> = {};
    if ((seen.tools?.length || seen["agents and commands"]?.length) && seen.histories?.hasHooks) {
      const session = { model: USER.anthropicModel };
      all["conversation after use"] = { session, actions: [ACTIONS.notes, ACTIONS.plain] };
    }
    const prompting = project.trace.calls.filter((call) => deedsOf(call, "asked").some((it) => it.includes("prompt")));
    const uses = workingCalls(seen).filter(({ tool }) => prompting.some(({ name }) => name === tool));
    for (const use of uses.slice(0, MOST_TOOLS))
      all[`${use.tool} under the user's agent`] = { session: { agent: USER.agent }, actions: [useOfTool(use)] };
    await playAll(all);
    return null;
  },
});
