import { hash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

/** By path. A text that starts with `#!` is made executable. */
export type Files = Record<string, string | { content: string; mode: number } | { link: string }>;

export interface Change {
  path: string;
  change: "added" | "modified" | "deleted";
}

/** Each file's type, mode, and content or link target. */
export type Snapshot = Map<string, string>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, file] of Object.entries(files)) {
    const path = resolve(folder, name);
    if (/^\.\.(\/|$)/.test(relative(folder, path))) throw new Error(`The path ${name} leaves its folder.`);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof file === "string") writeFileSync(path, file, { mode: file.startsWith("#!") ? 0o755 : 0o644 });
    else if ("link" in file) symlinkSync(file.link, path);
    else writeFileSync(path, file.content, { mode: file.mode });
  }
}

export function snapshot(folder: string, isIgnored: (path: string) => boolean): Snapshot {
  const found: Snapshot = new Map();
  const visit = (path: string): void => {
    const full = join(folder, path);
    const stats = isIgnored(path) ? undefined : lstatSync(full, { throwIfNoEntry: false });
    if (!stats) return;
    if (stats.isDirectory()) for (const name of readdirSync(full)) visit(join(path, name));
    else if (stats.isSymbolicLink()) found.set(path, `link ${readlinkSync(full)}`);
    else found.set(path, `${stats.mode} ${stats.isFile() ? hashOf(full) : ""}`);
  };
  visit("");
  return found;
}

export function compareSnapshots(before: Snapshot, after: Snapshot): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort()
    .map((path) => ({ path, change: !before.has(path) ? "added" : after.has(path) ? "modified" : "deleted" }));
}

const hashOf = (path: string): string => hash("sha256", readFileSync(path));
