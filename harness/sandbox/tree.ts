import { hash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

/** By path. A text that starts with `#!` is made executable. */
export type Files = Record<
  string,
  string | Uint8Array | { content: string | Uint8Array; mode: number } | { link: string }
>;

export interface Change {
  path: string;
  change: "added" | "modified" | "deleted";
}

/** By path: the type, the mode, and the digest of the content or the link's target. */
export type Snapshot = Map<string, string>;

type PathTest = (path: string) => boolean;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, file] of Object.entries(files)) {
    const path = resolve(folder, name);
    if (/^\.\.(\/|$)/.test(relative(folder, path))) throw new Error(`The path ${name} leaves its folder.`);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof file === "string") writeFileSync(path, file, { mode: file.startsWith("#!") ? 0o755 : 0o644 });
    else if (file instanceof Uint8Array) writeFileSync(path, file, { mode: 0o644 });
    else if ("link" in file) symlinkSync(file.link, path);
    else writeFileSync(path, file.content, { mode: file.mode });
  }
}

/** Every path below `start`, parents first. Links are not followed, and an ignored folder is not entered. */
export function listPaths(root: string, start = "", isIgnored: PathTest = () => false): string[] {
  const stats = isIgnored(start) ? undefined : lstatSync(join(root, start), { throwIfNoEntry: false });
  if (!stats) return [];
  const names = stats.isDirectory() ? readdirSync(join(root, start)).sort() : [];
  const below = names.flatMap((name) => listPaths(root, join(start, name), isIgnored));
  return start === "" ? below : [start, ...below];
}

/** The files and links below a folder, and with `folders` the folders too. */
export function snapshot(root: string, isIgnored?: PathTest, { folders = false } = {}): Snapshot {
  const entries = listPaths(root, "", isIgnored).map((path) => [path, describe(join(root, path))] as const);
  return new Map(entries.filter(([, state]) => state && (folders || !state.startsWith("folder"))));
}

export const snapshotDigest = (tree: Snapshot): string =>
  hash("sha256", JSON.stringify([...tree.keys()].sort().map((path) => [path, tree.get(path)])));

export function compareSnapshots(before: Snapshot, after: Snapshot): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort()
    .map((path) => ({ path, change: !before.has(path) ? "added" : after.has(path) ? "modified" : "deleted" }));
}

// A running host may remove a file between the listing and this look at it.
function describe(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return "";
  const mode = (stats.mode & 0o7777).toString(8);
  if (stats.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
  if (stats.isDirectory()) return `folder ${mode}`;
  return stats.isFile() ? `file ${mode} ${hash("sha256", readFileSync(path))}` : `special ${mode}`;
}
