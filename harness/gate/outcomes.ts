import { type CaseOnCell, caseKey, cellName, groupBy } from "../ledger/cells.js";
import { subjectOf } from "../ledger/lifted.js";
import type { RecordOf, Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import type { KnownFailure, Outcome, Policy } from "../ledger/values.js";
import { sortByHarm } from "./harm.js";
import { WEAK_ISOLATION } from "./isolation.js";
import { caseName, count, some } from "./words.js";

/** What a verdict rests on, as sentences. A fault is the subject's; a gap is something that could not be judged. */
export interface Findings {
  faults?: string[];
  gaps?: string[];
  /** Gaps that are only a demand of the policy. */
  unmet?: UnmetDemand[];
  /** What an optional mark excused. */
  unproven?: string[];
  /** Anything else that a reader should know, such as a review. */
  notes?: string[];
  /** Notes that a weakness sums up. Only JSON lists them. */
  details?: string[];
}

export interface UnmetDemand {
  demand: keyof Policy;
  /** Such as "bd 1.3.1". */
  name: string;
  shortfall: string;
}

/** A known failure that applied, with the results that it applied to. */
export interface Limitation extends KnownFailure {
  /** The plugin that its case tests, or `THE_HOST` where the ledger has a plugin and the case ran without. */
  of?: string;
  cells: string[];
  ids: string[];
}

export const THE_HOST = "OpenCode itself";

export const isFault = (outcome: Outcome): boolean => ["failed", "flaky", "unexpected-pass"].includes(outcome);
export const holds = (outcome: Outcome): boolean => outcome === "passed" || outcome === "known-failure";
export const wasJudged = ({ outcome }: Result): boolean => holds(outcome) || isFault(outcome);

/** Judges the results that are there, and how the run ended. */
export function checkOutcomes(summary: Summary, today: string): Findings {
  const { run, results } = summary;
  const blocked = groupBy(
    results.filter(({ outcome }) => outcome === "blocked"),
    (result) => optionalMark(run, result),
  );
  const unbacked = results.filter(
    ({ outcome, knownFailures }) => outcome === "known-failure" && !knownFailures?.length,
  );
  const simulated = results.filter((result) => holds(result.outcome) && result.simulated?.length);
  const reused = results.filter((result) => result.reusedFrom);
  return {
    faults: [
      ...sortByHarm(results.filter(({ outcome }) => isFault(outcome))).map(faultOf),
      ...unbacked.map((result) => `${caseName(result)} is a known failure that nobody accepted.`),
      ...limitationsOf(summary)
        .filter(({ expires }) => expires !== undefined && !(/^\d{4}-\d\d-\d\d$/.test(expires) && today <= expires))
        .map((known) => `The known failure of "${known.case}" (${known.assertion}) expired on ${known.expires}.`),
    ],
    gaps: [
      ...undecidedResults(summary).map(({ gap }) => gap),
      // Shards may overlap, as when each was given one host and a case needs none. All their results then count.
      ...[...groupBy(results, (result) => `${result.shard} ${caseKey(result)}`).values()]
        .filter((group) => group.length > 1)
        .map((group) => `${caseName(group[0])} has ${group.length} results, where one is expected.`),
      ...(results.some(wasJudged)
        ? []
        : ["Nothing passed or failed: no case ran, or each was blocked or not applicable."]),
    ],
    unproven: [...blocked].flatMap(([mark, group]) =>
      mark ? [`${mark}: ${count(group.length, "result")} blocked.`] : [],
    ),
    details: [
      ...[...groupBy(simulated, (result) => result.case)].map(
        ([title, group]) => `Simulated: "${title}" (${some(group.flatMap((result) => result.simulated ?? []))}).`,
      ),
      ...(reused.length > 0 ? [`Reused: ${count(reused.length, "result")} earned earlier on the same inputs.`] : []),
    ],
  };
}

export const faultOf = (result: Result): string => `${caseName(result)}: ${result.outcome}.`;

/** The results that are an error, or blocked with no optional mark, grouped by their cause. */
export function undecidedResults({ run, results }: Summary): { gap: string; results: [Result, ...Result[]] }[] {
  const undecided = results.filter(
    (result) => result.outcome === "error" || (result.outcome === "blocked" && !optionalMark(run, result)),
  );
  return [...groupBy(undecided, ({ outcome, reason }) => `${outcome}: ${reason ?? "no reason given"}`)].map(
    ([why, same]) => ({ gap: `${some(same.map(caseName), 2)}: ${why}`, results: same }),
  );
}

export const NO_SEAL = "The ledger has no seal: the run was killed, is still going, or its end was cut off.";

export function checkEnding({ run, sealed, problems, cleanup }: Summary): Findings {
  const { survivors = [], stragglers = [] } = cleanup ?? {};
  return {
    gaps: [
      ...(sealed ? [] : [NO_SEAL]),
      ...problems.map(
        ({ cause, message }) =>
          `The run ${cause === "interrupted" ? "was interrupted" : "had an error outside any case"}: ${message}`,
      ),
      ...(cleanup || !sealed ? [] : ["The ledger does not record that the run's processes ended."]),
      ...(survivors.length > 0 ? [`Processes outlived the run: ${some(survivors)}.`] : []),
    ],
    notes: stragglers.length > 0 ? [`These processes had to be killed after the run: ${some(stragglers)}.`] : [],
    details: [WEAK_ISOLATION[run.isolation] ?? []].flat().map(({ title, ran }) => `${title}: ${ran}.`),
  };
}

/** Names the mark in the config that lets this case be blocked, if there is one. */
export function optionalMark(run: RecordOf<"run">, one: CaseOnCell & { proves: string[] }): string | undefined {
  if (run.suites.some(({ name, optional }) => optional && name === one.suite)) return `The suite "${one.suite}"`;
  if (one.bd && run.optional.bd.includes(one.bd)) return `bd ${one.bd}`;
  if (one.host && run.optional.hosts.includes(one.host)) return `opencode ${one.host}`;
  const isOptional = (id: string) =>
    run.requirements.some((requirement) => requirement.id === id && requirement.optional);
  return one.proves.length > 0 && one.proves.every(isOptional) ? `Requirement ${one.proves.join(", ")}` : undefined;
}

export function limitationsOf({ results, subjects }: Summary): Limitation[] {
  const whose = (result: Result) =>
    subjectOf(result, subjects) ??
    result.subjects?.join(" + ") ??
    (result.host && subjects.length > 0 ? THE_HOST : undefined);
  const applied = results
    .filter(({ outcome }) => outcome === "known-failure")
    .flatMap((result) =>
      (result.knownFailures ?? []).map((known) => ({ known: { ...known, of: whose(result) }, result })),
    );
  return [...groupBy(applied, ({ known }) => JSON.stringify(known)).values()].map((group) => ({
    ...group[0].known,
    cells: [...new Set(group.map(({ result }) => cellName(result)))].sort(),
    ids: group.map(({ result }) => result.id),
  }));
}
