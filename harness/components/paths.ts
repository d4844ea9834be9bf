import { isAbsolute, relative, sep } from "node:path";

/** Orders by code unit, which no locale changes. */
export const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The name as macOS and Windows compare it. The round trip through upper case also folds `ß` and `ς`. */
export const fold = (path: string): string => path.normalize("NFC").toUpperCase().toLowerCase().normalize("NFC");

/** The pairs of paths, or of folders above them, that are spelt differently and are one name under `fold`. */
export function findCollisions(paths: Iterable<string>): [string, string][] {
  const spellings = new Map<string, string>();
  const collisions = new Map<string, [string, string]>();
  for (const path of paths) {
    let prefix = "";
    for (const segment of path.split("/")) {
      prefix = prefix === "" ? segment : `${prefix}/${segment}`;
      const first = spellings.get(fold(prefix)) ?? prefix;
      spellings.set(fold(prefix), first);
      if (first === prefix) continue;
      collisions.set(prefix, [first, prefix]);
      break;
    }
  }
  return [...collisions.values()];
}
