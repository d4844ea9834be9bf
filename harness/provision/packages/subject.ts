import { existsSync, statSync } from "node:fs";
import { copyFile, cp, mkdir, readFile, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { snapshot, snapshotDigest } from "../../sandbox/tree.js";
import { withScratchFolder } from "../../scratch.js";
import { cachePath, exclusively, publish } from "../cache/cache.js";
import { installAndPrune } from "../cache/prune.js";
import { hashFile, hashText } from "../digest.js";
import type { Progress, Subject } from "../types.js";
import { describeInstaller } from "./install.js";
import { listPackages, readManifest } from "./manifest.js";
import { SubjectError } from "./subject-error.js";

interface Options {
  cwd: string;
  progress: Progress;
  /** The path of a recorded lock, to install exactly those dependencies. */
  dependencies?: string;
  /** What progress calls it, where `spec` is a temporary copy. */
  label?: string;
  /** A temporary folder to install it in, for files of the user's that the cache must not keep. */
  within?: string;
  /** Refuses to build a folder on a machine without a sandbox. */
  requireSandbox?: boolean;
}

/**
 * Packs a folder, a single file, a `.tgz` or an npm spec afresh, and installs the archive unless that was done. The
 * result stays in the cache until this process has prepared two newer versions from the same place.
 */
export async function prepareSubject(spec: string, options: Options): Promise<Subject> {
  const { cwd, progress, dependencies, requireSandbox, within, label = spec } = options;
  const { pack } = await import("./pack.js");
  const source = await realpath(resolve(cwd, spec)).catch(() => spec);
  return withScratchFolder("pack", async (scratch) => {
    const [archive, buildFolder] = [join(scratch, "package.tgz"), join(scratch, "built")];
    const step = progress.step(`Packing ${label}`);
    await pack(spec, archive, { cwd, progress, requireSandbox, buildFolder }).finally(() => step.done());
    const sha256 = await hashFile(archive);
    const built = existsSync(buildFolder) && hashOwnFiles(buildFolder);
    const key = hashText(
      [sha256, built, describeInstaller(), dependencies && (await hashFile(dependencies))].join(" "),
    );
    const folder = within ? join(within, key) : cachePath("plugins", key);
    const intact = () => readInstalled(folder, sha256).catch(() => undefined);
    const installOnce = async (scratch: string) =>
      (await intact()) ?? installArchive({ archive, sha256, buildFolder, label: spec }, scratch, folder, options);
    const waiting = { title: `installing ${spec}`, progress, within };
    const subject = await installAndPrune(
      source,
      key,
      async () => (await intact()) ?? exclusively(key, waiting, installOnce),
    );
    const stats = statSync(source, { throwIfNoEntry: false });
    const isOwn = stats && isAbsolute(source) && !/\.(tgz|tar\.gz)$/.test(source);
    if (!isOwn) return subject;
    if (stats.isDirectory()) return { ...subject, sourceFolder: source };
    return { ...subject, sourceFolder: dirname(source), sourceFile: basename(source) };
  });
}

async function installArchive(
  { archive, sha256, buildFolder, label }: Record<"archive" | "sha256" | "buildFolder" | "label", string>,
  scratch: string,
  place: string,
  { progress, dependencies: lock }: Options,
): Promise<Subject> {
  const [{ unpack }, { provideDependencies }] = await Promise.all([
    import("../archive.js"),
    import("./dependencies.js"),
  ]);
  const [unpacked, staged] = [join(scratch, "unpacked"), join(scratch, "staged")];
  await unpack(archive, unpacked, { title: label, strip: 1 });
  const manifest = await readManifest(unpacked, label);
  const installed = await provideDependencies(
    { archive, sha256, folder: unpacked, manifest },
    { progress, lock },
  ).catch((error) => {
    if (error instanceof SubjectError) error.subject = { name: manifest.name, version: manifest.version, sha256 };
    throw error;
  });
  const own = join("node_modules", manifest.name);
  await publish(unpacked, join(staged, own));
  await copyFile(archive, join(staged, "package.tgz"));
  if (existsSync(buildFolder)) await cp(buildFolder, join(staged, "built"), { recursive: true });
  if (installed) {
    // Links are relative, so that the cache can be moved.
    const link = async (path: string, target: string) => {
      await rm(join(staged, path), { recursive: true, force: true });
      await mkdir(dirname(join(staged, path)), { recursive: true });
      await symlink(relative(dirname(join(place, path)), target), join(staged, path));
    };
    const modules = cachePath("dependencies", installed.key, "node_modules");
    const others = listPackages(modules).filter((name) => name !== manifest.name);
    await Promise.all(others.map((name) => link(join("node_modules", name), join(modules, name))));
    if (existsSync(installed.nested)) await link(join(own, "node_modules"), installed.nested);
    await writeFile(join(staged, "package-lock.json"), installed.lock);
  }
  const receipt = {
    format: 1,
    name: manifest.name,
    files: hashOwnFiles(join(staged, own)),
    dependencies: installed?.key,
  };
  await writeFile(join(staged, "receipt.json"), JSON.stringify(receipt));
  await rename(place, join(scratch, "damaged")).catch(() => {});
  await publish(staged, place);
  return readInstalled(place, sha256);
}

/** Throws unless the archive and the package's own installed files are as they were, since the ledger will say so. */
async function readInstalled(folder: string, sha256: string): Promise<Subject> {
  const { name, files, dependencies: key } = JSON.parse(await readFile(join(folder, "receipt.json"), "utf8"));
  const archive = join(folder, "package.tgz");
  const modules = join(folder, "node_modules");
  const dependencyFolder = key ? cachePath("dependencies", key) : null;
  const isIntact = (await hashFile(archive)) === sha256 && hashOwnFiles(join(modules, name)) === files;
  if (!isIntact || (dependencyFolder && !existsSync(join(dependencyFolder, "node_modules")))) {
    throw new Error(`The installed copy of ${name} is damaged.`);
  }
  const manifest = await readManifest(join(modules, name), name);
  const dependencies = key ? join(folder, "package-lock.json") : null;
  const built = existsSync(join(folder, "built")) && { buildFolder: join(folder, "built") };
  const { version } = manifest;
  return { name, version, archive, sha256, modules, dependencyFolder, dependencies, manifest, ...built };
}

const hashOwnFiles = (folder: string) => snapshotDigest(snapshot(folder, (path) => path === "node_modules"));
