import { usageError } from "../../errors.js";
import { some } from "../../gate/words.js";
import { caseKey, groupBy } from "../../ledger/cells.js";
import type { Result } from "../../ledger/records.js";
import { findCase } from "../../report/commands.js";
import { needsAttention } from "../../report/terminal.js";
import { oneLine } from "../../report/text.js";
import { cellOf } from "../runner/contexts.js";
import { type CellSpec, versionOf } from "../runner/matrix.js";

/** A cell to run, and the recorded result that it is compared with. */
export interface Target {
  recorded: Result;
  cell: CellSpec;
}

/** Each is a version, or `version=path`. */
export interface Named {
  host?: string[];
  bd?: string[];
}

/**
 * The cells on which the case failed, or all if none did. A named version that the case ran on narrows them, and any
 * other takes the place of the recorded one.
 */
export function chooseTargets(results: Result[], name: string, named: Named = {}): Target[] {
  const own = resultsOf(results, name);
  const targets = orAny(named.host).flatMap((host) =>
    orAny(named.bd).flatMap((bd) => {
      const near = nearest(nearest(own, "host", host), "bd", bd);
      return preferring(near, needsAttention).map((recorded) => ({
        recorded,
        cell: { host: host ?? recorded.host, bd: bd ?? recorded.bd, dialect: recorded.dialect },
      }));
    }),
  );
  // Where several recorded cells become one, the newest stands for them.
  return [...groupBy(targets, targetKey).values()].map((same) => same.at(-1) as Target);
}

export const targetKey = ({ recorded, cell }: Target): string => caseKey({ ...recorded, ...cellOf(cell) });

function resultsOf(results: Result[], name: string): Result[] {
  const found = findCase(results, name);
  const titles = [...new Set(found.map((result) => `"${oneLine(result.case)}"`))];
  if (titles.length === 1) return found;
  if (titles.length === 0) {
    throw usageError(`The ledger has no case "${oneLine(name)}".`, "`assay show <ledger>` lists its cases.");
  }
  throw usageError(`"${oneLine(name)}" is part of ${titles.length} titles.`, `Name one of: ${some(titles, 8)}.`);
}

function nearest(results: Result[], binary: keyof Named, spec: string | undefined): Result[] {
  if (spec === undefined) return results;
  const using = results.filter((result) => result[binary] !== null);
  if (using.length === 0) throw usageError(`The recorded case uses no ${binary}.`, `Leave out --${binary}.`);
  const same = using.filter((result) => result[binary] === versionOf(spec));
  if (same.length > 0) return same;
  const major = (version: string | null) => version?.split(".")[0];
  return preferring(preferring(using, needsAttention), (result) => major(result[binary]) === major(versionOf(spec)));
}

const preferring = (results: Result[], wanted: (result: Result) => boolean): Result[] =>
  results.some(wanted) ? results.filter(wanted) : results;

const orAny = (specs: string[] = []): (string | undefined)[] => (specs.length > 0 ? specs : [undefined]);
