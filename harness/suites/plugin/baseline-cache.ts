import { hash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { harnessDigest } from "../../runner/cache/inputs.js";
import { isCacheWritable, resultsFolder } from "../../runner/cache/store.js";
import { KEPT_BASELINES } from "./params.js";

const DAY_MS = 24 * 3600 * 1000;

/**
 * Lets the check at `root` share its baselines with other checks by this build of assay. They last for the day, because
 * hosts put the date into the system text.
 */
export function keepBaselines(root: string): void {
  if (!isCacheWritable()) return;
  const kept = readdirSync(resultsFolder()).flatMap((name) =>
    name.endsWith(".baselines") ? join(resultsFolder(), name) : [],
  );
  const isOld = (path: string) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - DAY_MS;
  for (const path of kept.filter(isOld)) rmSync(path, { recursive: true, force: true });
  const key = hash("sha256", JSON.stringify([harnessDigest(), process.version, process.env.PATH]));
  const folder = join(resultsFolder(), `${key}.baselines`);
  mkdirSync(folder, { recursive: true });
  symlinkSync(folder, join(root, KEPT_BASELINES));
}
