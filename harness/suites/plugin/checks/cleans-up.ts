import { defineCheck } from "../define.js";
import type { Observations } from "../observations.js";
import noRepository from "../scenarios/no-repository.js";
import { beyond, list, quote } from "../words.js";

export default defineCheck({
  name: "cleans up",
  order: 140,
  why: "Processes pile up with each start of OpenCode, holding memory, ports and locks.",
  expected: "every process that the plugin starts to end with the host",
  remedy: "Kill each child in the `dispose` hook on 1.x, and in the function that `setup` returns on 2.x.",
  scenarios: [],
  events: ["cleanup"],
  judge({ plugin, baseline, fixtures }) {
    const { leftovers } = plugin.host();
    const endError = plugin.ifPlayed(noRepository)?.unloadError ?? plugin.host().endError;
    if (endError)
      return [
        { observed: `the host cannot end in order: ${quote(endError)}`, remedy: "Let the clean-up return promptly." },
      ];
    if (!leftovers) fixtures.blocked("The scenarios were cut short. Fix the failed check.");
    const left = beyond(commandsOf(plugin), commandsOf(baseline));
    return left.length > 0 ? [{ observed: `${list(left)} outlived the host` }] : [];
  },
});

const commandsOf = (observations: Observations): string[] =>
  (observations.host().leftovers ?? []).map((command) => quote(observations.neutral(command)));
