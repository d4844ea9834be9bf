import { splitModel } from "../../hosts/uptake.js";
import { defineWarning } from "../../record/check.js";
import { addedParts } from "../../record/recording.js";
import { USER_SETTINGS } from "../../record/user.js";
import { list } from "../../record/words.js";

export default defineWarning(({ plugin, baseline }) => {
  const { agents, providers } = addedParts(plugin.main.parts, baseline.main.parts);
  // A plugin may pass on a model of the user's, or bring its own provider.
  const given = [
    ...Object.keys(USER_SETTINGS.models).map((model) => splitModel(model)[0]),
    ...providers.map(({ name }) => name),
  ];
  const pinned = (plugin.seen["agents and commands"] ?? []).flatMap(({ kind, name, missingModel, problem }) => {
    const model = missingModel ?? agents.find((agent) => kind === "agent" && agent.name === name)?.model;
    return model && !problem && !given.includes(splitModel(model)[0]) ? `${name} (${model})` : [];
  });
  if (pinned.length === 0) return [];
  return [
    `The plugin names a fixed model for ${list(pinned)}. Users who do not have that model get an error. Leave the model unset, or make it an option.`,
  ];
});
