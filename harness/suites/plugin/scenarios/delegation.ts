import { say, subagent } from "../../../../providers/steps.js";
import { defineScenario } from "../scenario.js";
import { USER } from "../user.js";

/** The model hands a task to the user's subagent. Gives that one's first request. */
export default defineScenario({
  name: "delegation",
  async play({ turns }) {
    const session = await turns.session({ agent: USER.agent });
    const steps = [subagent(USER.subagent, "Look around.", [say("Looked.")]), say("Done.")];
    const { children } = await turns.prompt(session, "Have a look around.", steps);
    return children[0]?.requests[0];
  },
});
