import { type CaseOnCell, caseKey, cellName, groupBy } from "../ledger/cells.js";
import type { Summary } from "../ledger/summary.js";
import type { Findings } from "./outcomes.js";
import { count, some } from "./words.js";

export interface PlannedCase extends CaseOnCell {
  proves: string[];
}

/** The planned cases that have no result, each once. */
export function missingCases({ plans, results }: Summary): PlannedCase[] {
  const ran = new Set(results.map(caseKey));
  const planned = plans.flatMap(({ suite, file, host, bd, dialect, cases }) =>
    cases.map((one) => ({
      suite,
      file,
      case: one.case,
      proves: one.proves,
      host: one.needsHost ? host : null,
      bd,
      dialect,
    })),
  );
  return [...groupBy(planned, caseKey)].flatMap(([key, [one]]) => (ran.has(key) ? [] : [one]));
}

/** Every case that a loaded file declares must have a result. */
export function checkPlans(summary: Summary): Findings {
  const empty = summary.plans.filter(({ cases }) => cases.length === 0);
  return {
    gaps: [
      ...[...groupBy(empty, ({ file }) => file)].map(
        ([file, plans]) => `${file} declares no case on ${some(plans.map(cellName))}.`,
      ),
      ...[...groupBy(missingCases(summary), ({ file }) => file)].map(([file, cases]) => {
        const titles = some(
          cases.map((one) => `"${one.case}"`),
          2,
        );
        return `${file} lacks ${count(cases.length, "result")}: ${titles}, on ${some(cases.map(cellName))}.`;
      }),
    ],
  };
}
