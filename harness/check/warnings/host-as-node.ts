import { defineWarning } from "../../record/check.js";
import { list, quote } from "../../record/words.js";

export default defineWarning(({ plugin }) => {
  const calls = plugin.main.trace.calls.filter(({ startedHostAsNode }) => startedHostAsNode);
  if (calls.length === 0) return [];
  const names = list([...new Set(calls.map(({ name }) => quote(name)))]);
  return [
    `In ${names}, the plugin starts process.execPath as if it were Node. That is OpenCode's own binary, so the script never runs. Start "node", or set BUN_BE_BUN=1.`,
  ];
});
