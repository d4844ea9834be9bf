// Loaded in each worker before any case. A result is reused only while the files that its code looked at are unchanged.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";
import { packageRoot } from "../package.js";

/** How much of a path was seen: that it is there, its content or listing, or all beneath it. */
export type Depth = "presence" | "content" | "tree";

const READERS: Record<Depth, string[]> = {
  presence: ["exists", "access", "stat", "lstat"],
  content: ["readFile", "readdir", "opendir", "open", "createReadStream", "copyFile", "readlink"],
  tree: ["cp", "glob"],
};

/**
 * All that this worker has looked at. Modules are shared between its files, so what one file's import read counts for
 * every later file too.
 */
export const reads: Record<Depth, Set<string>> = { presence: new Set(), content: new Set(), tree: new Set() };

const context = process.env.VITEST ? inject("assay") : undefined;
const covered = [
  "/proc",
  "/dev",
  `${packageRoot}/dist`,
  context?.sandboxing.root,
  context?.subject?.modules,
  context?.subject?.dependencyFolder,
  context?.subject?.archive,
];

// Outside a run, as when a script imports the package, nothing is watched.
for (const [depth, names] of Object.entries(context ? READERS : {}) as [Depth, string[]][]) {
  for (const name of names) {
    watch(fs, name, depth);
    watch(fs, `${name}Sync`, depth);
    watch(fs.promises, name, depth);
  }
}
syncBuiltinESMExports();

function watch(owner: object, name: string, depth: Depth): void {
  const original = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const apply = (target: () => unknown, self: unknown, args: unknown[]): unknown => {
    note(args[0], (args[1] as { recursive?: boolean } | undefined)?.recursive ? "tree" : depth);
    return Reflect.apply(target, self, args);
  };
  Reflect.set(owner, name, new Proxy(original, { apply }));
}

function note(target: unknown, depth: Depth): void {
  if (typeof target !== "string" && !(target instanceof URL && target.protocol === "file:")) return;
  const path = target instanceof URL ? fileURLToPath(target) : resolve(target);
  const isCovered = /\/node_modules(\/|$)/.test(path) || covered.some((folder) => `${path}/`.startsWith(`${folder}/`));
  if (!isCovered) reads[depth].add(path);
}
