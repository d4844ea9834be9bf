import {
  accessSync,
  constants,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { basename, join, resolve } from "node:path";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { usageError } from "../errors.js";
import { isEnvFile, secretsInSettings } from "../ledger/secrets.js";
import { hashFile } from "../provision/digest.js";
import { withScratchFolder } from "../scratch.js";
import type { Params } from "./params.js";

const MOST_FILES = 5000;
const MOST_BYTES = 100 * 2 ** 20;
const LARGEST_RECORDED_PROGRAM = 2 ** 20;
const LEFT_OUT = ["**/.git/**", "**/.git", "**/node_modules/**", "ledgers/**"];
const LARGEST_SETTINGS_FILE = 2 ** 16;

/** In the run's root: the cleaned history of a user's session. */
export const SESSION_FILE = "session.json";

/** What the host may see of a project, and the ledger may not keep. */
interface Withheld {
  /** The copies of `.env` files and of all that git ignores. */
  files: string[];
  secrets: string[];
}

/** Copies the user's project to `project/` in the run's root, from where the ledger records it. */
export async function stageProject(folder: string, root: string): Promise<Withheld> {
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
  const files = entries.flatMap(({ path, stats }) => (stats.isDirectory() ? [] : path));
  const ignored = new Set(await listIgnored(folder, files));
  const own = files.filter((path) => ignored.has(path) || isEnvFile(path));
  return {
    files: own.map((path) => join(root, "project", path)).filter(existsSync),
    secrets: own.flatMap((path) => readSecrets(join(folder, path))),
  };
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
    if (name && value !== undefined) return { name, value, isPassedOn: written === undefined };
    throw usageError(
      name ? `--env ${name} has no value, and ${name} is not set here.` : "An --env is not of the form NAME=value.",
      "Write --env NAME=value, or --env NAME to pass on a variable that is set.",
    );
  });
  return {
    env: Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    secrets: variables.flatMap(({ name, value, isPassedOn }) => secretsInSettings({ [name]: value }, isPassedOn)),
  };
}

/** The files that a replay needs. */
export function listInputs(root: string): string[] {
  const programs = globSync("bin/*", { cwd: root, absolute: true, onlyFiles: false });
  return [
    ...programs.filter((path) => statSync(path).size <= LARGEST_RECORDED_PROGRAM),
    ...globSync(["project/**", SESSION_FILE], { cwd: root, absolute: true, dot: true, followSymbolicLinks: false }),
  ];
}

/** Outside a checkout, an empty repository lets git read the folder's own .gitignore files. */
function listIgnored(cwd: string, paths: string[]): Promise<string[]> {
  return withScratchFolder("ignored", async (empty) => {
    // A repository's config can name a program as its file monitor.
    const git = (...args: string[]) =>
      execa("git", ["-c", "core.fsmonitor=false", ...args], { cwd, reject: false, input: paths.join("\0") });
    const ask = ["check-ignore", "-z", "--stdin"];
    let answer = await git(...ask);
    if (answer.exitCode !== 0 && answer.exitCode !== 1) {
      await git("init", "--bare", empty);
      answer = await git(`--git-dir=${empty}`, "--work-tree=.", ...ask);
    }
    if (answer.exitCode === 0 || answer.exitCode === 1) return answer.stdout.split("\0");
    throw usageError(
      `git could not say what it ignores in ${cwd}, given to --project: ${answer.stderr || answer.shortMessage}`,
      "Install git, or name another folder.",
    );
  });
}

/** The secrets in the `NAME=value` lines of a file, which a plugin may read and pass on. */
function readSecrets(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_SETTINGS_FILE) return [];
  const lines = readFileSync(path, "utf8").matchAll(
    /^(?:export )?([^\s=#]+)=(["']?)([^\s"']+|(?<=["']).+?)\2(?:\s|$)/gm,
  );
  return [...lines].flatMap(([, name = "", , value]) => secretsInSettings({ [name]: value }));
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
