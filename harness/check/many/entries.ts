import { existsSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, resolve, sep } from "node:path";
import { usageError } from "../../errors.js";
import { lineOf } from "../../hosts/features.js";
import type { Settings } from "../../hosts/setup/plugin-settings.js";
import { findLocalPath, findRelease, type Release } from "../../hosts/setup/releases.js";
import { type ConfiguredPlugin, findUserCode, type Surroundings } from "../../hosts/setup/setup.js";
import { groupBy } from "../../ledger/cells.js";
import type { SuitePlugin } from "../../ledger/values.js";
import { withholdKeys, withoutLogin } from "./withhold.js";

/** One plugin to check, before it is installed. */
export interface Entry {
  /** Names its suite: an npm spec as it was written, or the end of a path. No other entry has it. */
  label: string;
  /** An npm spec, or an absolute path. */
  spec: string;
  configured?: Configured;
}

/** How a user's set-up has a plugin. */
export interface Configured extends Pick<ConfiguredPlugin, "from" | "part"> {
  /** For each host that reads its entry. */
  hosts: Map<string, OnHost>;
  around: Surroundings;
  /** Whether the sandbox has no network, and may therefore be given all that is the user's. */
  isOffline: boolean;
  /** Once it is installed: its own files and variables, if the sandbox may have them. */
  settings?: Settings;
  /** The options that have stand-ins. Once it is installed, also the files and variables that it does not get. */
  withheld: string[];
  /** The user's values, raw. Once it is installed, also its variables and the texts of its files. */
  supplied: string[];
}

export interface OnHost extends Pick<SuitePlugin, "options" | "spelling">, Pick<ConfiguredPlugin, "part"> {
  /** In the order of loading. */
  place: number;
  release: Release;
}

export const SET = "together";

/** A path starts from its `cwd`. Two spellings of one path are one entry. */
export function entriesOf(named: { spec: string; cwd: string }[]): Entry[] {
  const resolved = new Set(
    named.map(({ spec, cwd }) =>
      /^[./]/.test(spec) || existsSync(resolve(cwd, spec)) ? resolve(cwd, spec) : withoutLogin(spec),
    ),
  );
  return withLabels([...resolved].map((spec) => ({ spec })));
}

/** The plugins and custom tools that OpenCode would load in these surroundings, on any of these hosts. */
export function entriesOfSetup(around: Surroundings, hosts: string[], isOffline: boolean): Entry[] {
  if (!statSync(around.directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw usageError(
      `${around.directory}, given to --setup, is not a folder.`,
      "Name the folder in which you start OpenCode.",
    );
  }
  const found = hosts.flatMap((host) =>
    findUserCode(lineOf(host), around).map((plugin, place) => ({ host, place, plugin })),
  );
  if (found.length === 0) {
    throw usageError(
      `OpenCode ${hosts.join(" and ")} would load no plugin in ${around.directory}: no config there, above it or in your global folder names one, and no plugins folder holds one.`,
      "Name the folder in which you start OpenCode, or name the plugins: assay check <plugin…> --together.",
    );
  }
  const byPlugin = groupBy(found, ({ plugin }) => findLocalPath(plugin, around) ?? withoutLogin(plugin.spec));
  return withLabels(
    [...byPlugin].map(([spec, mentions]) => ({ spec, configured: describe(mentions, around, isOffline) })),
  );
}

type Mention = { host: string; place: number; plugin: ConfiguredPlugin };

function describe(mentions: [Mention, ...Mention[]], around: Surroundings, isOffline: boolean): Configured {
  const hosts = new Map<string, OnHost>();
  const withheld = new Set<string>();
  for (const { host, place, plugin } of mentions) {
    // A package that the server loads is checked with its TUI part.
    if (hosts.has(host)) continue;
    const { kind, part, options, substituted } = plugin;
    const given = options && !isOffline ? withholdKeys(options, substituted) : { options, withheld: [] };
    for (const name of given.withheld) withheld.add(name);
    const spelling = kind === "package" || part ? undefined : kind;
    const release = findRelease(lineOf(host), plugin, around);
    hosts.set(host, { place, part, spelling, release, options: given.options as OnHost["options"] });
  }
  const supplied = mentions.flatMap(({ plugin: { options, substituted = [] } }) =>
    options ? [...listValues(options), ...substituted] : [],
  );
  const { from, part } = mentions[0].plugin;
  return { from, part, hosts, around, isOffline, withheld: [...withheld], supplied: [...new Set(supplied)] };
}

/** The texts and numbers in a JSON value. */
export function listValues(value: unknown): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(listValues);
  return typeof value === "string" || typeof value === "number" ? [String(value)] : [];
}

function withLabels(entries: Omit<Entry, "label">[]): Entry[] {
  const short = ({ spec }: Omit<Entry, "label">) => (isAbsolute(spec) ? basename(spec) : spec);
  const sharing = groupBy(entries, short);
  const taken = new Set([SET]);
  return entries.map((entry) => {
    const needsFolder = isAbsolute(entry.spec) && sharing.get(short(entry))?.length !== 1;
    const wanted = needsFolder ? basename(dirname(entry.spec)) + sep + short(entry) : short(entry);
    let label = wanted;
    for (let number = 2; taken.has(label); number++) label = `${wanted} (${number})`;
    taken.add(label);
    return { ...entry, label };
  });
}
