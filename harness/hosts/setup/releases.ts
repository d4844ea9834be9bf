// A host installs a package once, and then keeps that release whatever the registry has.
import { hash } from "node:crypto";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import parseSpec from "npm-package-arg";
import type { Line } from "../features.js";
import { type ConfiguredPlugin, readUserFile, type Surroundings } from "./plugin-sources.js";

/** What a host would run: an npm spec or an absolute path. Or else why that cannot be had. */
export type Release = { source: string; unchecked?: undefined } | { source?: undefined; unchecked: string };

export function findRelease(line: Line, plugin: ConfiguredPlugin, around: Surroundings): Release {
  if (plugin.path) return { source: plugin.path };
  const spec = readSpec(plugin.spec, around);
  if (!spec) return { unchecked: "Its entry is neither a path nor an npm spec. Correct it, or take it out." };
  if (spec.type === "directory") {
    const source = String(spec.fetchSpec);
    return existsSync(`${source}/`) ? { source } : { unchecked: `${source} is not a folder. Correct its entry.` };
  }
  const cached = findCached(line, plugin.spec, spec, around);
  if (cached && spec.registry) {
    const { name, version } = readManifest(cached);
    return { source: `${name}@${version}` };
  }
  // A commit is the same in the cache of either line.
  const isCommit = /^[\da-f]{40}$/i.test(spec.gitCommittish ?? "");
  const copy = cached ?? (isCommit ? findCached(line === 1 ? 2 : 1, plugin.spec, spec, around) : undefined);
  if (copy) return { source: copy };
  if (spec.registry || spec.type === "file") return { source: spec.registry ? plugin.spec : String(spec.fetchSpec) };
  return {
    unchecked: "That host has not fetched it yet, and assay fetches only from npm. Name a local clone in your config.",
  };
}

/** The path that an npm spec such as `~/x` or `file:./x` stands for. It starts from where the host was started. */
export function findLocalPath({ path, spec }: ConfiguredPlugin, around: Surroundings): string | undefined {
  const parsed = path ? undefined : readSpec(spec, around);
  return parsed?.type === "directory" || parsed?.type === "file" ? String(parsed.fetchSpec) : path;
}

function readSpec(spec: string, { directory, home = "~" }: Surroundings): parseSpec.Result | undefined {
  try {
    return parseSpec(spec.replace(/(?<=^|@|file:)~(?=\/)/, home), directory);
  } catch {
    return undefined;
  }
}

function findCached(line: Line, written: string, spec: parseSpec.Result, around: Surroundings): string | undefined {
  const cache = join(around.env?.XDG_CACHE_HOME || join(around.home ?? "", ".cache"), "opencode");
  const key = written === spec.name ? `${written}@latest` : written;
  const install =
    line === 1 ? join(cache, "packages", key) : newestIn(join(cache, "npm", spec.type === "git" ? gitKey(key) : key));
  const name = spec.name ?? Object.keys(readManifest(install).dependencies ?? {})[0];
  const folder = name && join(install, "node_modules", name);
  return folder && readManifest(folder).name ? realpathSync(folder) : undefined;
}

function newestIn(folder: string): string {
  const numbers = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => /^\d+$/.test(name));
  return join(folder, String(Math.max(0, ...numbers.map(Number))));
}

function gitKey(spec: string): string {
  const repository = spec.replace(/(\.git)?(#.*)?$/i, "").replace(/.*[/:\\]/, "");
  const slug = repository.replace(/[^\w.-]+/g, "-").replace(/^-+|-+$/g, "") || "repository";
  return `git-${slug}-${hash("sha256", spec).slice(0, 12)}`;
}

const readManifest = (folder: string): { name?: string; version?: string; dependencies?: object } =>
  parse(readUserFile(join(folder, "package.json")) ?? "") ?? {};
