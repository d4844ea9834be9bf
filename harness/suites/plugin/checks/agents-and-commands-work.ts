import { defineCheck } from "../define.js";
import agentsAndCommands from "../scenarios/agents-and-commands.js";
import { list, quote } from "../words.js";

export default defineCheck({
  name: "agents and commands work",
  order: 120,
  why: "Users pick it from a list and get an error.",
  expected: "each agent and command that the plugin registers to run",
  remedy: "Name only agents that exist, and leave the model to the user, who may not have your provider.",
  scenarios: [agentsAndCommands],
  judge({ plugin, fixtures }) {
    const runs = plugin.of(agentsAndCommands);
    if (runs.length === 0) fixtures.notApplicable("The plugin registers no agent and no command.");
    const broken = runs.flatMap(({ kind, name, problem }) =>
      problem ? `the ${kind} ${quote(kind === "command" ? `/${name}` : name)} ${problem}` : [],
    );
    return broken.length > 0 ? [{ observed: list(broken, "; ") }] : [];
  },
});
