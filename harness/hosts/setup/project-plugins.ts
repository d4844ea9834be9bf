import { basename, join } from "node:path";
import { globSync } from "tinyglobby";
import type { Line } from "../features.js";
import type { PluginState } from "../types.js";
import { type ConfiguredPlugin, isOn, loosePlugin, projectFolders, type Surroundings } from "./plugin-sources.js";
import { findPlugins, isImported } from "./setup.js";

export interface ProjectPlugins {
  /** Those that the host will try to load. */
  tried: ConfiguredPlugin[];
  /** Those that it will not even look at, each with the reason. */
  overlooked: PluginState[];
}

/** The plugins that a project's own files name, and `OPENCODE_CONFIG_CONTENT`. The file `ignored` does not count. */
export function findProjectPlugins(line: Line, around: Surroundings, ignored?: string): ProjectPlugins {
  if (line === 1 && isOn(around.env?.OPENCODE_PURE)) return { tried: [], overlooked: [] };
  const isProjects = ({ from }: ConfiguredPlugin) =>
    from !== ignored && (from.startsWith(`${around.directory}/`) || from === "OPENCODE_CONFIG_CONTENT");
  const tried = findPlugins(line, around).filter(isProjects);
  const isUntried = ({ path, name }: ConfiguredPlugin) =>
    !tried.some((each) => (path ? `${each.path}/`.startsWith(`${path}/`) : each.name === name));
  const onV2 = line === 1 ? findPlugins(2, around).filter(isProjects).filter(isUntried) : [];
  const sources = projectFolders(around).length > 0 ? sourcesIn(join(around.directory, ".opencode")) : [];
  const otherTypes = sources.filter((path) => !/\.[jt]s$/.test(path)).map(loosePlugin);
  const isHelper = ({ from, path = "" }: ConfiguredPlugin) => !isConfig(from) && isImported(path, sources);
  const overlooked = [...onV2, ...otherTypes.filter(isUntried)].filter((plugin) => !isHelper(plugin));
  return {
    tried,
    overlooked: overlooked.map((each) => ({ name: each.name, status: "skipped", error: explain(each) })),
  };
}

const isConfig = (from: string) => !/^plugins?$/.test(basename(from));

const sourcesIn = (cwd: string) =>
  globSync("{plugin,plugins}/*.{js,ts,mjs,cjs,mts,cts,jsx,tsx}", { cwd, absolute: true });

function explain({ from, kind }: ConfiguredPlugin): string {
  if (isConfig(from)) return 'OpenCode 1.x ignores the key "plugins". List it under "plugin", which both lines read.';
  if (kind === "folder") return 'OpenCode 1.x loads no subfolder of .opencode/plugins/. List it under "plugin".';
  return "OpenCode loads only .js and .ts files from .opencode/plugins/. Rename the file.";
}

/** Whether a plugin failed for want of a package, which the host may well have installed if it had a network. */
export const lacksPackage = ({ error = "" }: PluginState): boolean =>
  /only-if-cached|Cannot find (package|module) '(?![./])/.test(error);
