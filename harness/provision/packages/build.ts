import { cpSync, existsSync, lstatSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { quote } from "shlex";
import { globSync } from "tinyglobby";
import { packageRoot } from "../../package.js";
import { FolderCopy } from "../../sandbox/copy.js";
import { hasInnerLayer, type Isolation, isBelow } from "../../sandbox/namespaces.js";
import { findProgram } from "../../sandbox/processes.js";
import { type Finished, Sandbox } from "../../sandbox/sandbox.js";
import { cacheFolder } from "../cache/cache.js";
import { PACKING_MARK } from "../types.js";
import { listPackages } from "./manifest.js";
import { foldersAbove } from "./package-manager.js";
import type { PackJob } from "./packer.js";

const DEADLINE_MS = 10 * 60_000;

export interface Build {
  folder: string;
  /** The root of the folder's workspace, or the folder itself. */
  root: string;
  archive: string;
  /** Gets the scripts and source maps that the build wrote, packed or not. */
  buildFolder: string;
  isolation: Isolation;
}

/** Runs the packer on a copy of a folder, in a sandbox that has the folder's dependencies and no network. */
export async function buildInSandbox(
  { folder, root, archive, buildFolder, isolation }: Build,
  job: Omit<PackJob, "destination">,
): Promise<Finished> {
  const scratch = dirname(archive);
  const copy = new FolderCopy(root, join(scratch, "copy"), (path) => path === scratch || isPrivate(path));
  const needed = [...findSettingsAbove(root), ...findDependencies([...copy.uncopied, ...modulesAbove(folder)])];
  const box = new Sandbox({ root: scratch, isolation }, []);
  const { env, readable: tools } = provideTools(box);
  writeFileSync(join(box.home, PACKING_MARK), job.name);
  const hasMounts = hasInnerLayer(isolation);
  if (!hasMounts) copy.link(needed);

  const started = Date.now();
  const packer = join(packageRoot, "dist/harness/provision/packages/packer.js");
  const finished = await box.run([process.execPath, packer, JSON.stringify({ ...job, destination: box.root })], {
    cwd: hasMounts ? folder : copy.pathOf(folder),
    env,
    offline: true,
    ...(hasMounts
      ? { layer: copy.mounts([...needed, ...tools]) }
      : { readable: [...copy.uncopied, ...needed, ...tools], writable: [copy.pathOf(root)] }),
    deadlineMs: DEADLINE_MS,
  });
  if (finished.exit !== 0) return finished;

  // A link that the build left could lead anywhere, now that it is read outside the sandbox.
  const built = copy.pathOf(folder);
  const filesIn = (cwd: string, pattern: string) =>
    realpathSync(cwd) === cwd ? globSync(pattern, { cwd, followSymbolicLinks: false, ignore: "**/node_modules" }) : [];
  for (const file of filesIn(box.root, "*.tgz")) cpSync(join(box.root, file), archive);
  for (const file of filesIn(built, "**/*.{js,mjs,cjs,map}")) {
    if (lstatSync(join(built, file)).ctimeMs > started) cpSync(join(built, file), join(buildFolder, file));
  }
  return finished;
}

// Git's config may hold a token, and git works without it.
const isPrivate = (path: string): boolean => path === cacheFolder() || /\/(\.git\/config|ledgers\/run-\d+)$/.test(path);

/** Compilers and bundlers look for these in every folder above a source file. */
const findSettingsAbove = (root: string): string[] =>
  foldersAbove(root)
    .flatMap((each) => ["package.json", "tsconfig.json", "tsconfig.base.json"].map((name) => join(each, name)))
    .filter((path) => existsSync(path));

const modulesAbove = (folder: string): string[] => foldersAbove(folder).map((each) => join(each, "node_modules"));

/** Those of the paths that are installed `node_modules`, the packages that they link to, and those packages' own. */
function findDependencies(paths: string[]): string[] {
  const pending = new Set(paths);
  const found: string[] = [];
  for (const modules of pending) {
    if (!existsSync(modules) || basename(realpathSync(modules)) !== "node_modules") continue;
    found.push(modules, realpathSync(modules));
    for (const path of listPackages(modules).map((name) => join(modules, name))) {
      if (!lstatSync(path).isSymbolicLink() || !existsSync(join(path, "package.json"))) continue;
      const linked = realpathSync(path);
      if (isBelow(homedir(), linked)) continue;
      found.push(linked);
      for (const each of modulesAbove(linked)) pending.add(each);
    }
  }
  return found;
}

/** Puts assay and the user's package managers on the sandbox's PATH. Gives what they need in order to start. */
function provideTools(box: Sandbox): { env: Record<string, string>; readable: string[] } {
  const programs = new Map([["assay", join(packageRoot, "bin/assay.js")]]);
  for (const name of ["npm", "npx", "pnpm", "yarn", "bun"]) {
    // On PATH there may be a version manager's shim, which needs the user's home.
    const beside = join(dirname(process.execPath), name);
    const path = name.startsWith("np") && existsSync(beside) ? realpathSync(beside) : findProgram(name);
    if (path) programs.set(name, path);
  }
  const provide = (name: string, command: string) =>
    writeFileSync(join(box.bin, name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  for (const [name, path] of programs) provide(name, quote(path));
  if (programs.has("bun")) provide("bunx", "bun x");

  const corepack = process.env.COREPACK_HOME ?? join(homedir(), ".cache/node/corepack");
  const installations = [...programs.values()].map((path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path);
  const own = ["dist", "assay.lock.json"].map((name) => join(packageRoot, name));
  const readable = [...installations, ...own, ...modulesAbove(packageRoot), corepack, process.env.PNPM_HOME ?? ""];
  return { env: { COREPACK_HOME: corepack }, readable: readable.filter((path) => existsSync(path)) };
}
