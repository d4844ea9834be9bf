import { defineWarning } from "../define.js";
import agentsAndCommands from "../scenarios/agents-and-commands.js";
import { list } from "../words.js";

export default defineWarning(({ plugin }) => {
  const pinned = (plugin.ifPlayed(agentsAndCommands) ?? []).flatMap(({ name, missingModel, problem }) =>
    missingModel && !problem ? `${name} (${missingModel})` : [],
  );
  if (pinned.length === 0) return [];
  return [`The script stood in for the model of ${list(pinned)}. Users who do not have that model get an error.`];
});
