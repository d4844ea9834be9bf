import { compareLoose, valid } from "semver";
import type { Evidence } from "../gate/evidence.js";
import { checkShards, missingCases } from "../gate/matrix.js";
import { checkEnding, holds, isFault } from "../gate/outcomes.js";
import { caseName, some } from "../gate/words.js";
import { groupBy } from "../ledger/cells.js";
import { readEvents } from "../ledger/read.js";
import type { Summary } from "../ledger/summary.js";
import { compareOutcomes, compareRequests, type Differences, type Pair, pairResults } from "./differences.js";

export type HostPair = [before: string, after: string];

export interface HostDifferences extends Differences {
  hosts: HostPair[];
  /** What kept the hosts from being compared in full. */
  gaps: string[];
}

/** For each major version of which a ledger has two hosts or more: the second newest, and the newest. */
export function newestHosts({ results }: Summary): HostPair[] {
  const hosts = [...new Set(results.flatMap(({ host }) => (host && valid(host) ? host : [])))].sort(compareLoose);
  return [...groupBy(hosts, (host) => host.split(".")[0]).values()].flatMap((line) =>
    line.length > 1 ? [line.slice(-2) as HostPair] : [],
  );
}

/** Compares hosts with each other inside one ledger. */
export function compareHosts(evidence: Evidence, hosts: HostPair[]): HostDifferences {
  const { summary } = evidence;
  const on = (host: string) => summary.results.filter((result) => result.host === host);
  const all = hosts.flatMap(([before, after]) => pairResults(on(before), on(after)));
  const pairs = all.filter(({ before, after }) => before && after);
  const lost = [
    ...missingCases(summary),
    ...all.flatMap(({ before, after }) => (before && after ? [] : (before ?? after ?? []))),
  ];
  const judged = (host: string) => on(host).some(({ outcome }) => holds(outcome) || isFault(outcome));
  const idle = [...new Set(summary.results.flatMap(({ host }) => host ?? []))].filter((host) => !judged(host));
  const alone = summary.binaries.filter(({ name, pinned }) => name === "opencode" && !pinned && hosts.length === 0);
  return {
    hosts,
    inputs: [],
    outcomes: compareOutcomes(withoutSameFailures(evidence, pairs)),
    requests: compareRequests(evidence, evidence, pairs),
    gaps: [
      ...(checkEnding(summary).gaps ?? []),
      ...(checkShards(summary).gaps ?? []),
      ...(summary.results.some(({ host }) => host) ? [] : ["No case ran on a host."]),
      ...alone.map(({ version }) => `opencode ${version} is not pinned, and no other host of its line ran beside it.`),
      ...idle.map((host) => `Nothing passed or failed on opencode ${host}.`),
      ...(lost.length > 0 && !summary.run.selection.name
        ? [`Not run on both hosts: ${some(lost.map(caseName))}.`]
        : []),
    ],
  };
}

/** A known failure may list only the older host. That the same assertion fails on the newer one is no change. */
function withoutSameFailures({ ledger }: Evidence, pairs: Pair[]): Pair[] {
  const ids = pairs.flatMap(({ before, after }) =>
    before?.outcome === "known-failure" && after?.outcome === "failed" && !after.failure?.guard ? after.id : [],
  );
  const events = readEvents(ledger, ids);
  return pairs.filter(({ before, after }) => {
    const failed = (events.get(after?.id ?? "") ?? []).flatMap(({ event }) =>
      event.kind === "assertion" && !event.held ? [event.name] : [],
    );
    const isKnown = (name: string | undefined) => before?.knownFailures?.some(({ assertion }) => assertion === name);
    return failed.length === 0 || !failed.every(isKnown);
  });
}
