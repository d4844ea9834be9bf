import { defineCheck } from "../../record/check.js";
import { blocked, CUT_SHORT } from "../../record/recording.js";
import { beyond, list, quote } from "../../record/words.js";

const HIDDEN =
  "The plugin started a program, and a process that may be its leftover appeared on this machine meanwhile. Run the check again, or run it on Linux, where the sandbox shows whose process it is.";

export default defineCheck({
  name: "cleans up",
  order: 140,
  why: "Processes pile up with each start of OpenCode, holding memory, ports and locks.",
  expected: "every process that the plugin starts to end with the host",
  remedy: "Kill each child in the `dispose` hook on 1.x, and in the function that `setup` returns on 2.x.",
  needs: [],
  events: ["cleanup"],
  judge({ plugin, baseline }) {
    const endError = plugin.seen["folders outside git"]?.unloadError ?? plugin.main.endError;
    if (endError) {
      const remedy = "Let the clean-up return promptly. On 2.x, `setup` may return only a clean-up function.";
      return [{ observed: `OpenCode cannot shut down cleanly: ${quote(endError)}`, remedy, timed: true }];
    }
    if (!plugin.main.leftovers) blocked(CUT_SHORT);
    const left = beyond(plugin.main.leftovers, baseline.main.leftovers ?? []).map((command) => quote(command));
    if (left.length > 0) return [{ observed: `${list(left)} outlived the host` }];
    const { mayHideProcess, trace } = plugin.main;
    if (mayHideProcess && trace.calls.some(({ deeds }) => deeds.some(({ kind }) => kind === "started")))
      blocked(HIDDEN);
    return [];
  },
});
