import { CONVERSATION } from "../../record/recording.js";
import { ACTIONS } from "../explore/vocabulary.js";
import { defineScenario } from "../scenario.js";

/** The first session of the host, alone and with no title yet. If that does not go well, nothing else is played. */
export default defineScenario({
  name: "conversation",
  when: "first",
  hasBaseline: true,
  // Users have such paths.
  setting: { name: "my project", snapshots: false, todos: true },
  async play({ project, playAll, halt }) {
    const [played] = await playAll({
      [CONVERSATION]: { session: { title: null }, actions: [ACTIONS.notes, ACTIONS.plain] },
    });
    const isBroken = played?.actions.some(
      ({ info, outcome, requests }) => info && (outcome !== "completed" || !requests[0]),
    );
    if (isBroken || played?.failure) halt();
    const first = project.requests.find(({ purpose }) => purpose === "turn");
    return first ? (await project.tools(first)).map(({ name }) => name) : [];
  },
});
