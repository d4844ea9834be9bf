import type { CaseEvent } from "../ledger/events.js";
import { type EventRecord, type Ledger, readRecords } from "../ledger/read.js";
import type { Text } from "../ledger/values.js";
import { type Change, compare, type Effect, subtract } from "../record/compare.js";
import { hideVersions, normalize } from "../record/normalize.js";
import { patchLines } from "./patch.js";
import { describeEvent, endingOf } from "./steps.js";

/** Something that a case saw. Its `value` is the same in every run of the same inputs. */
interface Observation extends Effect {
  kind: CaseEvent["kind"];
  /** Such as "request 2 to model scripted". */
  title: string;
  /** Its place among the case's events. */
  position: number;
}

/** One run of a case, in a ledger that is open. */
export interface CaseEvents {
  ledger: Ledger;
  host: string | null;
  events: EventRecord[];
}

export interface Difference {
  kind: CaseEvent["kind"];
  /** The titles on each side. Null where that side has nothing to set against the other. */
  before: string | null;
  after: string | null;
  patch: string[];
}

/** How many places a concurrent session may move an observation. It also bounds the search for its counterpart. */
const FARTHEST_MOVE = 12;

/** Where two runs of a case differ in what they saw, earliest first. */
export function findDifferences(before: CaseEvents, after: CaseEvents): Difference[] {
  const versions = before.host === after.host ? [] : [before.host ?? "", after.host ?? ""];
  const [ours, theirs] = [listObservations(before, versions), listObservations(after, versions)];
  const [lost, gained] = [subtract(ours, theirs), subtract(theirs, ours)];
  nameClosestPairs(lost, gained);
  const position = (one: Change<Observation>) => (one.before ?? one.after)?.position ?? 0;
  return compare(lost, gained)
    .sort((one, other) => position(one) - position(other))
    .map(({ kind, before: old, after: now }) => ({
      kind,
      before: old?.title ?? null,
      after: now?.title ?? null,
      patch: old && now ? patchLines(old.value, now.value, 1) : [],
    }));
}

/**
 * What is compared of a case, from its last attempt: prompts, requests, traffic, permissions, calls, file changes and
 * assertions. Logs, host events, titles and the calls of bd are left out, since their order varies from run to run.
 */
export const comparedEvents = (events: EventRecord[]): EventRecord[] =>
  events.filter(({ attempt, event }) => attempt === events.at(-1)?.attempt && partsOf(event));

/** Format 1 did not record traffic, so its absence there is no difference. */
export function recordsTraffic({ folder }: Ledger): boolean {
  const [first] = readRecords(folder);
  return first?.type === "run" && first.format > 1;
}

export const differenceTitle = ({ before, after }: Difference): string =>
  before === null ? `only after: ${after}` : after === null ? `only before: ${before}` : before;

function listObservations({ ledger: { text }, events }: CaseEvents, versions: string[]): Observation[] {
  return comparedEvents(events).map(({ event }, position) => {
    const value = normalize(hideVersions((partsOf(event) ?? []).map(text).join("\n"), versions));
    return { kind: event.kind, name: "", value, title: describeEvent(event, text), position };
  });
}

/** Sessions interleave by chance, so the two that differ in the fewest lines get one name, then the next two, and so on. */
function nameClosestPairs(lost: Observation[], gained: Observation[]): void {
  const withLines = (observation: Observation) => ({ observation, lines: new Set(observation.value.split("\n")) });
  const others = gained.map(withLines);
  const candidates = lost.map(withLines).flatMap(({ observation, lines }, at) =>
    others
      .slice(Math.max(0, at - FARTHEST_MOVE), at + FARTHEST_MOVE + 1)
      .filter((other) => other.observation.kind === observation.kind)
      .map((other) => {
        const shared = [...lines].filter((line) => other.lines.has(line)).length;
        return { pair: [observation, other.observation], distance: lines.size + other.lines.size - 2 * shared };
      }),
  );
  for (const [index, { pair }] of candidates.sort((one, other) => one.distance - other.distance).entries()) {
    if (pair.every(({ name }) => name === "")) for (const observation of pair) observation.name = String(index);
  }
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
