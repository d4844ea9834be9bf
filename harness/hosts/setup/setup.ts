import { readFileSync } from "node:fs";
import { parse } from "node:path";
import type { Line } from "../features.js";
import * as v1 from "../v1/setup.js";
import * as v2 from "../v2/setup.js";
import type { ConfiguredPlugin, Surroundings } from "./plugin-sources.js";

export type { ConfiguredPlugin, Surroundings };

/**
 * The plugins that the server of this line would try to load, in its order. A config that the host would refuse is a
 * usage error that names the line.
 */
export const findPlugins = (line: Line, around: Surroundings): ConfiguredPlugin[] =>
  (line === 1 ? v1 : v2).findPlugins(around);

/** All the user's code that a host of this line would run: those plugins, the TUI's, and custom tools. */
export function findUserCode(line: Line, around: Surroundings): ConfiguredPlugin[] {
  const files = line === 1 ? v1.findTools(around) : [];
  const paths = files.map(({ spec }) => spec);
  const isHelper = (path: string) => isImported(path, paths) && !readFileSync(path, "utf8").includes("execute");
  return [
    ...findPlugins(line, around),
    ...(line === 1 ? v1 : v2).findTuiPlugins(around).map((plugin) => ({ ...plugin, part: "tui" as const })),
    ...files.filter(({ spec }) => !isHelper(spec)).map((tool) => ({ ...tool, part: "tool" as const })),
  ];
}

export const isImported = (path: string, sources: string[]): boolean =>
  sources.some((source) => source !== path && readFileSync(source, "utf8").includes(`/${parse(path).name}`));

/** Why a host leaves out what another one runs. */
export function whyLeftOut(host: string, { part, from }: Pick<ConfiguredPlugin, "part" | "from">): string {
  if (part === "tool") return `OpenCode ${host} loads no custom tools, and says nothing. Move the tool into a plugin.`;
  const rule = part === "tui" ? " The TUI of 2.x takes only folders and packages, from the global cli.json." : "";
  return `OpenCode ${host} does not read this entry of ${from}, and says nothing about it.${rule}`;
}
