import { defineWarning } from "../../record/check.js";
import { list } from "../../record/words.js";

export default defineWarning(({ plugin }) => {
  const pinned = (plugin.seen["agents and commands"] ?? []).flatMap(({ name, missingModel, problem }) =>
    missingModel && !problem ? `${name} (${missingModel})` : [],
  );
  if (pinned.length === 0) return [];
  return [`The script stood in for the model of ${list(pinned)}. Users who do not have that model get an error.`];
});
