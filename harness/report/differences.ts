import type { Evidence } from "../gate/evidence.js";
import { isFault } from "../gate/outcomes.js";
import { caseKey, cellName, groupBy } from "../ledger/cells.js";
import { type EventRecord, readCases } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import type { Outcome } from "../ledger/values.js";
import { type ChangedInput, compareInputs } from "./inputs.js";
import { type CaseEvents, differenceTitle, findDifferences, recordsTraffic } from "./observations.js";

export interface Differences {
  inputs: ChangedInput[];
  outcomes: {
    /** In a ledger of many plugins. */
    subject?: string;
    file: string;
    case: string;
    cell: string;
    before: Outcome | null;
    after: Outcome | null;
    reason: string | null;
  }[];
  /** Each distinct change in what the model was sent, and the cases that it shows in. */
  requests: { request: string; patch: string[]; cases: { case: string; cell: string }[] }[];
}

export interface Pair {
  before?: Result;
  after?: Result;
}

type ComparedRun = Pick<Evidence, "ledger" | "summary">;

export function compareLedgers(before: ComparedRun, after: ComparedRun): Differences {
  const pairs = pairResults(before.summary.results, after.summary.results);
  return {
    inputs: compareInputs(before.summary, after.summary),
    outcomes: compareOutcomes(pairs),
    requests: compareRequests(before, after, pairs),
  };
}

/** Pairs a case with itself on the same cell or, failing that, on the one other host or bd that is left over. */
export function pairResults(before: Result[], after: Result[]): Pair[] {
  const keys = [
    caseKey,
    (one: Result) => caseKey({ ...one, host: one.host?.split(".")[0] ?? null }),
    (one: Result) => caseKey({ ...one, host: one.host && "any" }),
    (one: Result) => caseKey({ ...one, host: one.host && "any", bd: null }),
  ];
  const partners = new Map<Result, Result>();
  const free = new Set(after);
  for (const key of keys) {
    const others = groupBy(free, key);
    for (const [name, ours] of groupBy(
      before.filter((one) => !partners.has(one)),
      key,
    )) {
      const theirs = others.get(name);
      if (!theirs || (key !== caseKey && ours.length + theirs.length > 2)) continue;
      for (const [index, other] of theirs.slice(0, ours.length).entries()) {
        partners.set(ours[index] as Result, other);
        free.delete(other);
      }
    }
  }
  const pairs: Pair[] = [
    ...before.map((one) => ({ before: one, after: partners.get(one) })),
    ...[...free].map((one) => ({ after: one })),
  ];
  return pairs.sort((a, b) => caseKey(either(a)).localeCompare(caseKey(either(b))));
}

export function compareOutcomes(pairs: Pair[]): Differences["outcomes"] {
  const changed = pairs.filter(({ before, after }) => before?.outcome !== after?.outcome);
  // Where one of many plugins stops or starts loading, the checks that this blocks say nothing more.
  const placeOf = (pair: Pair) => `${either(pair).suite} ${either(pair).host}`;
  const reloaded = new Set(
    changed.filter((pair) => either(pair).case === "loads" && either(pair).subject).map(placeOf),
  );
  const follows = (pair: Pair) =>
    reloaded.has(placeOf(pair)) &&
    either(pair).case !== "loads" &&
    [pair.before, pair.after].every((one) => !one || !isFault(one.outcome));
  return changed
    .filter((pair) => !follows(pair))
    .map((pair) => ({
      subject: either(pair).subject ?? either(pair).subjects?.join(" + "),
      file: either(pair).file,
      case: either(pair).case,
      cell: cellsOf(pair),
      before: pair.before?.outcome ?? null,
      after: pair.after?.outcome ?? null,
      reason: pair.after?.reason ?? null,
    }));
}

export function compareRequests(before: ComparedRun, after: ComparedRun, pairs: Pair[]): Differences["requests"] {
  const kinds = recordsTraffic(before.ledger) && recordsTraffic(after.ledger) ? ["request", "traffic"] : ["request"];
  const [left, right] = [readRequests(before, kinds), readRequests(after, kinds)];
  const ran = (result: Result | undefined): result is Result =>
    !!result && !["blocked", "not-applicable"].includes(result.outcome);
  const changes = pairs.flatMap((pair) => {
    if (!ran(pair.before) || !ran(pair.after)) return [];
    // A request repeats the one before it, and with it every change that has been shown already.
    const shown = new Set<string>();
    return findDifferences(left(pair.before), right(pair.after)).flatMap((difference) => {
      const request = differenceTitle(difference);
      const hunks = difference.patch
        .join("\n")
        .split("\n…\n")
        .map((hunk) => ({ hunk, key: hunk.match(/^[+-].*/gm)?.join("\n") ?? request }));
      const fresh = hunks.filter(({ key }) => !shown.has(key) && shown.add(key));
      return fresh.map(({ hunk, key }) => ({ key, request, patch: hunk ? hunk.split("\n") : [], pair }));
    });
  });
  return [...groupBy(changes, ({ key }) => key).values()].map((same) => ({
    request: same[0].request,
    patch: same[0].patch,
    cases: same.map(({ pair }) => ({ case: either(pair).case, cell: cellsOf(pair) })),
  }));
}

const either = ({ before, after }: Pair) => (before ?? after) as Result;

const cellsOf = ({ before, after }: Pair) =>
  [...new Set([before, after].flatMap((one) => (one ? cellName(one) : [])))].join(" → ");

function readRequests({ ledger }: ComparedRun, kinds: string[]): (result: Result) => CaseEvents {
  const requests = new Map<string, EventRecord[]>();
  for (const [{ id }, events] of readCases(ledger)) {
    requests.set(
      id,
      events.filter(({ event }) => kinds.includes(event.kind)),
    );
  }
  return ({ id, host }) => ({ ledger, host, events: requests.get(id) ?? [] });
}
