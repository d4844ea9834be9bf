import { accessSync, constants } from "node:fs";
import { release, type } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import semver from "semver";
import { findChromium } from "../hosts/browser.js";
import { probeWithHosts } from "../hosts/isolation.js";
import { packageVersion } from "../package.js";
import { hostPlatform } from "../provision/binaries/platform.js";
import { cacheFolder, loadLock, type Progress, pinnedHosts } from "../provision/index.js";
import { consequenceOf, shortfallOf } from "../sandbox/isolation.js";
import { findAncestorConfig, sandboxParent } from "../sandbox/root.js";
import { freeBytes, nearestExisting } from "./disk.js";

export interface Finding {
  name: string;
  /** `limited`: runs work, and something cannot be shown. `missing`: they do not. */
  state: "ok" | "limited" | "missing";
  detail: string;
  remedy?: string;
  /** What was tried, and how it went. */
  steps?: string[];
}

const NEEDED_GB = 2;

const PROGRAMS = [
  ["git", "git --version", "missing", "Every project is a git repository. Install git."],
  ["npm", "npm --version", "limited", "Plugins whose build scripts call npm cannot be packed. Install npm."],
  ["go", "go version", "limited", "bd cannot be built where its release archive is out of reach. Install Go."],
  ["cc", "cc --version", "limited", "Building bd needs a C compiler. Install gcc or clang."],
  ["ssh-keygen", "which ssh-keygen", "limited", "Reviews cannot be signed or checked. Install OpenSSH's client."],
] as const;

/** Looks at this machine, and changes nothing on it but the cache: on macOS it fetches the hosts, to start them. */
export async function diagnose(root: string, progress: Progress): Promise<Finding[]> {
  const node = semver.gte(process.version, "20.19.0") && process.version;
  const ripgrep = (await import("@vscode/ripgrep").catch(() => false)) && "installed with assay";
  const probe = await probeWithHosts(progress);
  return Promise.all([
    { name: "assay", state: "ok", detail: `${packageVersion} on ${type()} ${release()} ${process.arch}` } as const,
    finding("node", node, "missing", "Install Node 20.19 or newer.", `${process.version} is too old`),
    pins(root),
    finding("ripgrep", ripgrep, "missing", "Install assay again, with its optional dependencies."),
    {
      ...finding("isolation", !probe.why && probe.isolation, "limited", consequenceOf(probe), shortfallOf(probe)),
      steps: probe.steps,
    },
    sandboxFolder(),
    folder("cache", cacheFolder(), "set ASSAY_CACHE to another folder"),
    folder("ledgers", join(root, "ledgers"), "run assay in another folder"),
    finding("chromium", findChromium(), "limited", "Web UI cases are blocked. Install Chromium or set ASSAY_CHROMIUM."),
    ...PROGRAMS.map(async ([name, command, state, remedy]) => {
      const { failed, stdout } = await execa({ reject: false, timeout: 30_000 })`${command.split(" ")}`;
      return finding(name, !failed && stdout.split("\n")[0], state, remedy);
    }),
  ]);
}

/** `ok` with what was found, or else the given state. */
const finding = (
  name: string,
  found: unknown,
  state: Finding["state"],
  remedy: string,
  detail = "not found",
): Finding => (found ? { name, state: "ok", detail: String(found) } : { name, state, detail, remedy });

async function pins(root: string): Promise<Finding> {
  const lock = await loadLock(root);
  const platform = hostPlatform();
  const here = pinnedHosts(lock).filter((version) => lock.opencode[version]?.[platform]);
  const canRun = process.platform !== "win32";
  const remedy = canRun ? "Run `assay pin`, or name a binary with --host <version>=<path>." : "Run assay under WSL.";
  const found = canRun && here.length > 0 ? `${here.join(", ")} for ${platform}` : undefined;
  return finding("hosts", found, "missing", remedy, `none that can run on ${platform}`);
}

function sandboxFolder(): Finding {
  const config = findAncestorConfig(sandboxParent());
  if (!config) return folder("sandboxes", sandboxParent(), "set ASSAY_SANDBOX to another folder");
  const remedy = "Set ASSAY_SANDBOX to a folder with no OpenCode config in it or above it.";
  return { name: "sandboxes", state: "missing", detail: `hosts would load ${config}`, remedy };
}

function folder(name: string, path: string, alternative: string): Finding {
  try {
    accessSync(nearestExisting(path), constants.W_OK);
  } catch {
    return finding(name, false, "missing", `Make it writable, or ${alternative}.`, `${path} is not writable`);
  }
  const free = freeBytes(nearestExisting(path)) / 2 ** 30;
  const detail = `${path}, ${free.toFixed(1)} GB free`;
  return finding(name, free >= NEEDED_GB && detail, "limited", `Free ${NEEDED_GB} GB, or ${alternative}.`, detail);
}
