import type { ServerInput } from "./hosts/v1/api.js";
import type { Context } from "./hosts/v2/api.js";
import plugin from "./index.js";

// A file in `.opencode/plugins/` has no config entry, so build.mjs puts this at its top for the user to edit.
declare const OPTIONS: unknown;

export default {
  id: plugin.id,
  setup: (context: Context) => plugin.setup({ ...context, options: OPTIONS }),
  server: (input: ServerInput) => plugin.server(input, OPTIONS),
};
