import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import {
  hasOuterLayer,
  type Isolation,
  innerLayer,
  type Mounts,
  outerLayer,
  outerLayerWithLowPorts,
} from "./namespaces.js";

/** The strongest isolation that this machine allows, and for a weaker one than `namespace` its cause and remedy. */
export interface IsolationProbe {
  isolation: Isolation;
  why?: string;
  remedy?: string;
}

const PROFILE = "/etc/apparmor.d/bwrap-userns-restrict";
const ALLOW_IN_APPARMOR = "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0";

const CONSEQUENCES: Record<Exclude<Isolation, "namespace">, string> = {
  "outer-layer":
    "Hosts reach neither your files nor your network, but they are not kept from each other or from the cases.",
  "inner-layer": "Hosts cannot see your files, but they can reach your network.",
  process: "Hosts run as plain processes, which can reach your files and network.",
};

/**
 * Starts the layers of bubblewrap as a run does. Where only one is possible, the hosts stay inside it: it goes around
 * the whole run if its cases need none of the user's files (`canConfine`), and otherwise around each host.
 */
export function probeIsolation({ canConfine = false } = {}): IsolationProbe {
  if (process.env.ASSAY_ISOLATION === "process") return { isolation: "process", why: "ASSAY_ISOLATION is process" };
  if (process.platform !== "linux") return { isolation: "process", why: "they exist on Linux only" };
  const nothing = { readable: [], writable: [] };
  const why = tryLayers(...outerLayer(), ...innerLayer(nothing));
  if (!why) return { isolation: "namespace" };
  if (canConfine && !tryLayers(...outerLayer(nothing))) return { isolation: "outer-layer", why, remedy: remedyFor(1) };
  if (!tryLayers(...innerLayer(nothing))) return { isolation: "inner-layer", why, remedy: remedyFor(1) };
  return {
    isolation: "process",
    why,
    remedy: why === NOT_INSTALLED ? "Install the package bubblewrap." : remedyFor(0),
  };
}

/** The outer layer of a run. Where it can, it opens the ports by which services reach clients that ignore the proxy. */
export function layerForRun(isolation: Isolation, mounts?: Mounts): string[] {
  if (!hasOuterLayer(isolation)) return [];
  const staysRoot = process.getuid?.() === 0 && !mounts;
  if (isolation !== "namespace" || staysRoot) return outerLayer(mounts);
  const nothing = { readable: [], writable: [] };
  const refusal = tryLayers(...outerLayerWithLowPorts(mounts && nothing), ...innerLayer(nothing));
  return refusal ? outerLayer(mounts) : outerLayerWithLowPorts(mounts);
}

/** What a weaker isolation lets hosts do, and how to get the full one. */
export const consequenceOf = ({ isolation, remedy }: IsolationProbe): string =>
  isolation === "namespace" ? "" : [CONSEQUENCES[isolation], remedy ?? []].flat().join(" ");

export const shortfallOf = ({ isolation, why }: IsolationProbe): string =>
  `${isolation === "process" ? "No namespaces" : "Only one of two layers of namespaces works"} (${why})`;

/** The remedy for a machine on which this many layers work. `read` gives a system file's text, if it exists. */
export function remedyFor(layers: 0 | 1, read = readSystemFile): string {
  const setting = (name: string) => read(`/proc/sys/${name}`)?.trim();
  if (layers === 1 && read(PROFILE) !== undefined) {
    const commands = `sudo apparmor_parser -R ${PROFILE} && ${ALLOW_IN_APPARMOR}`;
    return `AppArmor's profile for bubblewrap denies the second layer. To lift that until the next boot, run \`${commands}\`.`;
  }
  if (layers === 0 && setting("kernel/apparmor_restrict_unprivileged_userns") === "1") {
    return `AppArmor denies user namespaces. To lift that until the next boot, run \`${ALLOW_IN_APPARMOR}\`.`;
  }
  if (setting("kernel/unprivileged_userns_clone") === "0")
    return "Run `sudo sysctl -w kernel.unprivileged_userns_clone=1`.";
  if (Number(setting("user/max_user_namespaces")) < 2) return "Run `sudo sysctl -w user.max_user_namespaces=10000`.";
  return "A container or a security policy forbids it. Docker allows it with --privileged.";
}

const NOT_INSTALLED = "bubblewrap is not installed";

/** Gives the cause, if the layers cannot be started. */
function tryLayers(...[command = "", ...args]: string[]): string | undefined {
  const { status, error, stderr } = spawnSync(command, [...args, "/bin/sh", "-c", ":"], {
    encoding: "utf8",
    timeout: 30_000,
  });
  if (status === 0) return undefined;
  if (error) return (error as NodeJS.ErrnoException).code === "ENOENT" ? NOT_INSTALLED : error.message;
  return stderr.trim() || `bubblewrap exited with ${status}`;
}

function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return existsSync(path) ? "" : undefined;
  }
}
