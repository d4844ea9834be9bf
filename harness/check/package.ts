import { join } from "node:path";
import intersects from "semver/ranges/intersects.js";
import validRange from "semver/ranges/valid.js";
import { usageError } from "../errors.js";
import { declaredEntries, fileOf } from "../hosts/entry.js";
import type { Line } from "../hosts/features.js";
import type { Subject } from "../provision/types.js";

type Manifest = Subject["manifest"];

const IMPLIED_ENTRIES = ["index", "server"];

/**
 * Refuses a package that no host could load for want of an entry. An entry that was built in `source` but left out of
 * the archive is not refused here: that is a fault of the package, which the `loads` check reports.
 */
export function requireEntry({ name, manifest, modules, buildFolder }: Subject, source: string | undefined): void {
  const declared = declaredEntries(manifest, 2);
  const entries = declared.length > 0 ? declared : IMPLIED_ENTRIES;
  const folders = [join(modules, name), buildFolder, source].filter((each) => each !== undefined);
  if (folders.some((folder) => entries.some((entry) => fileOf(folder, entry)))) return;
  if (declared.length === 0) {
    throw usageError(
      `${name} is no plugin: its package.json names no entry for OpenCode's server, and it has no index.js.`,
      'Name the folder of the plugin itself, or point "main" or exports["./server"] at the module that exports it.',
    );
  }
  if (!source) return;
  throw usageError(
    `The build of ${name} leaves no entry file: package.json names ${declared.join(" and ")}, which is not there after \`npm pack\`.`,
    'Build it in a "prepack" script, so that publishing does too, or correct the path in package.json.',
  );
}

/** The entry that this line imports, if the installed package lacks it. */
export const missingEntry = (folder: string, manifest: Manifest, line: Line): string | undefined =>
  declaredEntries(manifest, line)
    .slice(0, 1)
    .find((entry) => !fileOf(folder, entry));

/** The range in `engines.opencode`, if it admits the other line of OpenCode and not this one. */
export function excludingRange(manifest: Manifest, line: number): string | undefined {
  const range = (manifest.engines as { opencode?: unknown } | undefined)?.opencode;
  if (typeof range !== "string" || !validRange(range)) return undefined;
  const admitted = [1, 2].filter((major) => intersects(range, `${major}.x`));
  return admitted.length === 1 && admitted[0] !== line ? range : undefined;
}
