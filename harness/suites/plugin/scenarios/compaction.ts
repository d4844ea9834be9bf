import { say, summary } from "../../../../providers/steps.js";
import { defineScenario } from "../scenario.js";
import { causeOf, TurnError } from "../turns.js";
import { FIRST_PROMPT } from "../user.js";

/** A session is compacted, and goes on at once. Gives its first request, and those just before and after. */
export default defineScenario({
  name: "compaction",
  failsCheck: "survives compaction",
  async play({ turns }) {
    const session = await turns.session();
    const ask = async (text: string, answer: string) => (await turns.prompt(session, text, [say(answer)])).requests[0];
    const first = await ask(FIRST_PROMPT, "It is green.");
    await turns.rest();
    if (turns.hasUnpromptedRequests(session)) return { first };
    // Hosts keep the latest turns as they are. A long one in between pushes the first into the summary.
    const before = await ask("Tell me more.", "There is little more to say. ".repeat(3000));
    await ask("Thank you.", "You are welcome.");
    const compaction = await turns.finish(session, session.compact(turns.script([summary()])), "compact the session");
    if (compaction?.outcome !== "completed") throw new TurnError(`compaction failed${causeOf(compaction)}`);
    return { first, before, after: await ask("Go on.", "Going on.") };
  },
});
