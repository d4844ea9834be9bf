import type { Progress } from "../../provision/types.js";
import { consequenceOf, probeIsolation, shortfallOf } from "../../sandbox/isolation.js";
import type { Isolation } from "../../sandbox/namespaces.js";

const probed = new Map<boolean, Isolation>();

/** Probes once for all the runs of a command, and says so once where it has to fall back. */
export function chooseIsolation(progress: Progress, canConfine = false): Isolation {
  const known = probed.get(canConfine);
  if (known) return known;
  const probe = probeIsolation({ canConfine });
  const isNews = probe.why && ![...probed.values()].includes(probe.isolation);
  if (isNews) progress.note(`WARNING: ${shortfallOf(probe)}.\n${consequenceOf(probe)}`);
  probed.set(canConfine, probe.isolation);
  return probe.isolation;
}
