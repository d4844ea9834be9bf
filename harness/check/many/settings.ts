import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { findSettings, type Settings } from "../../hosts/setup/plugin-settings.js";
import type { Subject } from "../../provision/index.js";
import { type Configured, type Entry, listValues } from "./entries.js";

/** Adds the files and variables that a plugin has on the user's machine. `subjects` are its installed releases. */
export function addSettings(name: string, configured: Configured, subjects: Subject[]): Configured {
  const code = subjects.flatMap((subject) => readFiles(subject, "**/*.{,c,m}{j,t}s{,x}")).join("\n");
  const options = [...configured.hosts.values()].flatMap(({ options }) => listValues(options));
  const settings = findSettings(name, code, options, configured.around);
  const parts = Object.values(settings);
  const isLocal = [...configured.hosts.values()].some(({ release }) => release.source?.startsWith("/"));
  const beside = isLocal ? subjects.flatMap((each) => readFiles(each, "**/*.{json,jsonc,yaml,yml,toml,ini,txt}")) : [];
  const supplied = [...configured.supplied, ...parts.flatMap(Object.values), ...beside];
  const withheld = [...configured.withheld, ...(configured.isOffline ? [] : parts.flatMap(Object.keys))];
  return { ...configured, supplied, withheld, settings: configured.isOffline ? settings : undefined };
}

/** On the user's machine all plugins share one home, one project and one environment. */
export function joinSettings(entries: Entry[]): Settings {
  const join = (part: keyof Settings) =>
    Object.assign({}, ...entries.map(({ configured }) => configured?.settings?.[part]));
  return { home: join("home"), project: join("project"), env: join("env") };
}

function readFiles({ modules, name }: Subject, pattern: string): string[] {
  const ignore = ["node_modules", "package{,-lock}.json", "tsconfig*.json"];
  return globSync(pattern, { cwd: join(modules, name), absolute: true, ignore }).map((path) =>
    readFileSync(path, "utf8"),
  );
}
