import { SAME_ON_BOTH_LINES } from "../../check/profile/lines.js";
import { NO_BREAKING_CHANGE } from "../../check/profile/releases.js";
import { usageError } from "../../errors.js";
import { type Evidence, withEvidence } from "../../gate/evidence.js";
import { count } from "../../gate/words.js";
import { lineOf } from "../../hosts/features.js";
import { differenceBlock } from "../../report/changes.js";
import { paint } from "../../report/terminal.js";
import { oneLine } from "../../report/text.js";
import type { RunRequest } from "../runner/request.js";
import { type ComparedCase, compareResults, resultAt } from "./compare.js";
import { type RestoreOptions, runnerFor, withRestored } from "./restore.js";
import { type Target, targetKey } from "./targets.js";

export type ReplayOptions = RestoreOptions & Pick<RunRequest, "keep" | "verbose" | "onResult">;

export interface Replay {
  /** Of the new ledger. */
  folder: string;
  /** Where the inputs or the isolation were not as recorded, or as they should be. */
  notes: string[];
  comparisons: ComparedCase[];
}

/** Runs recorded cells again, from the ledger alone, and compares each new result with the recorded one. */
export async function replay(old: Evidence, targets: Target[], options: ReplayOptions): Promise<Replay> {
  const { subject, progress, ...running } = options;
  const notes: string[] = [];
  const note = (message: string) => {
    notes.push(message);
    progress.note(message);
  };
  const folder = await withRestored(
    old,
    withOtherLine(old, targets),
    { subject, progress: { ...progress, note } },
    (request) => runnerFor(old.summary)({ ...request, ...running, progress }),
  );
  const comparisons = await withEvidence(folder, ({ ledger, summary }) =>
    targets.map((target) => {
      const result = resultAt(summary.results, targetKey(target));
      return compareResults({ ledger: old.ledger, result: target.recorded }, result && { ledger, result });
    }),
  );
  return { folder, notes, comparisons };
}

/** A comparison needs both its sides. */
function withOtherLine({ summary }: Evidence, targets: Target[]): Target[] {
  return targets.flatMap((target) => {
    const { recorded, cell } = target;
    if (recorded.check && recorded.case === NO_BREAKING_CHANGE.name)
      throw usageError("The ledger does not hold the other release.", "Run `assay check --against` again.");
    if (recorded.case !== SAME_ON_BOTH_LINES.name) return target;
    const others = summary.profiles.filter(({ suite, host }) => suite === recorded.suite && lineOf(host ?? "") === 1);
    return [target, ...others.map(({ host }) => ({ recorded: { ...recorded, host }, cell: { ...cell, host } }))];
  });
}

/** For each cell, whether the outcome and the observations are the same, or their first difference. */
export const comparisonsBlock = (comparisons: ComparedCase[]): string =>
  [paint.bold("Compared with the recorded run"), ...comparisons.flatMap(comparisonLines)].join("\n");

function comparisonLines({ before, after, observations, partings: [first, ...others] }: ComparedCase): string[] {
  const cells = oneLine([...new Set([before.cell, after?.cell ?? before.cell])].join(" → "));
  if (!after) return [`  ${cells}: ${before.outcome} then, and the case did not run this time.`];
  const outcome =
    before.outcome === after.outcome ? `${after.outcome} again` : `${before.outcome} then, ${after.outcome} now`;
  if (!first) return [`  ${cells}: ${outcome}, with the same ${count(observations, "observation")}.`];
  const rest = others.length > 0 ? [`  … and ${count(others.length, "more difference")}, which --json lists`] : [];
  return [`  ${cells}: ${outcome}. First difference from the recorded run:`, differenceBlock(first), ...rest];
}
