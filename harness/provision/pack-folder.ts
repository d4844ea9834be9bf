import { existsSync } from "node:fs";
import { readdir, realpath, rename } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { usageError } from "../errors.js";
import { findProgram } from "../sandbox/processes.js";
import { type Manifest, readManifest } from "./manifest.js";
import { type PackageManager, packageManagerOf } from "./package-manager.js";
import { SubjectError } from "./subject-error.js";
import { PACKING_VARIABLE, type Progress } from "./types.js";

export interface FolderOptions {
  progress: Progress;
  /** Packs the files as they are, for a run that one of the folder's own scripts has started. */
  skipScripts: boolean;
}

type Packer = Exclude<PackageManager, "yarn">;

interface Project {
  folder: string;
  manifest: Manifest;
  manager: Packer;
  skipScripts: boolean;
}

const PACK_COMMANDS = { pnpm: ["pack", "--pack-destination"], bun: ["pm", "pack", "--destination"] };
const NPM_PUBLISH_CONFIG = /^(access|tag|provenance|(@.*:)?registry)$/;

/** Builds and packs a folder as its package manager's `publish` would. */
export async function packFolder(
  path: string,
  archive: string,
  { progress, skipScripts }: FolderOptions,
): Promise<void> {
  const folder = await realpath(path);
  const manifest = await readManifest(folder, path);
  const manager = await chooseManager(folder, manifest, progress);
  const project = { folder, manifest, manager, skipScripts };
  // A script may itself publish, as those of packages with native parts do. In a dry run, npm does not.
  await runScript(project, "prepublishOnly", { npm_config_dry_run: "true" });
  if (manager === "pnpm") await runScript(project, "prepublish", { npm_config_dry_run: "true" });
  if (manager !== "npm") return packWith(manager, project, archive);
  await runScript(project, "prepack");
  await runScript(project, "prepare");
  await packAsNpm(folder, archive);
  await runScript(project, "postpack");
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
    const nameArchive = `the .tgz that \`${manager} ${manager === "bun" ? "pm pack" : "pack"}\` makes`;
    throw usageError(
      `${absent}. npm cannot pack it instead: it would leave "${rewritten}" in package.json unresolved.`,
      manager === "yarn" ? `Name ${nameArchive}.` : `Install ${manager}, or name ${nameArchive}.`,
    );
  }
  progress.note(`${absent}, so it is packed as npm would pack it.`);
  return "npm";
}

/** Uses the libraries of `npm pack`, which give the same bytes without the second that npm takes to start. */
async function packAsNpm(folder: string, archive: string): Promise<void> {
  const [{ default: pacote }, { npmConfig }] = await Promise.all([import("pacote"), import("./npm.js")]);
  const spec = `file:${folder}`;
  const { localPrefix: prefix } = await npmConfig(folder);
  // In a workspace, the ignore files of the folders above count too.
  const options = {
    ignoreScripts: true,
    cache: dirname(archive),
    ...(prefix !== folder && { prefix, workspaces: [folder] }),
  };
  const manifest = await pacote.manifest(spec, options);
  // Reading all of node_modules takes seconds, and matters only for these fields.
  const tree = ["bundleDependencies", "bundledDependencies", "workspaces"].some((field) => field in manifest)
    ? { Arborist: (await import("@npmcli/arborist")).default }
    : { tree: { path: folder, package: manifest, isProjectRoot: true } };
  await pacote.tarball.file(spec, archive, { ...options, ...tree } as object);
}

async function packWith(manager: "pnpm" | "bun", project: Project, archive: string): Promise<void> {
  const { execa } = await import("execa");
  const scratch = dirname(archive);
  const flags = project.skipScripts && manager === "bun" ? ["--ignore-scripts"] : [];
  const options = { cwd: project.folder, env: scriptEnv(project), all: true, stdin: "ignore", reject: false } as const;
  const { failed, all } = await execa(manager, [...PACK_COMMANDS[manager], scratch, ...flags], options);
  const made = (await readdir(scratch)).find((file) => file.endsWith(".tgz"));
  if (failed || !made)
    throw buildFailed(project, `\`${manager} ${PACK_COMMANDS[manager].slice(0, -1).join(" ")}\``, all);
  await rename(join(scratch, made), archive);
}

async function runScript(project: Project, event: string, env: Record<string, string> = {}): Promise<void> {
  const { folder, manifest, skipScripts } = project;
  if (skipScripts || !manifest.scripts?.[event]) return;
  const { scriptShell } = await (await import("./npm.js")).npmSettings(folder);
  const run = createRequire(import.meta.url)("@npmcli/run-script") as (options: object) => Promise<unknown>;
  await run({ event, path: folder, pkg: manifest, scriptShell, env: { ...scriptEnv(project), ...env } }).catch(
    (error) => {
      throw buildFailed(
        project,
        `its "${event}" script`,
        [error.stdout, error.stderr].join("\n").trim() || error.message,
      );
    },
  );
}

const scriptEnv = ({ folder, manifest, manager, skipScripts }: Project) => ({
  [PACKING_VARIABLE]: manifest.name,
  INIT_CWD: folder,
  npm_command: "publish",
  npm_execpath: findProgram(manager) ?? manager,
  npm_node_execpath: process.execPath,
  // The caller's settings reach a script through the environment. With one of these, an old build would be packed.
  npm_config_ignore_scripts: String(skipScripts),
  pnpm_config_ignore_scripts: String(skipScripts),
  npm_config_dry_run: "false",
});

function buildFailed({ folder, manifest, manager }: Project, step: string, output: string): SubjectError {
  const lastLines = output
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-40)
    .join("\n")
    .slice(-8_000);
  const install = existsSync(join(folder, "node_modules")) ? "" : `\`${manager} install\`, and then `;
  return new SubjectError("build", `The build of ${manifest.name} failed in ${step}:\n${lastLines}`, {
    remedy: `assay runs the scripts that publishing runs. In ${folder}, run ${install}\`${manager} publish --dry-run\` until it succeeds.`,
  });
}
