import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { afterAll } from "vitest";
import { loadLock, newestOfEachLine } from "../../harness/provision/binaries/lock.js";

export const repository = join(import.meta.dirname, "../..");
export const executable = join(repository, "bin/assay.js");

/** The newest pin of each line. */
export const HOSTS = newestOfEachLine(await loadLock(repository));
export const hostFlags = (hosts) => hosts.flatMap((host) => ["--host", host]);
export const bothLines = hostFlags(HOSTS);

/** The hosts of a test that needs only one: this one in `npm test`, and both lines in `npm run nightly`. */
export const oneLineOrBoth = (host) => (process.env.ASSAY_NIGHTLY ? HOSTS : [host]);

/** The rows of a table of slow tests that differ little: the first in `npm test`, and all in `npm run nightly`. */
export const firstOrAll = (rows) => (process.env.ASSAY_NIGHTLY ? rows : rows.slice(0, 1));

const made = [];
afterAll(() => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

/** A new folder with these files. Its path has a space and an accent, as users' paths do. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "assay tést "));
  made.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
  return folder;
}

/** Runs the command line, whatever its exit. */
export const assay = (cwd, args, { executable: program = executable, ...options } = {}) =>
  execa(process.execPath, [program, ...args], { cwd, reject: false, stdin: "ignore", ...options });

/** Runs it with `--json`, and gives the document with `exitCode`, `stderr` and `result(title, host?)` added. */
export async function assayJson(cwd, args, options = {}) {
  const { stdout, stderr, exitCode } = await assay(cwd, [...args, "--json"], options);
  const document = JSON.parse(stdout);
  const result = (title, host = undefined) =>
    document.results.find((each) => each.case === title && (host === undefined || each.host === host));
  return { ...document, exitCode, stderr, result };
}

/** Every record of a run's ledger. */
export const recordsOf = (cwd, ledger) =>
  readFileSync(resolve(cwd, ledger, "ledger.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
