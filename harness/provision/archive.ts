import { createReadStream } from "node:fs";
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join, posix, win32 } from "node:path";
import { create, extract, Parser, type ReadEntry } from "tar";
import { AssayError, messageOf, usageError } from "../errors.js";

export const MAX_UNPACKED_BYTES = 2 ** 30;
export const MAX_ENTRIES = 100_000;
// A chunk is inflated whole, and can grow a thousandfold.
const CHUNK_BYTES = 65_536;

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MB`;

export const tooLarge = (title: string): AssayError =>
  usageError(
    `The archive of ${title} is over the limit of 1 GiB and ${MAX_ENTRIES} entries, unpacked.`,
    "Nothing was kept. Check that it is the archive you meant, and what it includes.",
  );

/** Makes the archive of a package from its files. The same files give the same bytes. */
export async function packFiles(files: Record<string, string | Buffer>, file: string): Promise<void> {
  const cwd = await mkdtemp(`${file}-`);
  await mkdir(join(cwd, "package"));
  for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, "package", name), content);
  const paths = Object.keys(files).map((name) => `package/${name}`);
  await create({ file, cwd, gzip: true, portable: true, noMtime: true }, paths);
}

/**
 * Unpacks the files of a tar archive that `wanted` accepts, after a first pass has shown the whole archive to be
 * sound. Like npm, it creates no links. `strip` leading folders are dropped from each path.
 */
export async function unpack(
  file: string,
  folder: string,
  { title, strip, wanted = () => true }: { title: string; strip: number; wanted?: (path: string) => boolean },
): Promise<void> {
  await inspect(file, title);
  await mkdir(folder, { recursive: true });
  await extract({
    file,
    cwd: folder,
    strip,
    strict: true,
    preserveOwner: false,
    maxReadSize: CHUNK_BYTES,
    filter: (path, entry) => /File$/.test((entry as ReadEntry).type) && wanted(posix.normalize(path)),
    onReadEntry: (entry) => {
      entry.mode = (entry.mode ?? 0) & 0o111 ? 0o755 : 0o644;
    },
  }).catch((cause) => {
    throw cause.code === "ENOSPC" ? cause : broken(title, cause);
  });
}

function inspect(file: string, title: string): Promise<void> {
  const source = createReadStream(file, { highWaterMark: CHUNK_BYTES });
  let bytes = 0;
  let entries = 0;
  return new Promise<void>((resolve, reject) => {
    const parser = new Parser({ strict: true });
    const refuse = (error: unknown) => {
      reject(error instanceof AssayError ? error : broken(title, error));
      source.destroy();
    };
    parser.on("entry", (entry: ReadEntry) => {
      bytes += entry.size;
      if (leavesFolder(entry)) refuse(escaping(title, entry.path));
      else if (bytes > MAX_UNPACKED_BYTES || ++entries > MAX_ENTRIES) refuse(tooLarge(title));
      else entry.resume();
    });
    parser.on("error", refuse).on("end", resolve);
    source.on("error", reject).pipe(parser);
  });
}

function leavesFolder({ path, type, linkpath }: ReadEntry): boolean {
  if (win32.isAbsolute(path) || path.split(/[\\/]/).includes("..")) return true;
  if (!linkpath) return false;
  const target = type === "SymbolicLink" ? posix.join(posix.dirname(path), linkpath) : posix.normalize(linkpath);
  return win32.isAbsolute(linkpath) || target.split("/")[0] === "..";
}

const escaping = (title: string, path: string) =>
  usageError(
    `The archive of ${title} has an entry that leaves its folder: ${JSON.stringify(path)}.`,
    "Nothing was unpacked. Do not use this archive, and tell whoever published it.",
  );

const broken = (title: string, cause: unknown) =>
  usageError(
    `The archive of ${title} is broken: ${messageOf(cause)}.`,
    "It must be a whole, gzipped tar file. Fetch or pack it again.",
  );
