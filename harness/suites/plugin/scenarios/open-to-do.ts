import { call, compute, maybe, say } from "../../../../providers/steps.js";
import { defineScenario } from "../scenario.js";
import { FOLLOW_UPS } from "../turns.js";

const todos = [
  { id: "1", content: "Write the release notes", status: "in_progress", priority: "high" },
  { id: "2", content: "Publish", status: "pending", priority: "low" },
];

/** A turn ends with work left on the to-do list, where the host has one. A plugin may nudge the model a few times. */
export default defineScenario({
  name: "an open to-do",
  baseline: false,
  async play({ turns }) {
    const session = await turns.session({ allowance: FOLLOW_UPS });
    const plan = compute(({ tools }) =>
      tools.some(({ name }) => name === "todowrite") ? call("todowrite", { todos }) : say("Planned."),
    );
    await turns.attempt(session, "Plan the release.", [plan, maybe(say("That is the plan."))]);
    await turns.rest();
  },
});
