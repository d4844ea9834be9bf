import { groupBy } from "../../ledger/cells.js";
import { defineWarning } from "../../record/check.js";
import { addedText, textIn } from "../../record/effects.js";
import { firstRequestOf, textOf } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { quote } from "../../record/words.js";

/** Shorter lines, such as headings and tags, repeat in any long text. */
const SHORTEST_REPEAT = 40;
/** A plugin's own text may repeat a sentence or two on purpose. */
const LEAST_OWN_BYTES = 200;

export default defineWarning(({ plugin, baseline }) => findRepeats(firstRequestOf(plugin), firstRequestOf(baseline)));

export function findRepeats(request?: SentRequest, usual?: SentRequest): string[] {
  const all = groupBy(textIn(request), ({ shown }) => shown);
  const added = new Set(addedText(request, usual).map(({ shown }) => shown));
  const repeated = [...added].filter((line) => line.length >= SHORTEST_REPEAT && (all.get(line)?.length ?? 0) > 1);
  const hostsOwn = repeated.find((line) => usual && textOf(usual).includes(line));
  const bytes = Buffer.byteLength(repeated.join("\n"));
  if (!hostsOwn && bytes < LEAST_OWN_BYTES) return [];
  const whose = hostsOwn ? "text that the host already sends, such as AGENTS.md," : "text of the plugin's own";
  return [`${bytes} bytes of ${whose} are sent twice in each request: ${quote(hostsOwn ?? repeated[0] ?? "", 80)}`];
}
