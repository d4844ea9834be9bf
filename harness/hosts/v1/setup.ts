import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import {
  CONFIG_NAMES,
  type ConfiguredPlugin,
  globalFolder,
  loosePlugin,
  type PluginLists,
  projectFolders,
  readConfigFile,
  readConfigFolder,
  readInlineConfig,
  type Surroundings,
  systemFolder,
} from "../plugin-sources.js";

/** 1.x reads the key `plugin` only, looks no higher than the git root, and keeps the last mention of a package. */
export function findPlugins(around: Surroundings): ConfiguredPlugin[] {
  const { home, env = {} } = around;
  const project = projectFolders(around, (folder) => existsSync(join(folder, ".git")));
  const inFolder = (folder: string) => readConfigFolder(folder, around).flatMap(listed);
  // The global files are merged into one, and there a later list replaces an earlier one.
  const global = globalFolder(around)
    .flatMap((folder) => ["config.json", ...CONFIG_NAMES].map((name) => readConfigFile(join(folder, name), around)))
    .findLast(({ plugin }) => plugin);
  const folders = new Set([
    ...[...project, ...(home ? [home] : [])].map((folder) => join(folder, ".opencode")),
    ...(env.OPENCODE_CONFIG_DIR ? [resolve(env.OPENCODE_CONFIG_DIR)] : []),
  ]);
  const all = [
    ...listed(global ?? {}),
    ...listed(readConfigFile(env.OPENCODE_CONFIG, around)),
    ...project.toReversed().flatMap(inFolder),
    ...globalFolder(around).flatMap(looseIn),
    ...[...folders].flatMap((folder) => [...inFolder(folder), ...looseIn(folder)]),
    ...listed(readInlineConfig(around)),
    ...systemFolder(around).flatMap(inFolder),
  ];
  const last = new Map(all.map((plugin) => [plugin.path ?? plugin.name, plugin]));
  return all.filter((plugin) => last.get(plugin.path ?? plugin.name) === plugin);
}

const listed = ({ plugin = [] }: PluginLists): ConfiguredPlugin[] => plugin;

const looseIn = (cwd: string): ConfiguredPlugin[] =>
  existsSync(cwd)
    ? globSync("{plugin,plugins}/*.{ts,js}", { cwd, dot: true, absolute: true }).sort().map(loosePlugin)
    : [];
