import { escapePath } from "tinyglobby";
import { parseConfig } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import { groupBy } from "../../ledger/cells.js";
import type { Summary } from "../../ledger/summary.js";
import { packageRoot } from "../../package.js";
import type { Selection } from "../runner/matrix.js";
import type { Target } from "./targets.js";

/** The recorded config, cut down to these cells. A suite in `withSubject` has its own name as its subject's spec. */
export function configFor({ run }: Summary, targets: Target[], root: string, withSubject: Set<string>): Config {
  const suites = [...groupBy(targets, ({ recorded }) => recorded.suite)].map(([name, own]) => {
    const { optional, live, options, params, plugins } = run.suites.find((suite) => suite.name === name) ?? {};
    const each = (pick: (target: Target) => string | null) => [...new Set(own.flatMap((target) => pick(target) ?? []))];
    const suite = {
      files: each(({ recorded }) => escapePath(recorded.file)),
      subject: withSubject.has(name) ? name : undefined,
      hosts: each(({ cell }) => cell.host),
      bd: each(({ cell }) => cell.bd),
      dialects: each(({ cell }) => cell.dialect),
      ...withPaths({ optional, live, options, params, plugins }, root),
    };
    return [name, suite];
  });
  const requirements = Object.fromEntries(run.requirements.map(({ id, ...requirement }) => [id, requirement]));
  const { optional, knownFailures, policy } = run;
  const config = { suites: Object.fromEntries(suites), requirements, optional, knownFailures, policy };
  return parseConfig(config, "The recorded config");
}

export const selectionFor = (targets: Target[]): Selection => ({
  name: targets[0]?.recorded.case,
  exact: true,
  keepsCell: (suite, { host, bd, dialect }) =>
    targets.some(
      ({ recorded, cell }) =>
        recorded.suite === suite && cell.bd === bd && (!cell.host || (cell.host === host && cell.dialect === dialect)),
    ),
});

// The ledger has placeholders where the settings named the project's folder, or assay's.
function withPaths(settings: object, root: string): object {
  return JSON.parse(JSON.stringify(settings), (_, value) =>
    typeof value === "string"
      ? value.replace(/<(root|assay)>(?=\/|$)/g, (name) => (name === "<root>" ? root : packageRoot))
      : value,
  );
}
