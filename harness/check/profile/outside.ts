// What a plugin does beyond the session: the files that it writes, the programs that it starts, the services that it calls.
import { basename } from "node:path";
import type { PluginEffect } from "../../ledger/profile.js";
import { SCRATCH_PREFIX } from "../../record/actions.js";
import type { Sides } from "../../record/check.js";
import { deedsOf } from "../../record/crashes.js";
import { steady } from "../../record/effects.js";
import type { Recording } from "../../record/recording.js";
import { INPUT_FOLDER } from "../../record/user.js";
import { beyond } from "../../record/words.js";
import { hostsOf, writtenUnderHome } from "../figures.js";
import { EVERY_SCENARIO } from "./places.js";

export function findOutside({ plugin, baseline }: Sides): PluginEffect[] {
  const effects = (kind: PluginEffect["kind"], names: string[]) =>
    names.sort().map((name): PluginEffect => ({ kind, name, value: "", seenIn: EVERY_SCENARIO }));
  const started = plugin.main.trace.calls.flatMap((call) => deedsOf(call, "started"));
  const services = beyond(hostsOf(plugin.main), hostsOf(baseline.main));
  return [
    // A server on this machine may have another port each time.
    ...effects(
      "service",
      services.map((host) => host.replace(/^(127\.0\.0\.1|localhost):\d+$/, "localhost")),
    ),
    ...effects("file", [
      ...beyond(listFiles(plugin), listFiles(baseline)),
      ...writtenUnderHome({ plugin, baseline }).map(steady),
    ]),
    ...effects("program", started.map((line) => basename(line.trim().split(" ")[0] ?? "")).filter(Boolean)),
  ];
}

/** Those in the project. */
function listFiles({ main, seen }: Recording): string[] {
  const written = main.trace.calls.flatMap((call) => deedsOf(call, "wrote"));
  const paths = [
    ...(seen.changes ?? []).map(({ path }) => `./${path}`),
    ...[...new Set(written)].map((path) => path.replace(`${main.directory}/`, "./")),
  ].filter((path) => path.startsWith("./") && !path.includes(INPUT_FOLDER) && !path.includes(SCRATCH_PREFIX));
  // The folder that a file is in says nothing more.
  return paths.filter((path) => !paths.some((other) => other.startsWith(`${path}/`))).map((path) => steady(path));
}
