import { KEY_VARIABLES } from "../keys.js";
import { isModelRequest, tryModel } from "../providers.js";
import { defineScenario } from "../scenario.js";

/** The families that plugins tell apart by name. Of each, the last that the host's catalog lists is used. */
const FAMILIES = [
  /^anthropic\/claude-sonnet-[\d-]{1,4}$/,
  /^anthropic\/claude-opus-[\d-]{1,4}$/,
  /^openai\/gpt-5(\.\d+)?$/,
  /^google\/gemini-[\d.]+-(pro|flash)$/,
];

/** A turn with the host's own Anthropic, OpenAI and Google providers. Gives the first request of each model. */
export default defineScenario({
  name: "real models",
  setting: {
    // A key in a variable, unlike one in the host's store, runs no loader of the plugin's. That is for "sign-in".
    credentials: {},
    host: { env: KEY_VARIABLES },
    // Every other service is away, as on a train.
    services: { "*": (request, { toModel }) => (isModelRequest(request) ? toModel(request) : Response.error()) },
  },
  async play({ project, turns }) {
    const listed = (await project.models()).sort();
    const models = FAMILIES.flatMap((family) => listed.findLast((model) => family.test(model)) ?? []);
    return Promise.all(models.map(async (model) => ({ model, request: (await tryModel(project, turns, model))[0] })));
  },
});
