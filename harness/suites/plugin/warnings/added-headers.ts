import type { ModelRequest } from "../../../index.js";
import { isSecretName } from "../../../ledger/secrets.js";
import { defineWarning } from "../define.js";
import type { Observations } from "../observations.js";
import conversation from "../scenarios/conversation.js";
import realModels from "../scenarios/real-models.js";
import { beyond, list, quote } from "../words.js";

/** These differ between any two requests. */
const VARYING =
  /^(content-length|host|connection|b3|traceparent|tracestate|session[-_]id|x-(opencode-|session-|parent-|client-request).*)$/;

export default defineWarning(({ plugin, baseline }) => {
  const [sent, usual] = [requestsOf(plugin), requestsOf(baseline)];
  const modelsBy = new Map<string, string[]>();
  for (const [model, { headers }] of sent) {
    const known = usual.get(model)?.headers;
    for (const [name, value] of Object.entries(known ? headers : {})) {
      const isKey = name === "authorization" || isSecretName(name);
      if (
        VARYING.test(name) ||
        (isKey ? known?.[name] : plugin.neutral(value) === baseline.neutral(known?.[name] ?? "\0"))
      )
        continue;
      // The host's own items of a list would push the plugin's out of sight.
      const added = beyond(value.split(","), known?.[name]?.split(",") ?? []).join(",") || value;
      const header = quote(`${name}: ${isKey ? "…" : plugin.neutral(added)}`);
      modelsBy.set(header, [...(modelsBy.get(header) ?? []), model]);
    }
  }
  return [...modelsBy].map(([header, models]) => {
    const which = models.length === sent.size ? "every model" : list(models);
    return `The plugin sends the header ${header} for ${which}. A provider or a gateway may refuse it.`;
  });
});

function requestsOf(side: Observations): Map<string, ModelRequest> {
  const all = [
    { model: "a custom provider's model", request: side.ifPlayed(conversation)?.first },
    ...(side.ifPlayed(realModels) ?? []),
  ];
  return new Map(all.flatMap(({ model, request }) => (request ? [[model, request]] : [])));
}
