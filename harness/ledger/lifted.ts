import { groupBy } from "./cells.js";
import type { CaseEvent } from "./events.js";
import { migrateChecks } from "./migrate.js";
import type { Profile, ReleaseChanges } from "./profile.js";
import { type EventRecord, readRecords, readText } from "./read.js";
import type { LedgerRecord, RecordOf, Result } from "./records.js";
import type { Part } from "./values.js";

export type Figure = Omit<Extract<CaseEvent, { kind: "figure" }>, "kind">;

/** What a verdict needs to know of a ledger's events. */
export interface Lifted {
  /** For each subject and host, the sum of its coverage events. `ids` are the results that recorded them. */
  coverage: { subject: string; host: string | null; parts: Part[]; lookedFor?: string[]; ids: string[] }[];
  profiles: (Profile & { subject: string; suite: string; host: string | null })[];
  releases: (ReleaseChanges & { subject: string; host: string | null })[];
  /** By the id of their result. */
  figures: Map<string, Figure[]>;
  warnings: { subject: string; host: string | null; case: string; id: string; text: string }[];
  /** The ids of the results that are labelled "no host", although their events show one. */
  hiddenHosts: Set<string>;
}

const KEPT_KINDS: CaseEvent["kind"][] = ["coverage", "warning", "figure", "profile", "release"];
/** Only a case that holds a host records these. */
const HOST_KINDS: CaseEvent["kind"][] = ["prompt", "request", "host-event", "permission", "call", "cleanup", "shows"];

/** Reads all records but the events, and sums those up, in one pass. */
export function liftEvents(folder: string): { records: LedgerRecord[]; lifted: Lifted } {
  const withHost = new Set<string>();
  const lastAttempts = new Map<string, number>();
  const all = [
    ...readRecords(folder, (id, { kind }, attempt) => {
      if (HOST_KINDS.includes(kind)) withHost.add(id);
      lastAttempts.set(id, attempt);
      return KEPT_KINDS.includes(kind);
    }),
  ];
  const events = groupBy(
    all.filter((one): one is EventRecord => one.type === "event" && one.attempt === lastAttempts.get(one.id)),
    ({ id }) => id,
  );
  const stored = all
    .filter((one) => one.type === "result")
    .map((result) => ({ result, events: (events.get(result.id) ?? []).map(({ event }) => event) }));
  const cases = migrateChecks(stored, (value) => readText(folder, value));
  const results = cases.map(({ result }) => result);
  const subjects = all.filter((one) => one.type === "subject");
  const found = cases.flatMap(({ result, events: own }) =>
    own.map((event) => ({
      event,
      subject: subjectOf(result, subjects) ?? result.suite,
      result,
    })),
  );
  const reports = found.flatMap(({ event, subject, result: { host, id, suite } }) =>
    event.kind === "coverage" ? { subject, suite, host, id, ...event } : [],
  );
  const lifted: Lifted = {
    coverage: [...groupBy(reports, ({ suite, host }) => `${host} ${suite}`).values()].map((same) => ({
      subject: same[0].subject,
      host: same[0].host,
      parts: sumParts(same.flatMap(({ parts }) => parts)),
      lookedFor: same.find(({ lookedFor }) => lookedFor)?.lookedFor,
      ids: [...new Set(same.map(({ id }) => id))],
    })),
    profiles: found.flatMap(({ event, subject, result: { host, suite } }) =>
      event.kind === "profile"
        ? { subject, suite, host, effects: event.effects, covers: event.covers, porting: event.porting }
        : [],
    ),
    releases: found.flatMap(({ event, subject, result: { host } }) =>
      event.kind === "release" ? { subject, host, ...event } : [],
    ),
    figures: new Map(
      cases.map(({ result, events: own }) => [
        result.id,
        own.filter((event) => event.kind === "figure").map(({ kind: _, ...figure }) => figure),
      ]),
    ),
    warnings: found.flatMap(({ event, subject, result: { host, id, case: title } }) =>
      event.kind === "warning" ? { subject, host, case: title, id, text: event.text } : [],
    ),
    hiddenHosts: new Set(results.flatMap(({ id, host }) => (host === null && withHost.has(id) ? id : []))),
  };
  return { records: [...all.filter(({ type }) => type !== "event" && type !== "result"), ...results], lifted };
}

/** The package's or the file's name. A result of a set has none. */
export function subjectOf(
  result: Pick<Result, "suite" | "subject" | "subjects">,
  records: RecordOf<"subject">[],
): string | undefined {
  if (result.subject || result.subjects) return result.subject;
  const record = records.find(({ suites }) => suites.includes(result.suite));
  return record?.file ?? record?.name;
}

function sumParts(parts: Part[]): Part[] {
  return [...groupBy(parts, ({ kind, name }) => `${kind} ${name}`).values()].map((same) => {
    const total = (key: "runs" | "refused") => same.reduce((sum, part) => sum + (part[key] ?? 0), 0);
    const hint = same.find((part) => part.hint)?.hint;
    const worked = same.find((part) => part.worked)?.worked;
    return { ...same[0], worked, runs: total("runs"), refused: total("refused") || undefined, hint };
  });
}
