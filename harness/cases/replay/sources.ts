import { chmodSync, copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { AssayError, ExitCode, usageError } from "../../errors.js";
import type { Evidence } from "../../gate/evidence.js";
import { some } from "../../gate/words.js";
import type { RecordOf } from "../../ledger/records.js";
import { digestOfFile } from "../../ledger/verify.js";
import { packageRoot, packageVersion } from "../../package.js";
import { oneLine } from "../../report/text.js";

type Source = RecordOf<"source">;

// One blob can stand for any number of files, so a small ledger could fill a disk.
const MAX_BYTES = 2 ** 30;

// The folders of built-in cases that older ledgers name, and where those cases are now.
const MOVED: Record<string, string> = {
  "dist/harness/components/cases": "dist/harness/check/repository",
  "dist/harness/suites/repository": "dist/harness/check/repository",
};

/** Writes these case files into the empty folder `root`, with what they imported and used. */
export function restoreSources(
  { ledger, summary }: Evidence,
  files: string[],
  root: string,
  note: (message: string) => void,
  hasCaseFiles = true,
): void {
  const used = summary.sources.filter(({ usedBy }) => usedBy.some((file) => files.includes(file)));
  const kept = used.filter(({ content }) => !content.withheld);
  const sources = new Map(kept.map((source) => [requireInside(source.path), source]));
  const lacking = used.flatMap(({ path, content }) => (content.withheld ? oneLine(path) : []));
  if (lacking.length > 0) {
    note(
      `The replay lacks ${some(lacking, 8)}. A ledger keeps no .env file, none that holds a secret, and none that git ignores in --project.`,
    );
  }
  const missing = files.find((file) => hasCaseFiles && !sources.has(file));
  if (missing !== undefined) {
    throw new AssayError(`The ledger does not hold the source of ${oneLine(missing)}.`, {
      exitCode: ExitCode.undecided,
      remedy: "The file held a secret or lay outside the config's folder, or the run ended early. Run it again.",
    });
  }
  const blobOf = ({ content }: Source) => ledger.blobPath(content.blob);
  if ([...sources.values()].reduce((sum, source) => sum + statSync(blobOf(source)).size, 0) > MAX_BYTES) {
    throw usageError("The case's files are larger than the limit of 1 GiB.", "Run the case from its checkout instead.");
  }
  for (const source of sources.values()) restore(blobOf(source), root, source);
}

/** assay's own cases are part of assay, so those of this installation run. Gives their folder. */
export function findBuiltIn({ summary }: Evidence, files: string[], note: (message: string) => void): string {
  const { builtIn = "", harness } = summary.run;
  const root = join(packageRoot, requireInside(MOVED[builtIn] ?? builtIn));
  const isOwn = (file: string) => /\.case\.js$/.test(file) && existsSync(join(root, requireInside(file)));
  if (!builtIn.startsWith("dist/") || !files.every(isOwn)) {
    throw usageError(
      `The case is built into assay ${oneLine(harness.version)}, and this assay (${packageVersion}) does not have it.`,
      "Replay it with the version of assay that wrote the ledger.",
    );
  }
  for (const { path, content } of summary.sources.filter(({ path }) => files.includes(path))) {
    if (digestOfFile(join(root, path)) === content.blob) continue;
    note(`The built-in ${path} has changed since the recorded run. The replay uses the current one.`);
  }
  return root;
}

/** Anyone can write a ledger that verifies, so its paths are checked before they are used. */
export function requireInside(path: string): string {
  if (!path.includes("\0") && path.split("/").every((part) => !["", ".", ".."].includes(part))) return path;
  throw notFromAssay(`the file "${oneLine(path)}" does not lie inside its folder`);
}

export const notFromAssay = (why: string): AssayError =>
  usageError(`The ledger is refused: ${why}.`, "assay did not write this. Ask whoever sent it where it came from.");

function restore(blob: string, root: string, { path, executable }: Source): void {
  const file = join(root, path);
  try {
    mkdirSync(dirname(file), { recursive: true });
    copyFileSync(blob, file);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (!["EEXIST", "EISDIR", "ENOTDIR", "ENAMETOOLONG"].includes(code)) throw error;
    throw notFromAssay(`no file can have the path "${oneLine(path)}" (${code})`);
  }
  chmodSync(file, executable ? 0o755 : 0o644);
}
