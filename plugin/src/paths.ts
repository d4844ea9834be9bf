import { mkdirSync, realpathSync, renameSync, type Stats, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

/** Gives `undefined` for a path that is missing or out of reach. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

export function isSamePlace(one: string, other: string): boolean {
  return (realPathOf(one) ?? one) === (realPathOf(other) ?? other);
}

export function contains(parent: string, child: string): boolean {
  const path = relative(parent, child);
  return path.split(sep)[0] !== ".." && !isAbsolute(path);
}

/** The directory itself, then each parent, up to `last` or the root. */
export function ancestors(directory: string, last?: string): string[] {
  const parent = dirname(directory);
  return directory === last || parent === directory ? [directory] : [directory, ...ancestors(parent, last)];
}

/** The plugin's own folder, where OpenCode keeps its files of that kind too. */
export function userFolder(kind: "state" | "cache"): string {
  const usual = join(homedir(), kind === "state" ? ".local/state" : ".cache");
  return join(process.env[`XDG_${kind.toUpperCase()}_HOME`] || usual, "oc-beads");
}

/** Writes a file that only the user can read, and that another host never sees half written. */
export function writeWhole(path: string, text: string): void {
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporary, text, { mode: 0o600 });
  renameSync(temporary, path);
}
