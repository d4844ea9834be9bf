// What is to be done with each plugin on each host, as data.
import { isAbsolute, join } from "node:path";
import { findTuiEntry } from "../../hosts/entry.js";
import { lineOf } from "../../hosts/features.js";
import { whyLeftOut } from "../../hosts/setup/setup.js";
import type { SuitePlugin } from "../../ledger/values.js";
import { type Subject, SubjectError } from "../../provision/index.js";
import type { Omission } from "../check.js";
import type { Installation, Plugin } from "./install.js";

/** The release that this host runs. */
export const releaseOn = (host: string, plugin: Plugin): Installation => plugin.releases?.get(host) ?? plugin;

/** How a host loads the plugin. `subject` is the label, unless this host runs another release than the first. */
export function pluginOn(host: string, plugin: Plugin, options?: Record<string, unknown>): SuitePlugin {
  const { label, name, configured, installed } = plugin;
  const subject = releaseOn(host, plugin).installed?.sha256 === installed?.sha256 ? label : `${label} on ${host}`;
  const onHost = configured?.hosts.get(host) ?? { options: options as SuitePlugin["options"], spelling: undefined };
  return { host, subject, name, options: onHost.options, spelling: onHost.spelling };
}

/** Every release of these plugins, by the `subject` that `pluginOn` gives it. */
export const listSubjects = (plugins: Plugin[], hosts: string[]): [string, Subject][] =>
  plugins.flatMap((plugin) =>
    hosts.flatMap((host): [string, Subject][] => {
      const { installed } = releaseOn(host, plugin);
      return installed ? [[pluginOn(host, plugin).subject, installed]] : [];
    }),
  );

/** Gives nothing for a plugin that is run on this host. `current` is the host that the user has today. */
export function whyNotRun(host: string, plugin: Plugin, all: Plugin[], current: string): Omission | undefined {
  const { configured } = plugin;
  const onHost = configured?.hosts.get(host);
  if (configured && !onHost) {
    const isReplaced = all.some((other) => isSamePackage(other, plugin) && other.configured?.hosts.has(host));
    const isLost = configured.hosts.has(current) && !isReplaced;
    return {
      outcome: isLost ? "failed" : "not-applicable",
      reason: whyLeftOut(host, configured),
      code: isLost ? "skipped" : undefined,
    };
  }
  const { installed, error } = releaseOn(host, plugin);
  if (error) {
    // The hosts never install the packages of a copy. A dependency that this registry lacks says nothing of others.
    const isRefused = error instanceof SubjectError && error.isRefusedByHosts;
    const isCopy = isAbsolute(onHost?.release.source ?? "");
    return { outcome: isRefused && !isCopy ? "failed" : "blocked", reason: error.message };
  }
  if (onHost?.part !== "tui" || !installed) return undefined;
  if (findTuiEntry(join(installed.modules, installed.name), installed.manifest, lineOf(host))) return undefined;
  const reason = `It is listed for the TUI, but its package.json has no exports["./tui"].`;
  // The TUI of 1.x falls back on a folder's index file, which assay cannot tell from a server's entry.
  return { outcome: lineOf(host) === 1 ? "blocked" : "failed", reason };
}

// Two files that merely share a name are two plugins.
const isSamePackage = ({ installed: one }: Plugin, { installed: other }: Plugin): boolean =>
  one !== undefined && one.name === other?.name && (one.file ? one.sha256 === other.sha256 : !other.file);
