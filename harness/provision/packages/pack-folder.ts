import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { usageError } from "../../errors.js";
import { probeIsolation, unconfinedError } from "../../sandbox/isolation.js";
import { findProgram } from "../../sandbox/processes.js";
import type { Finished } from "../../sandbox/sandbox.js";
import { npmConfig } from "../npm.js";
import type { Progress } from "../types.js";
import { type Manifest, readManifest } from "./manifest.js";
import { findPnpmWorkspace, type Packer, packAsNpm, packageManagerOf } from "./package-manager.js";
import type { PackFailure } from "./packer.js";
import { SubjectError } from "./subject-error.js";

export interface FolderOptions {
  progress: Progress;
  /** Refuses to build on a machine without a sandbox. */
  requireSandbox?: boolean;
  /** Gets the scripts and source maps that the build wrote. */
  buildFolder: string;
}

const PACK_SCRIPTS = ["prepublishOnly", "prepack", "prepare", "postpack"];
const PACK_COMMAND = { npm: "npm pack", pnpm: "pnpm pack", yarn: "yarn pack", bun: "bun pm pack" };
const NPM_PUBLISH_CONFIG = /^(access|tag|provenance|(@.*:)?registry)$/;

/** Builds and packs a folder as its package manager's `publish` would, and leaves the folder as it is. */
export async function packFolder(path: string, archive: string, options: FolderOptions): Promise<void> {
  const { progress, requireSandbox, buildFolder } = options;
  const folder = await realpath(path);
  const manifest = await readManifest(folder, path);
  const { name } = manifest;
  const manager = await chooseManager(folder, manifest, progress);
  const { localPrefix, flat } = await npmConfig(folder);
  const ignoreScripts = Boolean(flat.ignoreScripts);
  const hasScripts = PACK_SCRIPTS.some((event) => manifest.scripts?.[event]);
  if (hasScripts && ignoreScripts)
    progress.note(`npm's ignore-scripts is set, so ${name} is packed without its build.`);
  // pnpm and Bun load a project's own code even when it has no scripts.
  if (manager === "npm" && (ignoreScripts || !hasScripts)) return packAsNpm(folder, localPrefix, archive);

  const { isolation } = await probeIsolation();
  if (isolation === "process" && requireSandbox) throw unconfinedError(`the build of ${name}`);
  const { buildInSandbox } = await import("./build.js");
  const root = (manager === "pnpm" && findPnpmWorkspace(folder)) || localPrefix;
  // The folder's own .npmrc can put a variable's value into this setting, so only a real program is handed on.
  const scriptShell = flat.scriptShell ? findProgram(String(flat.scriptShell)) : undefined;
  const finished = await buildInSandbox(
    { folder, root, archive, buildFolder, isolation },
    { name, manager, prefix: relative(folder, localPrefix), ignoreScripts, scriptShell },
  );
  if (existsSync(archive)) return;
  const isInstalled = [folder, root].some((each) => existsSync(join(each, "node_modules")));
  const install = isInstalled || !manifest.devDependencies ? "" : `Run \`${manager} install\` in ${folder} first. `;
  throw new SubjectError("build", `The build of ${name} ${describeFailure(finished)}`, {
    remedy: `${install}assay builds a copy of the package in a sandbox, without your network, home or variables. If the build needs those, run \`${PACK_COMMAND[manager]}\` yourself and name the archive instead.`,
  });
}

async function chooseManager(folder: string, manifest: Manifest, progress: Progress): Promise<Packer> {
  const manager = await packageManagerOf(folder);
  if (manager === "npm" || (manager !== "yarn" && findProgram(manager))) return manager;
  const { name, dependencies, optionalDependencies, peerDependencies, publishConfig } = manifest;
  const ranges = [dependencies, optionalDependencies, peerDependencies].flatMap((each) => Object.values(each ?? {}));
  const rewritten =
    ranges.find((range) => /^(workspace|catalog):/.test(range)) ??
    (Object.keys(publishConfig ?? {}).some((key) => !NPM_PUBLISH_CONFIG.test(key)) && "publishConfig");
  const absent = `${name} is a ${manager} project, and ${manager === "yarn" ? "assay does not run yarn" : `${manager} is not on PATH`}`;
  if (rewritten) {
    const nameArchive = `the .tgz that \`${PACK_COMMAND[manager]}\` makes`;
    throw usageError(
      `${absent}. npm cannot pack it instead: it would leave "${rewritten}" in package.json unresolved.`,
      manager === "yarn" ? `Name ${nameArchive}.` : `Install ${manager}, or name ${nameArchive}.`,
    );
  }
  progress.note(`${absent}, so it is packed as npm would pack it.`);
  return "npm";
}

function describeFailure({ exit, stdout, stderr }: Finished): string {
  if (exit === null) return "did not end in time.";
  const { step, output } = readFailure(stdout) ?? { step: "the sandbox", output: stderr || "It left no archive." };
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  return `failed in ${step}:\n${lines.slice(-40).join("\n")}`;
}

function readFailure(printed: string): PackFailure | undefined {
  try {
    const { step, output } = JSON.parse(printed);
    return { step: String(step), output: String(output) };
  } catch {
    return undefined;
  }
}
