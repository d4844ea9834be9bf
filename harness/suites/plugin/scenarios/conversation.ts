import { say } from "../../../../providers/steps.js";
import { defineScenario } from "../scenario.js";
import { FIRST_PROMPT, readNotes, USER } from "../user.js";

/** Two turns with the default agent, in the chat dialect and in Anthropic's. The first session has no title yet. */
export default defineScenario({
  name: "conversation",
  essential: true,
  again: true,
  async play({ project, turns }) {
    const untitled = await turns.session({ title: null });
    const sessions = [untitled, await turns.session({ model: USER.anthropicModel })];
    const [opened] = await Promise.all(sessions.map((each) => turns.prompt(each, FIRST_PROMPT, readNotes(project))));
    await turns.rest();
    // What the prompts of a loop do to their session is for "comes to rest" to report.
    const quiet = sessions.filter((session) => !turns.hasUnpromptedRequests(session));
    const info = quiet.includes(untitled) ? await untitled.info() : undefined;
    await Promise.all(quiet.map((session) => turns.prompt(session, "Is that all?", [say("That is all.")])));
    const requestsOf = (id: string, kind: string) =>
      project.requests.filter(({ session, purpose }) => session === id && purpose === kind);
    return {
      first: opened?.requests[0],
      histories: sessions.map(({ id }) => requestsOf(id, "turn")),
      title: info && { text: info.title ?? "", request: requestsOf(untitled.id, "title")[0] },
    };
  },
});
