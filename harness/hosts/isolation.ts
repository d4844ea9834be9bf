import { messageOf } from "../errors.js";
import { loadLock, newestOfEachLine, type Progress, provideHost, resolveHostSpecs } from "../provision/index.js";
import {
  consequenceOf,
  type IsolationProbe,
  probeIsolation,
  refuseSeatbelt,
  shortfallOf,
} from "../sandbox/isolation.js";
import type { Isolation } from "../sandbox/namespaces.js";
import { withScratchFolder } from "../scratch.js";

const chosen = new Map<boolean, Promise<Isolation>>();
const warnings = new Set<string>();

/** Probes once for all the runs of a command, and says so once where it has to fall back. */
export function chooseIsolation(progress: Progress, canConfine = false, hosts?: string[]): Promise<Isolation> {
  const choose = async (): Promise<Isolation> => {
    const probe = await probeWithHosts(progress, canConfine, hosts);
    const warning = `WARNING: ${shortfallOf(probe)}.\n${consequenceOf(probe)}`;
    if (probe.why && !warnings.has(warning)) progress.note(warning);
    warnings.add(warning);
    return probe.isolation;
  };
  const isolation = chosen.get(canConfine) ?? choose();
  chosen.set(canConfine, isolation);
  return isolation;
}

/**
 * A Seatbelt profile lists all that a host may ask of the system, and a release of either can add to that. So there
 * the hosts must also start, with no plugin. The default is the newest pin of each line.
 */
export async function probeWithHosts(
  progress: Progress,
  canConfine = false,
  hosts?: string[],
): Promise<IsolationProbe> {
  const probe = await probeIsolation({ canConfine });
  if (probe.isolation !== "seatbelt") return probe;
  const [{ Host }, lock] = await Promise.all([import("./host.js"), loadLock(process.cwd())]);
  const start = async (spec: string, root: string): Promise<void> => {
    // The run itself reports a host that cannot be had.
    const binary = await provideHost(spec, lock, progress).catch(() => undefined);
    if (!binary || "unavailable" in binary) return;
    const host = new Host(binary, { root, isolation: "seatbelt" }, []);
    await host.start().finally(() => host.destroy());
    probe.steps.push(`could start opencode ${binary.version}`);
  };
  const specs = hosts ? await resolveHostSpecs(hosts) : newestOfEachLine(lock);
  return withScratchFolder("probe", async (root) => {
    const starts = await Promise.allSettled(specs.map((spec) => start(spec, root)));
    const failed = starts.find((each) => each.status === "rejected");
    return failed ? refuseSeatbelt(messageOf(failed.reason), probe.steps) : probe;
  });
}
