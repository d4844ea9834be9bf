import { realpathSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";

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
