import {
  accessSync,
  constants,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import type { CaseRun } from "../../api/case-run.js";
import { usageError } from "../../errors.js";
import { isSecretName } from "../../ledger/secrets.js";
import { hashFile } from "../../provision/digest.js";
import type { Params } from "./params.js";

const MOST_FILES = 5000;
const MOST_BYTES = 100 * 2 ** 20;
const LARGEST_RECORDED_PROGRAM = 2 ** 20;
const LEFT_OUT = ["**/.git/**", "**/.git", "**/node_modules/**", "ledgers/**"];
// The ledger keeps all of `project/`, and no hidden file beside it.
const WITHHELD = ".withheld.json";

/** Copies the user's project to `project/` in the run's root, from where the ledger records it. */
export function stageProject(folder: string, root: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw usageError(
      `${folder}, given to --project, is not a folder.`,
      "Name a folder with what the plugin looks for.",
    );
  }
  const paths = globSync("**", {
    cwd: folder,
    dot: true,
    onlyFiles: false,
    followSymbolicLinks: false,
    ignore: LEFT_OUT,
  });
  const entries = paths.slice(0, MOST_FILES + 1).map((path) => ({ path, stats: lstatSync(join(folder, path)) }));
  if (entries.length > MOST_FILES || entries.reduce((sum, { stats }) => sum + stats.size, 0) > MOST_BYTES) {
    throw usageError(
      `${folder}, given to --project, is over the limit of ${MOST_FILES} files and 100 MB.`,
      "The ledger keeps a copy of it. Name a small folder with just what the plugin looks for.",
    );
  }
  const kept = new Set([resolve(folder), ...entries.map(({ path }) => resolve(folder, path))]);
  const filter = (path: string) => {
    const stats = lstatSync(path);
    return stats.isSymbolicLink() || (kept.has(resolve(path)) && (stats.isFile() || stats.isDirectory()));
  };
  cpSync(folder, join(root, "project"), { recursive: true, verbatimSymlinks: true, filter });
  withholdSecrets(root);
}

/** The project's `.env` files, by their path in it. */
export function withheldFiles(root: string): Record<string, string> {
  const file = join(root, WITHHELD);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** Links each program, given as a file, a folder of them or `name=file`, into `bin/` of the run's root. */
export async function stagePrograms(given: string[], cwd: string, root: string): Promise<Params["bin"]> {
  const programs = new Map(given.flatMap((spec) => programsAt(spec, cwd)));
  mkdirSync(join(root, "bin"));
  for (const [name, path] of programs) symlinkSync(path, join(root, "bin", name));
  return Promise.all([...programs].map(async ([name, path]) => ({ name, sha256: await hashFile(path) })));
}

/** Reads `NAME=value`, or `NAME` for its value here. That, and whatever is named like a key, stays out of the ledger. */
export function readVariables(given: string[]): { env: Params["env"]; secrets: string[] } {
  const variables = given.map((spec) => {
    const [, name = "", written] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(spec) ?? [];
    const value = written ?? process.env[name];
    if (name && value !== undefined) return { name, value, isSecret: written === undefined || isSecretName(name) };
    throw usageError(
      name ? `--env ${name} has no value, and ${name} is not set here.` : "An --env is not of the form NAME=value.",
      "Write --env NAME=value, or --env NAME to pass on a variable that is set.",
    );
  });
  return {
    env: Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    secrets: variables.flatMap(({ value, isSecret }) => (isSecret && value.length >= 8 ? value : [])),
  };
}

/** Has the ledger keep what a replay needs. */
export function recordInputs(caseRun: CaseRun, { bin }: Params): void {
  const { root } = caseRun.context;
  const small = bin
    .map(({ name }) => `bin/${name}`)
    .filter((path) => statSync(join(root, path)).size <= LARGEST_RECORDED_PROGRAM);
  const files = globSync("project/**", { cwd: root, dot: true, followSymbolicLinks: false });
  for (const path of [...small, ...files]) caseRun.input(path);
}

function withholdSecrets(root: string): void {
  const cwd = join(root, "project");
  const paths = globSync(["**/.env", "**/.env.*"], { cwd, dot: true, followSymbolicLinks: false });
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path), "utf8")]));
  writeFileSync(join(root, WITHHELD), JSON.stringify(files));
  for (const path of paths) rmSync(join(cwd, path));
}

function programsAt(spec: string, cwd: string): [string, string][] {
  const [, alias, named] = (!existsSync(resolve(cwd, spec)) && /^(\w[\w.+-]*)=(.+)$/s.exec(spec)) || [];
  const path = resolve(cwd, named ?? spec);
  const isFolder = !alias && statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const found = (isFolder ? globSync("*", { cwd: path, absolute: true }) : [path]).filter(isExecutable);
  if (found.length > 0) return found.map((file) => [alias ?? basename(file), file]);
  throw usageError(
    `${path}, given to --bin, ${isFolder ? "holds no executable" : "is not an executable file"}.`,
    'Give the path of a program, or of a folder of them. PATH is never searched: --bin "$(command -v bd)" does that.',
  );
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
