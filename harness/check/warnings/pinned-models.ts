import { defineWarning } from "../../record/check.js";
import { list } from "../../record/words.js";

export default defineWarning(({ plugin }) => {
  const pinned = (plugin.seen["agents and commands"] ?? []).flatMap(({ name, missingModel, problem }) =>
    missingModel && !problem ? `${name} (${missingModel})` : [],
  );
  if (pinned.length === 0) return [];
  return [
    `The plugin names a fixed model for ${list(pinned)}. Users who do not have that model get an error. Leave the model unset, or make it an option.`,
  ];
});
