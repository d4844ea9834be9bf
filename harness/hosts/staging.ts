import { cpSync, existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { SuitePlugin } from "../ledger/values.js";
import { listPackages } from "../provision/packages/manifest.js";
import type { Subject } from "../provision/types.js";
import { writeFiles } from "../sandbox/tree.js";
import { lineOf } from "./features.js";
import type { Host } from "./host.js";
import type { StagedPlugin } from "./types.js";

/** In a staged spec. Hosts cache modules by path, so each case loads its plugins from a version of its own. */
export const STAGING_MARK = /-assay\.\d+/g;
let stagings = 0;

/** Puts a copy of the subject where the host looks for a package from npm, with links to its dependencies. */
export function stageSubject(
  host: Host,
  { name, version, modules, dependencyFolder, buildFolder, sourceFolder, sourceFile }: Subject,
  alias = name,
): StagedPlugin {
  const { staged, folder } = reserve(host, alias, version);
  cpSync(join(modules, name), staged.directory, { recursive: true });
  const installed = dependencyFolder ? join(dependencyFolder, "node_modules") : modules;
  for (const dependency of listPackages(installed).filter((each) => each !== name)) {
    mkdirSync(dirname(join(folder, dependency)), { recursive: true });
    symlinkSync(join(installed, dependency), join(folder, dependency));
  }
  return { ...staged, buildFolder, sourceFolder, sourceFile };
}

/** Stages several plugins, each under its own name and with its own options. */
export function stageConfigured(host: Host, plugins: (SuitePlugin & { installed: Subject })[]): StagedPlugin[] {
  return plugins.map(({ name, options, spelling, installed }, index) => {
    // 1.x would keep only the last of two packages with one name.
    const isFirst = plugins.findIndex((other) => other.installed.name === installed.name) === index;
    const staged = stageSubject(host, installed, isFirst ? installed.name : `${installed.name}-${index}`);
    // 1.x loads a loose file as it does a listed one. 2.x refuses a listed file, and loads a loose one like a package.
    const isFile = spelling === "file" || (spelling === "loose" && lineOf(host.binary.version) === 1);
    const file = isFile ? join(staged.directory, String(installed.manifest.main)) : undefined;
    return { ...staged, name, options, configuredPath: spelling === "folder" ? staged.directory : file };
  });
}

export const asConfigured = (staged: StagedPlugin): StagedPlugin & { path?: string } =>
  staged.configuredPath ? { ...staged, spec: staged.configuredPath, path: staged.configuredPath } : staged;

/** Stages a plugin that has no dependencies: one file, or a package's folder. */
export function stagePath(host: Host, path: string): StagedPlugin {
  if (statSync(path).isFile()) return stageSource(host, basename(path), readFileSync(path, "utf8"));
  const manifest = join(path, "package.json");
  const name = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).name : undefined;
  const { staged } = reserve(host, name ?? basename(path), "0.0.0");
  cpSync(path, staged.directory, { recursive: true });
  return staged;
}

export function stageSource(host: Host, file: string, source: string): StagedPlugin {
  const name = basename(file, extname(file))
    .toLowerCase()
    .replace(/[^a-z0-9.-]+/g, "-");
  const { staged } = reserve(host, name, "0.0.0");
  const manifest = JSON.stringify({ name, version: "0.0.0", type: "module", main: file });
  writeFiles(staged.directory, { "package.json": manifest, [file]: source });
  return staged;
}

function reserve(host: Host, name: string, version: string): { staged: StagedPlugin; folder: string } {
  const spec = `${name}@${version.replace(/\+.*/, "")}-assay.${++stagings}`;
  const folder = join(host.sandbox.home, host.driver.packageFolder(spec));
  return { staged: { name, spec, directory: join(folder, name) }, folder };
}
