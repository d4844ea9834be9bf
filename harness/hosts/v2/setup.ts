import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import {
  type ConfiguredPlugin,
  globalFolder,
  loosePlugin,
  projectFolders,
  readConfigFile,
  readConfigFolder,
  readInlineConfig,
  type Surroundings,
  systemFolder,
} from "../plugin-sources.js";

/** 2.x reads both keys, looks in every folder above the project, and loads loose plugins before the listed ones. */
export function findPlugins(around: Surroundings): ConfiguredPlugin[] {
  const { env = {} } = around;
  const global = env.OPENCODE_CONFIG_DIR ? [resolve(env.OPENCODE_CONFIG_DIR)] : globalFolder(around);
  const project = projectFolders(around).toReversed();
  const hidden = project.map((folder) => join(folder, ".opencode"));
  const inFolder = (folder: string) => readConfigFolder(folder, around);
  const listed = [
    ...global.flatMap(inFolder),
    readConfigFile(env.OPENCODE_CONFIG, around),
    ...[...project, ...hidden].flatMap(inFolder),
    readInlineConfig(around),
    ...systemFolder(around).flatMap(inFolder),
  ].flatMap(({ plugin = [], plugins = [] }) => [...plugin, ...plugins]);
  const found = new Map<string, ConfiguredPlugin>();
  for (const plugin of [...[...global, ...hidden, ...systemFolder(around)].flatMap(looseIn), ...listed]) {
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
  const folders = new Set([...find("*/{index,server}.{ts,tsx,js,jsx,mjs,cjs,mts}"), ...packages].map(dirname));
  return [...find("*.{ts,js}"), ...folders]
    .sort()
    .map((path) => ({ ...loosePlugin(path), kind: existsSync(`${path}/`) ? "folder" : "loose" }));
}
