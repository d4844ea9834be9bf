import { existsSync } from "node:fs";
import { readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { cachePath, exclusively, publish } from "./cache.js";
import { hashFile, hashText } from "./digest.js";
import { readManifest } from "./manifest.js";
import { pack } from "./pack.js";
import { hostPlatform } from "./platform.js";
import type { Progress, Subject } from "./types.js";

interface Options {
  cwd: string;
  progress: Progress;
  /** The path of a recorded lock, to install exactly those dependencies. */
  dependencies?: string;
}

/** Packs a folder, a single file, a `.tgz` or an npm spec afresh, and installs the archive unless that was done. */
export async function prepareSubject(spec: string, options: Options): Promise<Subject> {
  const { cwd, progress } = options;
  const place = await realpath(resolve(cwd, spec)).catch(() => spec);
  // Runs take turns in one folder, whichever cache they use, or one would pack what the other's build has half written.
  return exclusively(`pack ${place}`, { title: `packing ${spec}`, progress, within: tmpdir() }, async (scratch) => {
    const step = progress.step(`Packing ${spec}`);
    const archive = await pack(spec, cwd, scratch).finally(() => step.done());
    return installOnce(archive, spec, options);
  });
}

async function installOnce(archive: string, label: string, { progress, dependencies }: Options): Promise<Subject> {
  const sha256 = await hashFile(archive);
  const key = hashText([sha256, hostPlatform(), dependencies && (await hashFile(dependencies))].join(" "));
  const folder = cachePath("subjects", key);
  const intact = () => readInstalled(folder, sha256).catch(() => undefined);
  const installAnew = async (scratch: string) => {
    const { install } = await import("./install.js");
    const staged = join(scratch, "installed");
    const name = await install(archive, staged, { label, lock: dependencies, progress });
    await writeFile(
      join(staged, "receipt.json"),
      JSON.stringify({ format: 1, name, files: await hashOwn(staged, name) }),
    );
    await rm(folder, { recursive: true, force: true });
    await publish(staged, folder);
    return readInstalled(folder, sha256);
  };
  const waiting = { title: `installing ${label}`, progress };
  return (await intact()) ?? exclusively(key, waiting, async (scratch) => (await intact()) ?? installAnew(scratch));
}

/** Throws unless the archive and the package's own installed files are as they were, since the ledger will say so. */
async function readInstalled(folder: string, sha256: string): Promise<Subject> {
  const { name, files } = JSON.parse(await readFile(join(folder, "receipt.json"), "utf8"));
  const archive = join(folder, "package.tgz");
  if ((await hashFile(archive)) !== sha256 || (await hashOwn(folder, name)) !== files) {
    throw new Error(`The installed copy of ${name} is damaged.`);
  }
  const modules = join(folder, "node_modules");
  const manifest = await readManifest(join(modules, name), name);
  const lock = join(folder, "package-lock.json");
  const dependencies = existsSync(lock) ? lock : null;
  return { name, version: manifest.version, archive, sha256, modules, dependencies, manifest };
}

async function hashOwn(folder: string, name: string): Promise<string> {
  const cwd = join(folder, "node_modules", name);
  const rows: string[] = [];
  for (const path of (await glob("**", { cwd, dot: true, ignore: ["node_modules/**"] })).sort()) {
    rows.push(path, await hashFile(join(cwd, path)));
  }
  return hashText(JSON.stringify(rows));
}
