import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { packageRoot } from "../package.js";

/** `namespace` is both layers, `seatbelt` the sandbox of macOS, and `process` none. */
export type Isolation = "namespace" | "seatbelt" | "outer-layer" | "inner-layer" | "process";

export const hasOuterLayer = (isolation: Isolation): boolean =>
  isolation === "namespace" || isolation === "outer-layer";
export const hasInnerLayer = (isolation: Isolation): boolean =>
  isolation === "namespace" || isolation === "inner-layer";

/** What a confined process sees besides the system. Paths are the same inside and outside. */
export interface Mounts {
  readable: string[];
  writable: string[];
  /** A file to show in place of /etc/resolv.conf. */
  resolvConf?: string;
}

/** The user that a confined run has, when root starts it. */
export const NOBODY = 65534;

export const RESOLV_CONF = "/etc/resolv.conf";
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/sys"];
const OWN_PROCESSES = ["--unshare-pid", "--die-with-parent", "--new-session"];

/** The outer layer, for a whole run: loopback is its only network. With `mounts`, the user's files are hidden too. */
export function outerLayer(mounts?: Mounts): string[] {
  const layer = ["bwrap", "--unshare-net", ...OWN_PROCESSES];
  if (!mounts) return [...layer, "--dev-bind", "/", "/", "--proc", "/proc"];
  if (process.getuid?.() !== 0) return [...layer, ...confinedFiles(mounts)];
  // Root could make its read-only mounts writable again, so the run becomes nobody. Nesting then needs a /proc
  // without the covers that bubblewrap puts on it for root.
  const asNobody = ["unshare", "--mount-proc", `--setuid=${NOBODY}`, `--setgid=${NOBODY}`];
  return [...layer, ...confinedFiles(mounts), ...asNobody];
}

/**
 * The outer layer inside one more, which makes the run's network and lets any user listen on its ports 53, 80 and 443.
 * The right to change that setting is given up before anything else runs.
 */
export function outerLayerWithLowPorts(mounts?: Mounts): string[] {
  const open = "echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start";
  const script = `${open} && exec setpriv --ambient-caps=-all --inh-caps=-all "$@"`;
  // For root, bubblewrap makes /proc/sys read-only.
  const right = process.getuid?.() === 0 ? ["unshare", "--mount-proc"] : ["--cap-add", "CAP_NET_ADMIN"];
  const rest = mounts ? outerLayer(mounts).filter((word) => word !== "--unshare-net") : [];
  return [...outerLayer(), ...right, "/bin/sh", "-c", script, "assay", ...rest];
}

/** The inner layer, for a host or any other execution of a subject's code. */
export function innerLayer(mounts: Mounts): string[] {
  return ["bwrap", "--unshare-ipc", "--cap-drop", "ALL", ...OWN_PROCESSES, ...confinedFiles(mounts)];
}

export const isBelow = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

/** Whether a path lies in one of the system's folders, which every sandbox sees. */
export const isShownToSandboxes = (path: string): boolean =>
  SYSTEM.some((folder) => isBelow(path, folder)) && !isBelow(path, homedir());

/** The running Node, and the folders of its shared libraries where those are not the system's, as with conda's. */
export function nodeFiles(): string[] {
  const maps = process.platform === "linux" ? readFileSync("/proc/self/maps", "utf8") : "";
  const folders = new Set([...maps.matchAll(/ (\/.*)\/[^/\n]+\.so[.\d]*$/gm)].map(([, folder = ""]) => folder));
  return [process.execPath, ...[...folders].filter((folder) => !isShownToSandboxes(folder) && folder !== homedir())];
}

/** What assay's own programs need in a sandbox. */
export const ownFiles = (): string[] => [
  ...nodeFiles(),
  ...["dist/harness", "package.json"].map((name) => join(packageRoot, name)),
];

function confinedFiles({ readable, writable, resolvConf }: Mounts): string[] {
  const present = SYSTEM.filter((path) => existsSync(path));
  const hidden = [homedir(), "/etc/opencode"].filter(
    (path) => existsSync(path) && present.some((system) => path.startsWith(`${system}/`)),
  );
  return [
    ...present.flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
    ),
    ...hidden.flatMap((path) => ["--tmpfs", path]),
    ...["--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/tmp"],
    ...readable.flatMap((path) => ["--dir", dirname(path), "--ro-bind", path, path]),
    ...writable.flatMap((path) => ["--dir", dirname(path), "--bind", path, path]),
    // It is often a link into /run, which is not shown.
    ...(resolvConf ? ["--ro-bind", resolvConf, realpathSync(RESOLV_CONF)] : []),
  ];
}
