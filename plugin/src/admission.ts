import type { Log } from "./log.js";
import type { Options } from "./options.js";
import { isOlder } from "./versions.js";

const ranges = [
  { from: "1.18", below: "1.20" },
  { from: "2.1.1", below: "2.3" },
];

export function isQualified(version: string | undefined): boolean {
  const release = /^(\d+\.\d+\.\d+)(?:\+[\w.-]+)?$/.exec(version ?? "")?.[1];
  return release !== undefined && ranges.some(({ from, below }) => !isOlder(release, from) && isOlder(release, below));
}

/** Decides whether to activate on this host, and says so where the host is not a qualified one. */
export function admitHost(version: string | undefined, options: Options, log: Log): boolean {
  if (isQualified(version)) return true;
  const qualified = ranges.map(({ from, below }) => `>=${from} <${below}`).join(" and ");
  const fact = `OpenCode ${version ?? "of unknown version"} is outside the qualified ranges, ${qualified}.`;
  if (options.allowUnqualifiedHost) log.once("unqualified-host", `${fact} allowUnqualifiedHost activates the plugin.`);
  else log.once("unsupported-host", `${fact} The plugin is off; set the option allowUnqualifiedHost to try it.`);
  return options.allowUnqualifiedHost;
}
