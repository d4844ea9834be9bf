import { groupBy } from "../ledger/cells.js";
import type { CaseEvent } from "../ledger/events.js";
import { digestOf } from "../ledger/layout.js";
import { type EventRecord, type Ledger, readRecords } from "../ledger/read.js";
import type { Text } from "../ledger/values.js";
import { normalize } from "../record/normalize.js";
import { patchLines } from "./patch.js";
import { describeEvent, endingOf } from "./steps.js";

/** Something that a case saw, in a form that is the same in every run of the same inputs. */
export interface Observation {
  kind: CaseEvent["kind"];
  /** Such as "request 2 to model scripted". */
  title: string;
  /** Its place among the case's events. */
  position: number;
  digest: string;
  /** Read from the ledger on demand, so only while that is open. */
  content(): string;
}

export interface Difference {
  kind: CaseEvent["kind"];
  /** The titles on each side. Null where that side has nothing to set against the other. */
  before: string | null;
  after: string | null;
  patch: string[];
}

/**
 * What one case observed in its last attempt: prompts, requests, traffic, permissions, calls, file changes and assertions.
 * Logs, host events, titles and the calls of bd are left out, since their order varies from run to run.
 */
export function observationsOf({ text }: Ledger, events: EventRecord[]): Observation[] {
  const attempt = events.at(-1)?.attempt;
  return events.flatMap((record, position) => {
    const { event } = record;
    const parts = record.attempt === attempt ? partsOf(event) : undefined;
    if (!parts) return [];
    const content = () => normalize(parts.map(text).join("\n"));
    return [{ kind: event.kind, title: describeEvent(event, text), position, digest: digestOf(content()), content }];
  });
}

/** Format 1 did not record traffic, so its absence there is no difference. */
export function recordsTraffic({ folder }: Ledger): boolean {
  const [first] = readRecords(folder);
  return first?.type === "run" && first.format > 1;
}

/**
 * Where two cases' observations differ, earliest first. Concurrent sessions interleave by chance, so what both sides
 * saw is set aside wherever it stands, and the rest is paired in order, kind by kind.
 */
export function findDifferences(before: Observation[], after: Observation[]): Difference[] {
  const [left, right] = [unmatched(before, after), unmatched(after, before)];
  const pairs = [...new Set([...left.keys(), ...right.keys()])].flatMap((kind) => {
    const [ours = [], theirs = []] = [left.get(kind), right.get(kind)];
    return Array.from({ length: Math.max(ours.length, theirs.length) }, (_, at) => ({
      kind,
      a: ours[at],
      b: theirs[at],
    }));
  });
  const position = ({ a, b }: (typeof pairs)[number]) => (a ?? b)?.position ?? 0;
  return pairs
    .sort((one, other) => position(one) - position(other))
    .map(({ kind, a, b }) => ({
      kind,
      before: a?.title ?? null,
      after: b?.title ?? null,
      patch: a && b ? patchLines(a.content(), b.content(), 1) : [],
    }));
}

export const differenceTitle = ({ before, after }: Difference): string =>
  before === null ? `only after: ${after}` : after === null ? `only before: ${before}` : before;

function unmatched(ours: Observation[], theirs: Observation[]) {
  const spare = groupBy(theirs, ({ kind, digest }) => kind + digest);
  return groupBy(
    ours.filter(({ kind, digest }) => !spare.get(kind + digest)?.pop()),
    ({ kind }) => kind,
  );
}

function partsOf(event: CaseEvent): Text[] | undefined {
  switch (event.kind) {
    case "prompt":
      return [event.text];
    case "request":
      return event.purpose === "title" ? undefined : [`model ${event.model}`, event.text];
    // Headers are left out: they hold the host's version, trace ids and lengths.
    case "traffic":
      return [`${event.method} ${event.url}`, event.body, endingOf(event), event.response];
    case "permission":
      return [event.tool, ...event.resources, `saves ${event.save.join(", ")}`];
    case "answer":
      return [event.decision, event.feedback ?? "", event.accepted ? "accepted" : "refused"];
    case "call": {
      const inner = event.calls?.map(({ tool, status }) => `${tool}: ${status}`) ?? [];
      return [`${event.tool}: ${event.status}, exit ${event.exit ?? "none"}`, event.input, event.output, ...inner];
    }
    case "changes":
      return event.changes.map(({ path, change }) => `${change} ${path}`);
    case "assertion":
      return [`${event.name ?? ""} ${event.matcher} ${event.held ? "passed" : "failed"}`.trim()];
    default:
      return undefined;
  }
}
