import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import ssri from "ssri";
import { packFiles } from "../archive.js";
import { cachePath, exclusively, publish } from "../cache/cache.js";
import { hashFile, hashText } from "../digest.js";
import type { Progress } from "../types.js";
import { describeInstaller, explainInstall, install } from "./install.js";
import type { Manifest } from "./manifest.js";

export interface Unpacked {
  archive: string;
  sha256: string;
  folder: string;
  manifest: Manifest;
}

/** One installed set of dependencies. */
export interface Dependencies {
  /** Its name under `dependencies/` in the cache. */
  key: string;
  /** The `node_modules` of the packages that had to go inside the plugin's own folder. It may not exist. */
  nested: string;
  /** The text of the plugin's npm lock. */
  lock: string;
}

interface Options {
  progress: Progress;
  /** The path of a recorded lock. */
  lock: string | undefined;
}

type NpmLock = { packages: Record<string, Record<string, unknown>> };

/** An empty package of this name is installed in the plugin's place, so that the result serves any plugin that declares the same. */
const PLACEHOLDER = "assay-placeholder";
const ARCHIVE_SPEC = "file:package.tgz";
const LOCK = "package-lock.json";
const RANGE_FIELDS = ["dependencies", "optionalDependencies", "peerDependencies"] as const;
const INSTALL_FIELDS = [...RANGE_FIELDS, "peerDependenciesMeta", "acceptDependencies", "os", "cpu", "libc"];

/** Installs what a plugin depends on, unless that set is in the cache. Gives null if there is nothing to install. */
export async function provideDependencies(plugin: Unpacked, options: Options): Promise<Dependencies | null> {
  const { manifest, folder } = plugin;
  const ranges = RANGE_FIELDS.flatMap((field) => Object.values(manifest[field] ?? {}));
  const namesPlatforms = !options.lock && (manifest.os || manifest.cpu);
  if (ranges.length === 0 && !namesPlatforms) return null;
  const filesMatter =
    ranges.some((range) => /^(file:|[./]|~\/)/.test(range)) ||
    ["node_modules", "npm-shrinkwrap.json"].some((name) => existsSync(join(folder, name)));
  return (!options.lock && !filesMatter && (await shared(plugin, options))) || ofArchive(plugin, options);
}

/** Gives nothing if a dependency depends on the plugin in turn, which a placeholder cannot satisfy. */
async function shared({ archive, manifest }: Unpacked, { progress }: Options): Promise<Dependencies | undefined> {
  const { name, version } = manifest;
  const declared = Object.fromEntries(INSTALL_FIELDS.map((field) => [field, sortKeys(manifest[field])]));
  const key = await installOnce([declared], name, progress, async (folder) => {
    const placeholder = JSON.stringify({ name: PLACEHOLDER, version: "0.0.0", ...declared });
    await packFiles({ "package.json": placeholder }, `${folder}.tgz`);
    await rename(`${folder}.tgz`, join(folder, "package.tgz"));
    const failure = await install({ folder, add: [`${PLACEHOLDER}@${ARCHIVE_SPEC}`] });
    if (failure) throw explainInstall(name, JSON.parse(JSON.stringify(failure).replaceAll(PLACEHOLDER, name)));
    await rename(join(folder, "node_modules", PLACEHOLDER), join(folder, "plugin"));
  }).catch((error) => (error.dependency?.startsWith(`${name}@`) ? undefined : Promise.reject(error)));
  if (!key) return undefined;
  const text = await readFile(cachePath("dependencies", key, LOCK), "utf8");
  if (text.includes(`node_modules/${name}"`)) return undefined;
  const lock: NpmLock = JSON.parse(text.replaceAll(PLACEHOLDER, name));
  const own = `node_modules/${name}`;
  lock.packages[own] = { ...lock.packages[own], version, integrity: String(ssri.fromData(await readFile(archive))) };
  return { key, nested: cachePath("dependencies", key, "plugin/node_modules"), lock: formatLock(lock) };
}

async function ofArchive(
  { archive, sha256, manifest: { name } }: Unpacked,
  { progress, lock }: Options,
): Promise<Dependencies> {
  const key = await installOnce([sha256, lock && (await hashFile(lock))], name, progress, async (folder) => {
    await copyFile(archive, join(folder, "package.tgz"));
    if (lock) {
      await copyFile(lock, join(folder, LOCK));
      await writeRoot(folder, { [name]: ARCHIVE_SPEC });
    }
    const failure = await install(lock ? { folder, force: true } : { folder, add: [`${name}@${ARCHIVE_SPEC}`] });
    if (failure) throw explainInstall(name, failure);
  });
  const folder = cachePath("dependencies", key);
  const nested = join(folder, "node_modules", name, "node_modules");
  return { key, nested, lock: formatLock(JSON.parse(await readFile(join(folder, LOCK), "utf8"))) };
}

const isInstalled = (key: string): boolean =>
  ["node_modules", LOCK].every((name) => existsSync(cachePath("dependencies", key, name)));

async function installOnce(
  inputs: unknown[],
  name: string,
  progress: Progress,
  fill: (folder: string) => Promise<void>,
) {
  const key = hashText(JSON.stringify([describeInstaller(), ...inputs]));
  if (isInstalled(key)) return key;
  await exclusively(key, { title: `installing the dependencies of ${name}`, progress }, async (scratch) => {
    if (isInstalled(key)) return;
    const folder = join(scratch, "subject");
    await mkdir(folder);
    await writeRoot(folder, {});
    const step = progress.step(`Installing the dependencies of ${name}`);
    await fill(folder).finally(() => step.done());
    await rm(cachePath("dependencies", key), { recursive: true, force: true });
    await publish(folder, cachePath("dependencies", key));
  });
  return key;
}

const writeRoot = (folder: string, dependencies: Record<string, string>) =>
  writeFile(join(folder, "package.json"), JSON.stringify({ name: "subject", private: true, dependencies }));

const sortKeys = (value: unknown) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The lock goes into the ledger, so the addresses of registries and of funding pages are left out. */
function formatLock(lock: NpmLock): string {
  for (const entry of Object.values(lock.packages)) {
    delete entry.funding;
    delete entry.deprecated;
    if (/^https?:.*\/-\/[^?]+\.tgz/.test(String(entry.resolved))) delete entry.resolved;
  }
  return `${JSON.stringify(lock, null, 2)}\n`;
}
