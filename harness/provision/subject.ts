import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { cachePath, exclusively, publish } from "./cache.js";
import { hashFile, hashText } from "./digest.js";
import { readManifest } from "./manifest.js";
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
  const { cwd, progress, dependencies } = options;
  const { pack } = await import("./pack.js");
  // Two runs in one folder take turns, or one would pack what the other's build has half written.
  return exclusively(`pack ${resolve(cwd, spec)}`, { title: `packing ${spec}`, progress }, async (scratch) => {
    const step = progress.step(`Packing ${spec}`);
    const archive = await pack(spec, cwd, scratch).finally(() => step.done());
    const sha256 = await hashFile(archive);
    const key = hashText([sha256, hostPlatform(), dependencies && (await hashFile(dependencies))].join(" "));
    const folder = cachePath("subjects", key);
    const found = await readInstalled(folder, sha256).catch(() => undefined);
    if (found) return found;
    const { install } = await import("./install.js");
    await install(archive, join(scratch, "installed"), { label: spec, lock: dependencies, progress });
    await readInstalled(folder, sha256).catch(() => rm(folder, { recursive: true, force: true }));
    await publish(join(scratch, "installed"), folder);
    return readInstalled(folder, sha256);
  });
}

async function readInstalled(folder: string, sha256: string): Promise<Subject> {
  const [name = ""] = Object.keys(JSON.parse(await readFile(join(folder, "package.json"), "utf8")).dependencies);
  const [archive, modules, lock] = [
    join(folder, "package.tgz"),
    join(folder, "node_modules"),
    join(folder, "package-lock.json"),
  ];
  if ((await hashFile(archive)) !== sha256) throw new Error(`The cached archive of ${name} is damaged.`);
  const manifest = await readManifest(join(modules, name), name);
  return {
    name,
    version: manifest.version,
    archive,
    sha256,
    modules,
    dependencies: existsSync(lock) ? lock : null,
    manifest,
  };
}
