import { existsSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, resolve, sep } from "node:path";
import { usageError } from "../../errors.js";
import { lineOf } from "../../hosts/features.js";
import { type ConfiguredPlugin, findPlugins, type Surroundings } from "../../hosts/setup.js";
import { groupBy } from "../../ledger/cells.js";
import type { SuitePlugin } from "../../ledger/values.js";
import { withholdKeys, withoutLogin } from "./withhold.js";

/** One plugin to check, before it is installed. */
export interface Entry {
  /** Names its suite: an npm spec as it was written, or the end of a path. No other entry has it. */
  label: string;
  /** An npm spec, or an absolute path. */
  spec: string;
  /** For a plugin of a set-up: how each host that reads its entry has it, and where the entry is. */
  configured?: { from: string; hosts: Map<string, OnHost>; withheld: string[] };
}

export interface OnHost extends Pick<SuitePlugin, "options" | "spelling"> {
  /** In the order of loading. */
  place: number;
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

/** The plugins that OpenCode would load in these surroundings, on any of these hosts. */
export function entriesOfSetup(around: Surroundings, hosts: string[]): Entry[] {
  if (!statSync(around.directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw usageError(
      `${around.directory}, given to --setup, is not a folder.`,
      "Name the folder in which you start OpenCode.",
    );
  }
  const found = hosts.flatMap((host) =>
    findPlugins(lineOf(host), around).map((plugin, place) => ({ host, place, plugin })),
  );
  if (found.length === 0) {
    throw usageError(
      `OpenCode ${hosts.join(" and ")} would load no plugin in ${around.directory}: no config there, above it or in your global folder names one, and no plugins folder holds one.`,
      "Name the folder in which you start OpenCode, or name the plugins: assay check <plugin…> --together.",
    );
  }
  const entries = [...groupBy(found, ({ plugin }) => plugin.path ?? withoutLogin(plugin.spec))].map(
    ([spec, mentions]) => {
      const safe = mentions.map(({ host, place, plugin }) => ({ host, place, ...describe(plugin) }));
      const withheld = [...new Set(safe.flatMap((each) => each.withheld))];
      const onHosts = new Map(safe.map(({ host, withheld: _, ...onHost }) => [host, onHost]));
      return { spec, configured: { from: mentions[0].plugin.from, hosts: onHosts, withheld } };
    },
  );
  return withLabels(entries);
}

function describe({ kind, options }: ConfiguredPlugin) {
  const safe = options && withholdKeys(options);
  return {
    spelling: kind === "package" ? undefined : kind,
    options: safe?.options as OnHost["options"],
    withheld: safe?.withheld ?? [],
  };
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
