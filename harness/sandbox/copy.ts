import { spawnSync } from "node:child_process";
import { accessSync, constants, cpSync, existsSync, lstatSync, mkdirSync, type Stats, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isBelow } from "./namespaces.js";

/** A copy of one of the user's folders, in which a program may work in place of the original. */
export class FolderCopy {
  /** The folders inside it that are too large to copy, and are shown as they are. */
  readonly uncopied: string[] = [];

  constructor(
    readonly original: string,
    private readonly scratch: string,
    isLeftOut: (path: string) => boolean,
  ) {
    const filter = (path: string): boolean => {
      if (path === original) return true;
      if (isBelow(path, scratch) || isLeftOut(path)) return false;
      const stats = statIfReadable(path);
      if (!stats?.isDirectory()) return Boolean(stats?.isFile() || stats?.isSymbolicLink());
      const isLarge = basename(path) === "node_modules" || path.endsWith("/.git/objects");
      if (isLarge) this.uncopied.push(path);
      return !isLarge;
    };
    const options = { verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };
    cpSync(original, this.pathOf(original), { ...options, recursive: true, filter });
  }

  /** Where the copy of a path lies. */
  pathOf(path: string): string {
    return join(this.scratch, path);
  }

  /** The options of bubblewrap that put the copy at the original's path, and show `readable` in and around it. */
  mounts(readable: string[]): string[] {
    // Build tools keep caches in node_modules. An overlay takes those writes, and drops them.
    const overlay = (path: string) => ["--overlay-src", path, "--tmp-overlay", path];
    const [own] = this.uncopied;
    const canOverlay = own && spawnSync("bwrap", ["--ro-bind", "/", "/", ...overlay(own), "true"]).status === 0;
    const outermostFirst = [this.original, ...this.#shown(readable)].sort();
    return outermostFirst.flatMap((path) => {
      if (path === this.original) return ["--bind", this.pathOf(path), path];
      return canOverlay && basename(path) === "node_modules" ? overlay(path) : ["--ro-bind", path, path];
    });
  }

  /** Without namespaces, links stand in for the mounts. */
  link(readable: string[]): void {
    for (const path of this.#shown(readable).sort()) {
      if (existsSync(this.pathOf(path))) continue;
      mkdirSync(dirname(this.pathOf(path)), { recursive: true });
      symlinkSync(path, this.pathOf(path));
    }
  }

  #shown(readable: string[]): string[] {
    const around = [...new Set(readable)].filter((path) => !isBelow(path, this.original));
    const outermost = around.filter((path) => !around.some((other) => other !== path && isBelow(path, other)));
    return [...this.uncopied, ...outermost];
  }
}

function statIfReadable(path: string): Stats | undefined {
  try {
    const stats = lstatSync(path);
    if (!stats.isSymbolicLink()) accessSync(path, constants.R_OK);
    return stats;
  } catch {
    return undefined;
  }
}
