import {
  closeSync,
  createReadStream,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { create, type ReadEntry, UnpackSync } from "tar";
import { damaged, LedgerError, notALedger } from "./errors.js";
import { isDigest, LEDGER_FILE, limits, MiB } from "./layout.js";

/**
 * Writes a folder as a `.tgz` with no times or owners in it. Most blobs differ from another in a line or two, and gzip
 * sees that only between neighbours, so they are put in the order of their content.
 */
export function packFolder(folder: string, file: string, prefix?: string): void {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort()
    .map((path) => ({ path, start: isDigest(basename(path)) ? startOf(join(folder, path)) : Buffer.alloc(0) }))
    .sort((a, b) => Buffer.compare(a.start, b.start))
    .map(({ path }) => path);
  const partial = `${file}.${process.pid}.partial`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    const options = {
      cwd: folder,
      prefix,
      portable: true,
      noMtime: true,
      follow: true,
      gzip: { level: 9, memLevel: 9 },
    };
    create({ ...options, file: partial, sync: true }, entries);
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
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

function startOf(path: string): Buffer {
  const [file, start] = [openSync(path, "r"), Buffer.alloc(2048)];
  try {
    return start.subarray(0, readSync(file, start));
  } finally {
    closeSync(file);
  }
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
