import { hash } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The format that is written. It only adds records, events and fields to the earlier ones, so one schema reads all. */
export const FORMAT = 3;
export const READABLE_FORMATS = [1, 2, FORMAT] as const;

export const LEDGER_FILE = "ledger.jsonl";
export const BLOBS = "blobs";
export const ACCEPTANCES = "acceptances";

export const MiB = 1024 * 1024;
export const limits = {
  lineBytes: 16 * MiB,
  archiveBytes: 2048 * MiB,
  archiveEntries: 500_000,
};

export const digestOf = (content: string | Uint8Array): string => hash("sha256", content);

export const isDigest = (name: string): boolean => /^[0-9a-f]{64}$/.test(name);

/** Claims the next free `run-NNNN`. Making the folder is the claim, so two runs at once get one each. */
export function createRunFolder(parent: string): string {
  mkdirSync(parent, { recursive: true });
  const taken = readdirSync(parent).map((name) => Number(/^run-(\d{1,9})$/.exec(name)?.[1] ?? 0));
  for (let number = taken.reduce((a, b) => Math.max(a, b), 0) + 1; ; number++) {
    const folder = join(parent, `run-${String(number).padStart(4, "0")}`);
    try {
      mkdirSync(folder);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") continue;
      throw error;
    }
    prepareFolder(folder);
    return folder;
  }
}

export function prepareFolder(folder: string): void {
  mkdirSync(join(folder, BLOBS), { recursive: true });
  // Git would otherwise rewrite line ends on Windows, and with them the digests of the blobs.
  writeFileSync(join(folder, ".gitattributes"), "* -text\n");
  // A run made in a plugin's own folder must not be packed with the plugin.
  writeFileSync(join(folder, ".npmignore"), "*\n");
  // Nor be committed by `git add .`. What is meant to be shared is an archive.
  writeFileSync(join(folder, ".gitignore"), "*\n");
}
