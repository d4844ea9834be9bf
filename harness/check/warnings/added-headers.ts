import { isSecretName } from "../../ledger/secrets.js";
import { defineWarning } from "../../record/check.js";
import { steady } from "../../record/effects.js";
import { CONVERSATION, firstRequestOf, type Recording } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { beyond, list, quote } from "../../record/words.js";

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
      if (VARYING.test(name) || (isKey ? known?.[name] : steady(value) === steady(known?.[name] ?? "\0"))) continue;
      // The host's own items of a list would push the plugin's out of sight.
      const added = beyond(value.split(","), known?.[name]?.split(",") ?? []).join(",") || value;
      const header = quote(`${name}: ${isKey ? "…" : added}`);
      modelsBy.set(header, [...(modelsBy.get(header) ?? []), model]);
    }
  }
  return [...modelsBy].map(([header, models]) => {
    const which = models.length === sent.size ? "every model" : list(models);
    return `The plugin sends the header ${header} for ${which}. A provider or a gateway may refuse it.`;
  });
});

function requestsOf(side: Recording): Map<string, SentRequest> {
  const real = side.histories.flatMap(({ name, history }) => (history.session?.model === name ? name : []));
  return new Map(
    [CONVERSATION, ...real].flatMap((name) => {
      const request = firstRequestOf(side, name);
      return request ? [[name === CONVERSATION ? "a custom provider's model" : name, request]] : [];
    }),
  );
}
