import { defineCheck } from "../../record/check.js";
import { notApplicable, seenIn } from "../../record/recording.js";
import { list, quote } from "../../record/words.js";

export default defineCheck({
  name: "agents and commands work",
  order: 120,
  why: "Users pick the plugin's agent or command from a list, and get an error.",
  expected: "each agent and command that the plugin registers to run",
  remedy: "Name only agents that exist, and leave the model to the user, who may not have your provider.",
  needs: ["agents and commands"],
  shows: ["agents and commands"],
  judge({ plugin }) {
    const runs = seenIn(plugin, "agents and commands");
    if (runs.length === 0) notApplicable("The plugin registers no agent and no command.");
    const broken = runs.flatMap(({ kind, name, problem }) =>
      problem ? `the ${kind} ${quote(kind === "command" ? `/${name}` : name)} ${problem}` : [],
    );
    return broken.length > 0 ? [{ observed: list(broken, "; ") }] : [];
  },
});
