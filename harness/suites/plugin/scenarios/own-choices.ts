import { defineScenario } from "../scenario.js";
import { FIRST_PROMPT, readNotes, USER } from "../user.js";

/** A turn in a session whose agent, model and title the user chose. */
export default defineScenario({
  name: "the user's own choices",
  async play({ project, turns }) {
    const session = await turns.session({ agent: USER.agent, model: USER.model, title: USER.title });
    const { agents, requests } = await turns.prompt(session, FIRST_PROMPT, readNotes(project));
    await turns.rest();
    return { agents, requests, info: turns.hasUnpromptedRequests(session) ? undefined : await session.info() };
  },
});
