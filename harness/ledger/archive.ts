import { createReadStream, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { create, type ReadEntry, UnpackSync } from "tar";
import { damaged, LedgerError, notALedger } from "./errors.js";
import { ACCEPTANCES, BLOBS, LEDGER_FILE, limits, MiB } from "./layout.js";

/**
 * Writes a run's folder as a `.tgz` with no times or owners in it. Neighbours in order of first use resemble each
 * other, so `blobs` in that order compress far better than in the order of their names.
 */
export function packLedger(folder: string, blobs: Iterable<string>, file: string): void {
  const accepted = existsSync(join(folder, ACCEPTANCES)) ? readdirSync(join(folder, ACCEPTANCES)).sort() : [];
  const entries = [
    ...[".gitattributes", LEDGER_FILE].filter((name) => existsSync(join(folder, name))),
    ...accepted.map((name) => `${ACCEPTANCES}/${name}`),
    ...[...blobs].map((blob) => `${BLOBS}/${blob}`),
  ];
  const prefix = basename(file).replace(/\.(tgz|tar\.gz)$/, "");
  mkdirSync(dirname(file), { recursive: true });
  const options = { cwd: folder, prefix, portable: true, noMtime: true, gzip: { level: 9, memLevel: 9 } };
  writeFileSync(file, create({ ...options, sync: true }, entries).read() as Buffer);
}

/** Unpacks an archive into an empty folder, and returns the folder in it that holds the ledger. */
export async function unpackLedger(file: string, into: string): Promise<string> {
  const roots: string[] = [];
  let failure: Error | undefined;
  let entries = 0;
  let bytes = 0;
  const filter = (path: string, entry: unknown) => {
    const { type, size } = entry as ReadEntry;
    bytes += size;
    failure ??= refusal(file, path, type) ?? excess(file, ++entries, bytes);
    if (posix.basename(path) === LEDGER_FILE) roots.push(posix.dirname(path));
    return !failure;
  };
  const unpack = new UnpackSync({ cwd: into, filter, strict: true, preserveOwner: false, noMtime: true });
  unpack.on("error", (error: NodeJS.ErrnoException) => {
    failure ??= error.syscall ? error : unreadable(file, entries, error);
  });
  // Small blocks, because each is inflated whole before the limits are looked at again.
  for await (const block of createReadStream(file, { highWaterMark: 16 * 1024 })) {
    unpack.write(block);
    if (failure) throw failure;
  }
  unpack.end();
  if (failure) throw failure;
  if (roots.length !== 1) throw notALedger(`${file} is not a ledger: it holds ${roots.length} ${LEDGER_FILE} files.`);
  return join(into, roots[0] as string);
}

function refusal(file: string, path: string, type: string): Error | undefined {
  if (posix.isAbsolute(path) || path.split(/[/\\]/).includes("..")) {
    return notALedger(`${file} has an entry that leaves its folder: ${JSON.stringify(path)}.`);
  }
  if (["File", "OldFile", "Directory"].includes(type)) return undefined;
  return notALedger(`${file} has an entry that is neither a file nor a folder: ${JSON.stringify(path)}.`);
}

function excess(file: string, entries: number, bytes: number): Error | undefined {
  if (entries <= limits.archiveEntries && bytes <= limits.archiveBytes) return undefined;
  const limit = bytes > limits.archiveBytes ? `${limits.archiveBytes / MiB} MiB` : `${limits.archiveEntries} files`;
  const remedy = "If you trust it, unpack it yourself and name the folder, which has no such limit.";
  return new LedgerError("limit", `${file} unpacks to more than the limit of ${limit}.`, remedy);
}

const unreadable = (file: string, entries: number, { message, name }: Error) =>
  entries > 0 || name === "ZlibError"
    ? damaged(`The archive ${file} is damaged or cut short (${message}).`)
    : notALedger(`${file} is not a ledger: it is neither a ${LEDGER_FILE} nor a .tgz.`);
