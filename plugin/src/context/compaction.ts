import { type Core, locate } from "../core.js";
import { element, inertJson } from "./elements.js";
import { primeFor } from "./prime.js";
import { type Asker, audienceOf, primeElement } from "./request.js";

const instruction = element(
  "beads-compaction",
  "In the summary, keep: Beads issue ids and memory keys, exactly; the assigned scope; what was tried, and with what " +
    "result; blockers; validation that is still pending; and every gap, with its status. Summarising saves nothing " +
    "to Beads, so call no checkpoint saved unless bd acknowledged it.",
);

/** What the summariser is asked to keep. It comes from memory alone, and starts no `bd`. */
export function compactionText(core: Core, id: string): string | undefined {
  if (core.unloaded.aborted || core.switches.BEADS_DISABLE_COMPACT) return undefined;
  const session = core.sessions.open(id);
  const { references, gaps, moreGaps } = session.recovery;
  if (references.length === 0 && gaps.length === 0) return session.hadContext ? instruction : undefined;
  const known = { references, gaps, ...(moreGaps ? { moreGaps } : {}) };
  return `${instruction}\n\n${element("beads-references", inertJson(known))}`;
}

/** Prime for a summariser that is shown none of the turn's system text, as on 1.x. */
export async function primeForCompaction(core: Core, request: Asker): Promise<string | undefined> {
  if (core.switches.BEADS_DISABLE_COMPACT) return undefined;
  const session = await locate(core, request.session, request.info);
  if (typeof session === "string") return undefined;
  const audience = await audienceOf(core, request);
  const prime = audience && (await primeFor(core, session, audience));
  if (!audience || prime?.state !== "ready") return undefined;
  session.engaged = true;
  session.hadContext = true;
  return primeElement(prime.text, audience);
}
