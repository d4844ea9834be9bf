import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import {
  CONFIG_NAMES,
  type ConfiguredPlugin,
  globalFolder,
  isOn,
  loosePlugin,
  type PluginLists,
  projectFolders,
  readConfigFile,
  readConfigFolder,
  readInlineConfig,
  readTuiConfig,
  type Surroundings,
  systemFolder,
} from "../setup/plugin-sources.js";

/** 1.x reads the key `plugin` only, looks no higher than the git root, and keeps the last mention of a package. */
export function findPlugins(around: Surroundings): ConfiguredPlugin[] {
  const { env = {} } = around;
  if (isOn(env.OPENCODE_PURE)) return [];
  const project = projectFolders(around, isGitRoot);
  const inFolder = (folder: string) => readConfigFolder(folder, around).flatMap(listed);
  // The global files are merged into one, and there a later list replaces an earlier one.
  const global = globalFolder(around)
    .flatMap((folder) => ["config.json", ...CONFIG_NAMES].map((name) => readConfigFile(join(folder, name), around)))
    .findLast(({ plugin, fault }) => plugin ?? fault);
  return lastMentions([
    ...listed(global ?? {}),
    ...listed(readConfigFile(env.OPENCODE_CONFIG, around)),
    ...project.toReversed().flatMap(inFolder),
    ...globalFolder(around).flatMap(looseIn),
    ...furtherFolders(project, around).flatMap((folder) => [...inFolder(folder), ...looseIn(folder)]),
    ...listed(readInlineConfig(around)),
    ...systemFolder(around).flatMap(inFolder),
  ]);
}

/** The plugins of the TUI, whose config is looked for above the git root too. */
export function findTuiPlugins(around: Surroundings): ConfiguredPlugin[] {
  if (isOn(around.env?.OPENCODE_PURE)) return [];
  const project = projectFolders(around);
  const inFolder = (folder: string) => [join(folder, "tui.json"), join(folder, "tui.jsonc")];
  const files = [
    ...globalFolder(around).flatMap(inFolder),
    around.env?.OPENCODE_TUI_CONFIG,
    ...[...project.toReversed(), ...furtherFolders(project, around)].flatMap(inFolder),
  ];
  return lastMentions(files.flatMap((file) => listed(readTuiConfig(() => readConfigFile(file, around)))));
}

/** The files of custom tools, which load even with `OPENCODE_PURE`. */
export function findTools(around: Surroundings): ConfiguredPlugin[] {
  const folders = new Set([...globalFolder(around), ...furtherFolders(projectFolders(around, isGitRoot), around)]);
  return [...folders].flatMap((folder) => sourcesIn(folder, "{tool,tools}"));
}

const isGitRoot = (folder: string): boolean => existsSync(join(folder, ".git"));

const furtherFolders = (project: string[], { home, env }: Surroundings): string[] => [
  ...new Set([
    ...[...project, ...(home ? [home] : [])].map((folder) => join(folder, ".opencode")),
    ...(env?.OPENCODE_CONFIG_DIR ? [resolve(env.OPENCODE_CONFIG_DIR)] : []),
  ]),
];

function lastMentions(all: ConfiguredPlugin[]): ConfiguredPlugin[] {
  const last = new Map(all.map((plugin) => [plugin.path ?? plugin.name, plugin]));
  return all.filter((plugin) => last.get(plugin.path ?? plugin.name) === plugin);
}

function listed({ plugin = [], fault }: PluginLists): ConfiguredPlugin[] {
  if (fault) throw fault;
  return plugin;
}

const looseIn = (folder: string): ConfiguredPlugin[] => sourcesIn(folder, "{plugin,plugins}");

const sourcesIn = (cwd: string, folders: string): ConfiguredPlugin[] =>
  existsSync(cwd) ? globSync(`${folders}/*.{ts,js}`, { cwd, dot: true, absolute: true }).sort().map(loosePlugin) : [];
