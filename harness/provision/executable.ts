import { existsSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { usageError } from "../errors.js";
import { unpack } from "./archive.js";
import { hashFile } from "./digest.js";
import { type Download, download } from "./http.js";
import { requireIdentity } from "./identify.js";
import { requireExecutable } from "./store.js";
import type { Binary, Progress } from "./types.js";

interface Wanted extends Pick<Binary, "name" | "version"> {
  /** The executable's path inside the archive, and its digest if the lock has it. */
  entry: string;
  executable: string | undefined;
}

/** Downloads an archive and takes the executable out. Nothing is run before both digests have been checked. */
export async function fetchExecutable(source: Download, wanted: Wanted, scratch: string, progress: Progress) {
  const { title } = source;
  const archive = join(scratch, "archive.tgz");
  await download(source, archive, progress);
  const step = progress.step(`Verifying ${title}`);
  try {
    await unpack(archive, join(scratch, "unpacked"), { title, strip: 0, wanted: (path) => path === wanted.entry });
    const file = join(scratch, "unpacked", wanted.entry);
    if (!existsSync(file)) {
      throw usageError(
        `The archive of ${title} is not a release of ${wanted.name}: it has no ${wanted.entry}.`,
        "Check which registry or mirror you use.",
      );
    }
    const sha256 = await hashFile(file);
    requireExecutable(title, sha256, wanted.executable);
    await chmod(file, 0o755);
    await requireIdentity(wanted.name, wanted.version, file, `The download of ${title}`);
    return { file, sha256 };
  } finally {
    step.done();
  }
}
