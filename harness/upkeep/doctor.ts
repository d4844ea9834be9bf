import { accessSync, constants } from "node:fs";
import { execa } from "execa";
import semver from "semver";
import { findChromium } from "../hosts/browser.js";
import { cacheFolder, loadLock, pinnedHosts } from "../provision/index.js";
import { hostPlatform } from "../provision/platform.js";
import { consequenceOf, probeIsolation, shortfallOf } from "../sandbox/isolation.js";
import { findAncestorConfig, sandboxParent } from "../sandbox/root.js";
import { freeBytes, nearestExisting } from "./disk.js";

export interface Finding {
  name: string;
  /** `limited`: runs work, and something cannot be shown. `missing`: they do not. */
  state: "ok" | "limited" | "missing";
  detail: string;
  remedy?: string;
}

const NEEDED_GB = 2;

/** Looks at this machine, and changes nothing on it. */
export async function diagnose(root: string): Promise<Finding[]> {
  return Promise.all([
    judge(
      "node",
      semver.gte(process.versions.node, "20.19.0") ? process.version : undefined,
      "missing",
      "It is too old. Install Node 20.19 or newer.",
    ),
    pins(root),
    program("git", "git --version", "missing", "Every project is a git repository. Install git."),
    program("npm", "npm --version", "missing", "Subjects are packed and hosts found with it. Install npm."),
    ripgrep(),
    namespaces(),
    sandboxFolder(),
    folder("cache", cacheFolder(), "ASSAY_CACHE"),
    judge("chromium", findChromium(), "limited", "Web UI cases are blocked. Install Chromium, or set ASSAY_CHROMIUM."),
    program("go", "go version", "limited", "bd cannot be built where its release archive is out of reach. Install Go."),
    program("cc", "cc --version", "limited", "Building bd needs a C compiler. Install gcc or clang."),
    program(
      "ssh-keygen",
      "which ssh-keygen",
      "limited",
      "Reviews cannot be signed or checked. Install OpenSSH's client.",
    ),
  ]);
}

function judge(
  name: string,
  found: string | undefined,
  lack: Finding["state"],
  remedy: string,
  detail = "not found",
): Finding {
  return found ? { name, state: "ok", detail: found } : { name, state: lack, detail, remedy };
}

async function program(name: string, command: string, lack: Finding["state"], remedy: string): Promise<Finding> {
  const [file = "", ...args] = command.split(" ");
  const { failed, stdout } = await execa(file, args, { reject: false, timeout: 30_000 });
  return judge(name, failed ? undefined : stdout.split("\n")[0], lack, remedy);
}

async function pins(root: string): Promise<Finding> {
  const lock = await loadLock(root);
  const platform = hostPlatform();
  const here = pinnedHosts(lock).filter((version) => lock.opencode[version]?.[platform]);
  const canRun = process.platform !== "win32";
  const remedy = canRun ? "Run `assay pin`, or name a binary with --host <version>=<path>." : "Run assay under WSL.";
  const found = canRun && here.length > 0 ? `${here.join(", ")} for ${platform}` : undefined;
  return judge("hosts", found, "missing", remedy, `none that can run on ${platform}`);
}

async function ripgrep(): Promise<Finding> {
  const found = await import("@vscode/ripgrep").catch(() => undefined);
  return judge(
    "ripgrep",
    found && "installed with assay",
    "missing",
    "Install assay again, with its optional dependencies.",
  );
}

function namespaces(): Finding {
  const probe = probeIsolation();
  return judge(
    "namespaces",
    probe.why ? undefined : "both layers work",
    "limited",
    consequenceOf(probe),
    shortfallOf(probe),
  );
}

function sandboxFolder(): Finding {
  const config = findAncestorConfig(sandboxParent());
  if (!config) return folder("sandboxes", sandboxParent(), "ASSAY_SANDBOX");
  const remedy = "Set ASSAY_SANDBOX to a folder with no OpenCode config in it or above it.";
  return { name: "sandboxes", state: "missing", detail: `hosts would load ${config}`, remedy };
}

function folder(name: string, path: string, variable: string): Finding {
  const nearest = nearestExisting(path);
  try {
    accessSync(nearest, constants.W_OK);
  } catch {
    return {
      name,
      state: "missing",
      detail: `${path} is not writable`,
      remedy: `Set ${variable} to a folder of your own.`,
    };
  }
  const free = freeBytes(nearest) / 2 ** 30;
  const detail = `${path}, ${free.toFixed(1)} GB free`;
  return judge(
    name,
    free >= NEEDED_GB ? detail : undefined,
    "limited",
    `Free ${NEEDED_GB} GB, or set ${variable}.`,
    detail,
  );
}
