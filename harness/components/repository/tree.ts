import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../content.js";
import { compare } from "../paths.js";

/** Each path below a folder, with its type, its mode and its content's digest or its link's target. */
export type Tree = Record<string, string>;

/** Every path below `start`, parents first. Links are not followed, and what `skip` names is not entered. */
export function listPaths(root: string, start: string, skip: (path: string) => boolean): string[] {
  const stats = lstatSync(join(root, start), { throwIfNoEntry: false });
  if (!stats || skip(start)) return [];
  const names = stats.isDirectory() ? readdirSync(join(root, start)).sort(compare) : [];
  const below = names.flatMap((name) => listPaths(root, start === "" ? name : `${start}/${name}`, skip));
  return start === "" ? below : [start, ...below];
}

export const readTree = (root: string, skip: (path: string) => boolean = () => false): Tree =>
  Object.fromEntries(listPaths(root, "", skip).map((path) => [path, describe(join(root, path))]));

export const treeDigest = (tree: Tree): string =>
  sha256(JSON.stringify(Object.entries(tree).sort(([a], [b]) => compare(a, b))));

/** One line for each path that differs. */
export function treeChanges(before: Tree, after: Tree): string[] {
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...next.keys()])]
    .filter((path) => old.get(path) !== next.get(path))
    .sort(compare)
    .map((path) => `${path}: ${old.get(path) ?? "absent"} became ${next.get(path) ?? "absent"}`);
}

function describe(path: string): string {
  const stats = lstatSync(path);
  const mode = (stats.mode & 0o7777).toString(8);
  if (stats.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
  if (stats.isDirectory()) return `folder ${mode}`;
  return stats.isFile() ? `file ${mode} ${hashFile(path)}` : `special ${mode}`;
}

function hashFile(path: string): string {
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(64 * 1024);
  const file = openSync(path, "r");
  try {
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}
