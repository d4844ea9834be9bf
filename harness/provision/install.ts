import { copyFile, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AssayError, ExitCode } from "../errors.js";
import { unpack } from "./archive.js";
import { type Manifest, readManifest } from "./manifest.js";
import { isNetworkFailure, type NpmResult, npm } from "./npm.js";
import type { Progress } from "./types.js";

const flags = [
  "--ignore-scripts",
  "--omit=dev",
  // The hosts' installer lets conflicting peers through. `--legacy-peer-deps` would leave peers out altogether.
  "--force",
  "--install-strategy=hoisted",
  "--package-lock",
  "--omit-lockfile-registry-resolved",
  "--no-audit",
  "--no-fund",
  "--fetch-retries=1",
  "--fetch-retry-mintimeout=1000",
];

/**
 * Fills `folder` with `package.tgz`, a `node_modules` that holds the package and what it depends on, and, if it
 * depends on anything, `package-lock.json`. With `lock`, the dependencies are exactly those recorded there. Returns
 * the package's name.
 */
export async function install(
  archive: string,
  folder: string,
  { label, lock, progress }: { label: string; lock: string | undefined; progress: Progress },
): Promise<string> {
  const unpacked = join(folder, "unpacked");
  await unpack(archive, unpacked, { title: label, strip: 1 });
  const manifest = await readManifest(unpacked, label);
  await copyFile(archive, join(folder, "package.tgz"));
  const root = { name: "subject", private: true, dependencies: { [manifest.name]: "file:package.tgz" } };
  await writeFile(join(folder, "package.json"), JSON.stringify(root));
  if (!hasDependencies(manifest)) {
    const place = join(folder, "node_modules", manifest.name);
    await mkdir(dirname(place), { recursive: true });
    await rename(unpacked, place);
    return manifest.name;
  }
  await rm(unpacked, { recursive: true });
  const lockFile = join(folder, "package-lock.json");
  if (lock) await copyFile(lock, lockFile);
  const step = progress.step(`Installing the dependencies of ${manifest.name}`);
  const result = await npm([lock ? "ci" : "install", "--prefix", folder, ...flags], folder).finally(() => step.done());
  if (result.failed) throw notInstallable(manifest.name, result);
  await writeFile(lockFile, withoutAddresses(await readFile(lockFile, "utf8")));
  return manifest.name;
}

/** Drops what npm writes into a lock besides names, versions and digests, and the addresses of registries with it. */
export function withoutAddresses(lock: string): string {
  const parsed: { packages: Record<string, Record<string, unknown>> } = JSON.parse(lock);
  for (const entry of Object.values(parsed.packages)) {
    delete entry.funding;
    delete entry.deprecated;
    if (/^https?:.*\/-\/[^?]+\.tgz/.test(String(entry.resolved))) delete entry.resolved;
  }
  return `${JSON.stringify(parsed, null, 2)}\n`;
}

const hasDependencies = ({ dependencies, optionalDependencies, peerDependencies }: Manifest) =>
  Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }).length > 0;

function notInstallable(name: string, result: NpmResult): AssayError {
  const message = `The dependencies of ${name} could not be installed:\n${result.output}`;
  if (isNetworkFailure(result)) {
    const remedy = "Check the network and `npm config get registry`.";
    return new AssayError(message, { exitCode: ExitCode.undecided, remedy });
  }
  return new AssayError(message, {
    exitCode: result.code === "EINTEGRITY" ? ExitCode.digestMismatch : ExitCode.notQualified,
    remedy: "Users would meet the same failure. Depend on published versions only, with no workspace: or file: specs.",
  });
}
