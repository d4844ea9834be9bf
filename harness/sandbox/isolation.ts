import { spawnSync } from "node:child_process";
import { reservedPorts, reservePorts } from "../../providers/ports.js";
import { type AssayError, usageError } from "../errors.js";
import {
  hasOuterLayer,
  type Isolation,
  innerLayer,
  type Mounts,
  outerLayer,
  outerLayerWithLowPorts,
} from "./namespaces.js";
import { type Proof, probeSandbox } from "./probe.js";
import { findProgram } from "./processes.js";
import { remedyForLinux, remedyForSeatbelt } from "./remedies.js";
import { seatbelt } from "./seatbelt.js";

/** The strongest isolation that has proved itself here. Where that is not this system's best, `why` says so. */
export interface IsolationProbe extends Proof {
  isolation: Isolation;
  remedy?: string;
}

const CONSEQUENCES: Partial<Record<Isolation, string>> = {
  "outer-layer":
    "Hosts reach neither your files nor your network, but they are not kept from each other or from the cases.",
  "inner-layer": "Hosts cannot see your files, but they can reach your network.",
  process: "Hosts run as plain processes, which can reach your files and network.",
};

let reserving: Promise<boolean> | undefined;

/** Whether a plugin can reach neither the user's files nor their network, so that a stranger's code may run. */
export const confinesPlugins = (isolation: Isolation): boolean => isolation === "seatbelt" || hasOuterLayer(isolation);

/**
 * Tries this system's sandbox as a run would use it. Where only one layer of bubblewrap is possible, it goes around
 * the whole run if its cases need none of the user's files (`canConfine`), and otherwise around each host.
 */
export async function probeIsolation({ canConfine = false } = {}): Promise<IsolationProbe> {
  const asked = process.env.ASSAY_ISOLATION;
  if (asked === "process") return lacking("ASSAY_ISOLATION is process", "Unset it to use a sandbox.");
  if (asked === "seatbelt" || process.platform === "darwin") return probeSeatbelt();
  if (process.platform !== "linux") return lacking("assay has none for this system", "On Windows, run it in WSL 2.");
  if (!findProgram("bwrap")) return lacking("bubblewrap is not installed", "Install the package bubblewrap.");

  const both = await probeSandbox((mounts) => [...outerLayer(), ...innerLayer(mounts)]);
  if (!both.why) return { isolation: "namespace", ...both };
  if (canConfine && !(await probeSandbox(outerLayer)).why)
    return { isolation: "outer-layer", ...both, remedy: remedyForLinux(1) };
  const inner = await probeSandbox(innerLayer, "reach a listener outside");
  if (inner.why) return { isolation: "process", ...both, remedy: remedyForLinux(0) };
  return { isolation: "inner-layer", steps: inner.steps, why: both.why, remedy: remedyForLinux(1) };
}

async function probeSeatbelt(): Promise<IsolationProbe> {
  reserving ??= reservePorts();
  if (!(await reserving)) return lacking("no block of ports is free", "Wait for other runs of assay to end.");
  const proof = await probeSandbox((mounts) => seatbelt(mounts, reservedPorts()));
  return proof.why ? refuseSeatbelt(proof.why, proof.steps) : { isolation: "seatbelt", ...proof };
}

export const refuseSeatbelt = (why: string, steps: string[]): IsolationProbe => ({
  ...lacking(`Seatbelt failed its probe: ${why}`, remedyForSeatbelt(why)),
  steps,
});

const lacking = (why: string, remedy: string): IsolationProbe => ({ isolation: "process", steps: [], why, remedy });

/** The outer layer of a run. Where it can, it opens the ports by which services reach clients that ignore the proxy. */
export function layerForRun(isolation: Isolation, mounts?: Mounts): string[] {
  if (!hasOuterLayer(isolation)) return [];
  const staysRoot = process.getuid?.() === 0 && !mounts;
  if (isolation !== "namespace" || staysRoot) return outerLayer(mounts);
  const nothing = { readable: [], writable: [] };
  const [command = "", ...args] = [...outerLayerWithLowPorts(mounts && nothing), ...innerLayer(nothing)];
  const { status } = spawnSync(command, [...args, "/bin/sh", "-c", ":"], { timeout: 30_000 });
  return status === 0 ? outerLayerWithLowPorts(mounts) : outerLayer(mounts);
}

/** What a weaker isolation lets hosts do, and how to get the full one. */
export const consequenceOf = ({ isolation, remedy }: IsolationProbe): string =>
  [CONSEQUENCES[isolation], remedy].filter(Boolean).join(" ");

export const shortfallOf = ({ isolation, why }: IsolationProbe): string =>
  `${isolation === "process" ? "No sandbox" : "Only one of two layers of namespaces works"} (${why})`;

/** The refusal to run code that would not be confined. */
export const unconfinedError = (what: string): AssayError =>
  usageError(
    `Without a sandbox, ${what} could reach your files and network.`,
    "`assay doctor` says how to get a sandbox. To go without one, add --risk-files-and-network.",
  );
