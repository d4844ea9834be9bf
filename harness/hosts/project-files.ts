import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Snapshot, snapshot } from "../sandbox/tree.js";

// Of git's own files only the hooks and the config count.
const NEVER_COMPARED = /^\.git\/(?!hooks(\/|$)|config$)|^\.opencode\/node_modules$/;
const ADDED_BY_V1 = /^\.opencode\/(\.gitignore|package(-lock)?\.json|bun\.lock)$/;
const SCHEMA_ADDED_BY_V1 = /"\$schema": "https:\/\/opencode\.ai\/config\.json",?/;

/** A project's files and folders, without what the host itself has written since the snapshot `earlier`. */
export function snapshotProject(directory: string, isIgnored: (path: string) => boolean, earlier?: Snapshot): Snapshot {
  const isHosts = (path: string) =>
    NEVER_COMPARED.test(path) || (ADDED_BY_V1.test(path) && earlier?.has(path) === false);
  const tree = snapshot(directory, (path) => isHosts(path) || isIgnored(path), { folders: true });
  for (const [path, state] of tree) {
    if (!/^(\.opencode\/)?opencode\.jsonc?$/.test(path) || !state.startsWith("file")) continue;
    const text = readFileSync(join(directory, path), "utf8").replace(SCHEMA_ADDED_BY_V1, "");
    tree.set(path, state.replace(/\w+$/, hash("sha256", text.replace(/^\uFEFF?\s*\{\s*/, "{"))));
  }
  return tree;
}
