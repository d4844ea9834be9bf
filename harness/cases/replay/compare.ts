import { caseKey, cellName } from "../../ledger/cells.js";
import { type Ledger, readEvents } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import type { Outcome } from "../../ledger/values.js";
import { hideVersions, normalize } from "../../record/normalize.js";
import {
  type CaseEvents,
  comparedEvents,
  type Difference,
  findDifferences,
  recordsTraffic,
} from "../../report/observations.js";
import { patchLines } from "../../report/patch.js";

/** One case in two runs. */
export interface ComparedCase {
  file: string;
  case: string;
  before: { cell: string; outcome: Outcome; reason: string | null };
  /** Null where the second run has no result for it. */
  after: ComparedCase["before"] | null;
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

export function compareResults(before: StoredResult, after: StoredResult | undefined): ComparedCase {
  const recorded = readCase(before);
  const all = after ? findDifferences(recorded, readCase(after)) : [];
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
    observations: comparedEvents(recorded.events).length,
    partings: [...found, ...reasons],
  };
}

export const resultAt = (results: Result[], key: string): Result | undefined =>
  results.find((result) => caseKey(result) === key);

const readCase = ({ ledger, result: { id, host } }: StoredResult): CaseEvents => ({
  ledger,
  host,
  events: readEvents(ledger, [id]).get(id) ?? [],
});

const describe = (result: Result) => ({ cell: cellName(result), outcome: result.outcome, reason: result.reason });

function compareReasons(...results: [Result, Result]): Difference[] {
  const versions = results.map(({ host }) => host ?? "");
  const [before = "", after = ""] = results.map(({ reason }) => normalize(hideVersions(reason ?? "", versions)));
  const title = "the reason given";
  return before === after ? [] : [{ kind: "assertion", before: title, after: title, patch: patchLines(before, after) }];
}
