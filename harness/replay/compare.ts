import { caseKey, cellName } from "../ledger/cells.js";
import { type Ledger, readEvents } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import type { Outcome } from "../ledger/values.js";
import { normalize } from "../record/normalize.js";
import { type Difference, findDifferences, observationsOf, recordsTraffic } from "../report/observations.js";
import { patchLines } from "../report/patch.js";

/** One case in two runs. */
export interface Comparison {
  file: string;
  case: string;
  before: { cell: string; outcome: Outcome; reason: string | null };
  /** Null where the second run has no result for it. */
  after: Comparison["before"] | null;
  /** Whether the outcome, its reason and every observation are the same. */
  same: boolean;
  observations: number;
  /** Earliest first. */
  partings: Difference[];
}

export interface StoredResult {
  ledger: Ledger;
  result: Result;
}

export function compareResults(before: StoredResult, after: StoredResult | undefined): Comparison {
  const seen = observe(before);
  const all = after ? findDifferences(seen, observe(after)) : [];
  const found = all.filter(({ kind }) => kind !== "traffic" || recordsTraffic(before.ledger));
  const same = before.result.outcome === after?.result.outcome && found.length === 0;
  // Two failures can follow the same observations and differ in the values that they compared.
  const reasons = same && after ? compareReasons(before.result, after.result) : [];
  return {
    file: before.result.file,
    case: before.result.case,
    before: describe(before.result),
    after: after ? describe(after.result) : null,
    same: same && reasons.length === 0,
    observations: seen.length,
    partings: [...found, ...reasons],
  };
}

export const resultAt = (results: Result[], key: string): Result | undefined =>
  results.find((result) => caseKey(result) === key);

const observe = ({ ledger, result: { id } }: StoredResult) =>
  observationsOf(ledger, readEvents(ledger, [id]).get(id) ?? []);

const describe = (result: Result) => ({ cell: cellName(result), outcome: result.outcome, reason: result.reason });

function compareReasons(...results: [Result, Result]): Difference[] {
  const [before = "", after = ""] = results.map(({ reason }) => normalize(reason ?? ""));
  const title = "the reason given";
  return before === after ? [] : [{ kind: "assertion", before: title, after: title, patch: patchLines(before, after) }];
}
