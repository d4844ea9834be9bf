import { readFileSync } from "node:fs";
import { join } from "node:path";
import compare from "semver/functions/compare.js";
import { packageRoot } from "../package.js";
import { lineOf } from "./features.js";

/** Where a release stands to those of its line in assay's own lock, which are the ones that assay's tests run on. */
export function placeAmongTried(version: string): "older" | "among" | "newer" {
  const { opencode } = JSON.parse(readFileSync(join(packageRoot, "assay.lock.json"), "utf8"));
  const tried = Object.keys(opencode).filter((pin) => lineOf(pin) === lineOf(version));
  if (tried.every((pin) => compare(version, pin) > 0)) return "newer";
  return tried.every((pin) => compare(version, pin) < 0) ? "older" : "among";
}
