import { type CaseOnCell, caseKey, cellName, groupBy } from "../ledger/cells.js";
import type { RecordOf } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import { type Findings, holds } from "./outcomes.js";
import { caseName, count, some } from "./words.js";

export interface PlannedCase extends CaseOnCell {
  proves: string[];
}

/** The planned cases that have no result, each once. */
export function missingCases(summary: Summary): PlannedCase[] {
  const ran = new Set(summary.results.map(caseKey));
  return [...plannedCases(summary)].flatMap(([key, [one]]) => (ran.has(key) ? [] : [one]));
}

/** Whether the config's matrix has this file and cell. A case with no host belongs to every cell of its bd. */
export function isDeclared({ suites }: RecordOf<"run">, one: CaseOnCell): boolean {
  const suite = suites.find(({ name, files }) => name === one.suite && files.includes(one.file));
  return (
    suite?.cells.some((cell) => (one.host === null ? cell.bd === one.bd : cellName(cell) === cellName(one))) ?? false
  );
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

/** Every declared file must have been loaded on every declared cell, and every result be accounted for. */
export function checkMatrix(summary: Summary): Findings {
  const { run, plans, results, binaries } = summary;
  const loaded = new Set(plans.map((plan) => caseKey({ ...plan, case: "" })));
  const unloaded = run.suites
    .flatMap(({ name, files, cells }) =>
      cells.flatMap((cell) => files.map((file) => ({ suite: name, file, case: "", ...cell }))),
    )
    .filter((one) => !loaded.has(caseKey(one)));
  const cellsOfFile = [...groupBy(unloaded, ({ file }) => file)].map(([file, all]) => ({
    file,
    cells: some(all.map(cellName)),
  }));
  const planned = plannedCases(summary);
  const unplanned = results.filter((result) => !planned.has(caseKey(result)));
  const undeclared = results.filter((result) => !isDeclared(run, result));
  const recorded = new Set(binaries.map(({ name, version }) => `${name} ${version}`));
  const unrecorded = results
    .filter(({ outcome }) => holds(outcome))
    .flatMap(({ host, bd }) => [host && `opencode ${host}`, bd && `bd ${bd}`].flatMap((name) => name || []))
    .filter((name) => !recorded.has(name));
  return {
    gaps: [
      ...(run.replayOf || run.command === "replay" ? ["A replay covers one case: gate the run that it replays."] : []),
      ...run.suites
        .filter(({ files, cells }) => files.length === 0 || cells.length === 0)
        .map(
          ({ name, files }) =>
            `The suite "${name}" has no ${files.length === 0 ? "case file" : "host or bd to run on"}.`,
        ),
      ...[...groupBy(cellsOfFile, ({ cells }) => cells)].map(
        ([cells, files]) => `${some(files.map(({ file }) => file))} did not run on ${cells}.`,
      ),
      ...(unplanned.length > 0 ? [`No case file declares ${some(unplanned.map(caseName))}, which has a result.`] : []),
      ...(unrecorded.length > 0 ? [`The ledger has no digest of ${some(unrecorded)}.`] : []),
    ],
    details:
      undeclared.length > 0
        ? [`Outside the declared matrix, where a pass proves nothing: ${some(undeclared.map(cellName))}.`]
        : [],
  };
}

/** A result labelled "no host" stands for every host, which is false if its case used one. */
export function checkHostless({ results, hiddenHosts }: Summary): Findings {
  const files = groupBy(
    results.filter(({ id }) => hiddenHosts.has(id)),
    ({ file }) => file,
  );
  return {
    gaps: [...files].map(
      ([file, own]) =>
        `${some(own.map(caseName))} in ${file} used one host, but was planned as needing none, so it did not run on each. Repeat the run with this version of assay.`,
    ),
  };
}

/** A run that was split in n needs all n parts. */
export function checkShards({ run, shards }: Summary): Findings {
  const parts = [run.selection.shard, ...shards.map(({ part }) => part)].flatMap(
    (part) => part?.match(/^\d+\/\d{1,4}$/) ?? [],
  );
  const totals = new Set(parts.map((part) => Number(part.split("/")[1])));
  const missing = [...totals]
    .flatMap((total) => Array.from({ length: total }, (_, index) => `${index + 1}/${total}`))
    .filter((part) => !parts.includes(part));
  return { gaps: missing.length > 0 ? [`Missing shard${missing.length > 1 ? "s" : ""}: ${some(missing, 8)}.`] : [] };
}

function plannedCases({ plans }: Summary): Map<string, [PlannedCase, ...PlannedCase[]]> {
  const planned = plans.flatMap(({ suite, file, host, bd, dialect, cases }) =>
    cases.map(({ needsHost, ...one }) => ({ suite, file, ...one, host: needsHost ? host : null, bd, dialect })),
  );
  return groupBy(planned, caseKey);
}
