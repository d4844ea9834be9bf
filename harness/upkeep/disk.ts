import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";

/** A path, or the nearest folder above it that exists. */
export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function freeBytes(path: string): number {
  const { bavail, bsize, files, ffree } = statfsSync(path);
  return files > 0 && ffree === 0 ? 0 : bavail * bsize;
}
