import { lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { usageError } from "../../errors.js";
import { hashText } from "../../provision/digest.js";

const UP_TO_URL_MARK = /^.*[#?][^/]*/s;

/**
 * Vite reads a path as a URL, and cuts it off at `#` or `?`. A folder with one of those in its path is therefore
 * named through a link. The link stays, and is the same in every run, so that cached results still apply.
 */
export function pathForVite(folder: string): string {
  const [target] = UP_TO_URL_MARK.exec(folder) ?? [];
  if (!target) return folder;
  const uid = process.getuid?.();
  const link = join(
    UP_TO_URL_MARK.test(tmpdir()) ? "/tmp" : tmpdir(),
    `assay-link-${hashText(`${uid} ${target}`).slice(0, 16)}`,
  );
  try {
    symlinkSync(target, link);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const found = lstatSync(link);
    if (found.uid !== uid || !found.isSymbolicLink() || readlinkSync(link) !== target) {
      throw usageError(
        `${link} is not assay's own link to ${target}.`,
        "Delete it, or point TMPDIR at another folder.",
      );
    }
  }
  return link + folder.slice(target.length);
}

/** Vite must not resolve such a link. */
export const isLinkForVite = (path: string): boolean => /\/assay-link-[0-9a-f]{16}(\/|$)/.test(path);
