import semver from "semver";
import type { Suite } from "../../config/schema.js";
import type { CellContext } from "../../driver/context.js";
import { lineOf } from "../../hosts/features.js";
import type { Cell } from "../../ledger/values.js";
import type { Binary, Subject, Unavailable } from "../../provision/types.js";
import type { Sandboxing } from "../../sandbox/sandbox.js";
import type { Job } from "./job.js";
import { relaySocket } from "./live.js";
import { type CellSpec, type SuitePlan, versionOf } from "./matrix.js";
import type { RunRequest } from "./request.js";
import { isAvailable, type Resources } from "./resources.js";

interface Common {
  request: RunRequest;
  sandboxing: Sandboxing;
  /** Why live suites cannot reach a model, if they cannot. */
  notLive: string | undefined;
  instrumented: CellContext["instrumented"];
}

export const cellOf = ({ host, bd, dialect }: CellSpec): Cell => ({
  host: versionOf(host),
  bd: versionOf(bd),
  dialect,
});

/** One entry for each selected cell of each suite. */
export function createCells(
  plans: SuitePlan[],
  resources: Resources,
  { request, sandboxing, notLive, instrumented }: Common,
): Job["cells"] {
  const { root, config, keep = false, verbose = false, freshHosts = false } = request;
  const watch = request.watch !== undefined;
  return plans.flatMap(({ name, suite, selected: { files, cells } }) =>
    (files.length > 0 ? cells : []).map((spec) => {
      const cell = cellOf(spec);
      const host = resources.hosts.get(spec.host ?? "");
      const bd = resources.bd.get(spec.bd ?? "");
      const recording = request.recordings?.(cell);
      const live = recording ? { recording } : { socket: notLive ? undefined : relaySocket(sandboxing.root) };
      const plugins = pluginsOn(cell.host, suite, resources);
      const context: CellContext = {
        ...{ root, sandboxing, keep, verbose, freshHosts, watch, instrumented },
        trace: watch,
        explain: request.command === "run" && !watch && !keep && !suite.live,
        suite: name,
        cell,
        host: isAvailable(host) ? host : undefined,
        bd: isAvailable(bd) ? bd : undefined,
        node: resources.node,
        subject: plugins?.[0]?.installed ?? resources.subjects.get(suite.subject ?? ""),
        options: suite.options,
        plugins,
        params: suite.params ?? {},
        live: suite.live ? live : undefined,
        blocked: whyUnavailable(bd) ?? (suite.live && !recording ? notLive : undefined),
        hostBlocked: whyUnavailable(host),
        runsHostless: cells.find((other) => other.bd === spec.bd) === spec,
        knownFailures: config.knownFailures.filter((entry) => isIn(cell.host, entry.hosts) && isIn(cell.bd, entry.bd)),
        reused: {},
      };
      return { files, context };
    }),
  );
}

// A replay may run on a host that was not recorded. It gets the plugins of the nearest one that was.
function pluginsOn(host: string | null, { plugins }: Suite, { subjects }: Resources): CellContext["plugins"] {
  const hosts = plugins?.map((plugin) => plugin.host) ?? [];
  const ofLine = hosts.findLast((each) => lineOf(each) === lineOf(host ?? ""));
  const nearest = hosts.find((each) => each === host) ?? ofLine ?? hosts.at(-1);
  return plugins
    ?.filter((plugin) => plugin.host === nearest)
    .map((plugin) => ({ ...plugin, installed: subjects.get(plugin.subject) as Subject }));
}

const whyUnavailable = (binary: Binary | Unavailable | undefined): string | undefined =>
  binary && "unavailable" in binary ? binary.unavailable : undefined;

const isIn = (version: string | null, range: string | undefined): boolean =>
  range === undefined || (version !== null && semver.satisfies(version, range, { includePrerelease: true }));
