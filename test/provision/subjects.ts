import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { prepareSubject } from "../../harness/provision/index.js";
import { setUp, tgz } from "./support.js";

export const base = { name: "@scope/demo", version: "1.0.0" };
export const packageOf = (manifest, files = {}) => tgz({ "package/package.json": JSON.stringify(manifest), ...files });
export const installed = (subject, path) => readFileSync(join(subject.modules, subject.name, path), "utf8");

/** The version that the subject gets when it imports the first name, that package the second, and so on. */
export function versionSeen(subject, ...names) {
  const start = join(subject.modules, subject.name, "package.json");
  const manifest = names.reduce((from, name) => createRequire(from).resolve(`${name}/package.json`), start);
  return JSON.parse(readFileSync(manifest, "utf8")).version;
}

export async function setUpSubjects() {
  const world = await setUp();
  const release = (name, version, rest = {}) =>
    world.publish(name, version, packageOf({ name, version, ...rest }), rest);
  const prepare = (spec, cwd = world.root, rest = {}) =>
    prepareSubject(spec, { cwd, progress: world.progress, ...rest });
  const prepareArchive = (manifest, files = {}, file = "demo.tgz") => {
    mkdirSync(join(world.root, "archives"), { recursive: true });
    writeFileSync(join(world.root, "archives", file), packageOf({ ...base, ...manifest }, files));
    return prepare(join("archives", file));
  };
  const installs = () => world.progress.lines.filter((line) => line.startsWith("Installing")).length;
  return { ...world, release, prepare, prepareArchive, installs };
}
