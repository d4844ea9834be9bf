import { delimiter, isAbsolute, join } from "node:path";
import { realPathOf, statOf } from "../paths.js";

export interface Executable {
  path: string;
  /** Changes when the file is replaced. */
  stamp: string;
}

/** Finds `bd` on PATH. Relative entries are skipped: they would let a repository supply what runs unasked. */
export function findBd(): Executable | undefined {
  const windows = process.platform === "win32";
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)) {
    const path = join(folder, windows ? "bd.exe" : "bd");
    const file = statOf(path);
    if (file?.isFile() && (windows || (file.mode & 0o111) !== 0)) {
      return { path, stamp: [path, realPathOf(path), file.size, file.mtimeMs].join("\0") };
    }
  }
  return undefined;
}
