import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import {
  type ConfiguredPlugin,
  globalFolder,
  loosePlugin,
  parseLists,
  projectFolders,
  readConfigFile,
  readConfigFolder,
  readInlineConfig,
  readTuiConfig,
  type Surroundings,
  systemFolder,
} from "../setup/plugin-sources.js";

/** 2.x reads both keys, looks in every folder above the project, and loads loose plugins before the listed ones. */
export function findPlugins(around: Surroundings): ConfiguredPlugin[] {
  const { env = {} } = around;
  const global = globalFolders(around);
  const project = foldersDownTo(around);
  const hidden = project.map((folder) => join(folder, ".opencode"));
  const inFolder = (folder: string) => readConfigFolder(folder, around);
  const listed = [
    ...global.flatMap(inFolder),
    readConfigFile(env.OPENCODE_CONFIG, around),
    ...[...project, ...hidden].flatMap(inFolder),
    readInlineConfig(around),
    ...systemFolder(around).flatMap(inFolder),
  ].flatMap(({ plugin = [], plugins = [] }) => [...plugin, ...plugins]);
  const loose = [...global, ...hidden, ...systemFolder(around)].flatMap(looseIn);
  return applyEntries([...loose, ...listed]);
}

/** The TUI reads the global cli.json, which it first makes from the global tui.json. It skips a listed file. */
export function findTuiPlugins(around: Surroundings): ConfiguredPlugin[] {
  const listed = globalFolders(around).flatMap((folder) => {
    const inline = around.env?.OPENCODE_CLI_CONFIG_CONTENT ?? "";
    const stored = existsSync(join(folder, "cli.json"))
      ? readTuiConfig(() => readConfigFile(join(folder, "cli.json"))).plugins
      : readTuiConfig(() => readConfigFile(join(folder, "tui.json"))).plugin;
    return readTuiConfig(() => parseLists(inline, "OPENCODE_CLI_CONFIG_CONTENT", folder)).plugins ?? stored ?? [];
  });
  const loose = [...globalFolders(around), ...foldersDownTo(around).map((folder) => join(folder, ".opencode"))]
    .filter((cwd) => existsSync(cwd))
    .flatMap((cwd) => globSync(`plugins/*/tui.${ENDINGS}`, { cwd, dot: true, absolute: true }).sort())
    .map((path): ConfiguredPlugin => ({ ...loosePlugin(dirname(path)), kind: "folder" }));
  return applyEntries([...loose, ...listed.filter(({ kind }) => kind !== "file")]);
}

const ENDINGS = "{ts,tsx,js,jsx,mjs,cjs,mts}";

const globalFolders = (around: Surroundings): string[] =>
  around.env?.OPENCODE_CONFIG_DIR ? [resolve(around.env.OPENCODE_CONFIG_DIR)] : globalFolder(around);

function foldersDownTo({ directory, env = {} }: Surroundings): string[] {
  const isOff = env.OPENCODE_CONFIG_PROJECT_DISABLE ?? env.OPENCODE_DISABLE_PROJECT_CONFIG;
  return projectFolders({ directory, env: { OPENCODE_DISABLE_PROJECT_CONFIG: isOff } }).toReversed();
}

function applyEntries(entries: ConfiguredPlugin[]): ConfiguredPlugin[] {
  const found = new Map<string, ConfiguredPlugin>();
  for (const plugin of entries) {
    const key = plugin.path ?? plugin.spec;
    // A listed file is skipped, so it does not replace the same file in a plugins folder.
    if (plugin.spec.startsWith("-")) disable(found, plugin.spec.slice(1));
    else if (!SELECTS_BY_ID.test(plugin.spec) && !(plugin.kind === "file" && found.has(key))) found.set(key, plugin);
  }
  return [...found.values()];
}

/** Such an entry switches on plugins that the host knows already. */
const SELECTS_BY_ID = /^opencode\.|(^|\.)\*$/;

// The host matches a plugin's id, which only running it would show. The name stands in for it.
function disable(found: Map<string, ConfiguredPlugin>, id: string): void {
  for (const [key, { name }] of found) if (id === "*" || id === name.replace(/\.[jt]s$/, "")) found.delete(key);
}

function looseIn(cwd: string): ConfiguredPlugin[] {
  if (!existsSync(cwd)) return [];
  const find = (pattern: string) => globSync(`{plugin,plugins}/${pattern}`, { cwd, dot: true, absolute: true });
  const packages = find("*/package.json").filter((path) => readFileSync(path, "utf8").includes('"exports"'));
  const folders = new Set([...find(`*/{index,server}.${ENDINGS}`), ...packages].map(dirname));
  return [...find("*.{ts,js}"), ...folders]
    .sort()
    .map((path) => ({ ...loosePlugin(path), kind: existsSync(`${path}/`) ? "folder" : "loose" }));
}
