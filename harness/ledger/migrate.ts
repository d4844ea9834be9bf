// Earlier checks were cases, which wrote what they found as sentences and figures. Only this file reads those.
import { groupBy } from "./cells.js";
import type { CaseEvent } from "./events.js";
import type { RecordOf, Result } from "./records.js";
import type { Finding, Part, Text } from "./values.js";

export interface ResultWithEvents {
  result: Result;
  events: CaseEvent[];
}

const CASE_FILES = ["checks.case.js", "together.case.js"];
const MAY_BE_DELIBERATE = [
  "comes to rest",
  "keeps projects apart",
  "keeps secrets",
  "keeps the cache",
  "keeps the turn",
  "keeps the user's config",
  "leaves the project alone",
  "respects permissions",
  "shares the host",
  "survives compaction",
  "works offline",
];

/** Gives the results and the coverage of such checks the typed fields that a check writes today. */
export function migrateChecks(all: ResultWithEvents[], read: (value: Text) => string): ResultWithEvents[] {
  const placeOf = ({ result }: ResultWithEvents) => `${result.host} ${result.suite}`;
  const places = groupBy(all, placeOf);
  return all.map((one) => {
    if (!CASE_FILES.includes(one.result.file) || one.result.check || one.result.findings) return one;
    const beside = places.get(placeOf(one)) ?? [];
    return { result: migrateResult(one, beside, read), events: migrateEvents(one.events, beside) };
  });
}

/** "keeps the screen" recorded its visit without the plugin under the heading of the one with it. Each ends in an asciicast. */
export function separateVisits({ case: name }: Result, events: RecordOf<"event">[]): RecordOf<"event">[] {
  if (name !== "keeps the screen") return events;
  const kinds = events.map(({ event }) => (event.kind === "action" && event.heading ? "heading" : event.kind));
  const [firstEnd, judged] = [kinds.indexOf("asciicast"), kinds.lastIndexOf("assertion")];
  const start = kinds.findIndex((kind, at) => at > firstEnd && kind !== "log");
  const [second, assertion] = [kinds.slice(start, judged), events[judged]];
  if (!assertion || !second.includes("asciicast") || second.includes("heading")) return events;
  return [
    ...events.slice(0, start),
    assertion,
    { ...assertion, event: { kind: "action", title: "without the plugin", heading: true } },
    ...events.filter((_, at) => at >= start && at !== judged && kinds[at] !== "heading"),
  ];
}

function migrateResult(
  { result, events }: ResultWithEvents,
  beside: ResultWithEvents[],
  read: (value: Text) => string,
): Result {
  const { case: name, outcome, failure, reason } = result;
  const [why = "", rest = ""] = (failure?.message ?? reason ?? "").split(/\nTo (?:fix|mend) it: /);
  const [remedy, example] = rest.split("\nThis case repeats it:\n");
  const observed = read(failure?.observed ?? "");
  const findings = events.flatMap((event): Finding[] =>
    event.kind === "warning" ? [{ level: "warning", message: event.text }] : [],
  );
  if (outcome === "failed") {
    const isSkipped = readFigures(events, "load").includes("skipped");
    const code = observed.includes("wrong shape for OpenCode 2.x") ? "other-line" : isSkipped ? "skipped" : undefined;
    findings.unshift({ level: "failure", message: observed || why, remedy: remedy || undefined, code, example });
  }
  const check = {
    why: observed ? why : "",
    desktopOnly: name.endsWith("under Node") || undefined,
    mayBeDeliberate: MAY_BE_DELIBERATE.includes(name) || undefined,
  };
  return { ...result, findings, check, blockedBy: outcome === "blocked" ? findBlocker(why, beside) : undefined };
}

function findBlocker(reason: string, beside: ResultWithEvents[]): string | undefined {
  if (!reason.includes("Fix the failed check"))
    return /^Nothing can be judged while the check "(.+)"/.exec(reason)?.[1];
  return beside.find(({ result }) => result.outcome === "failed")?.result.case;
}

function migrateEvents(events: CaseEvent[], beside: ResultWithEvents[]): CaseEvent[] {
  return events.flatMap((event): CaseEvent[] => {
    if (event.kind === "figure" && event.name === "effect") return [];
    if (event.kind !== "coverage") return [event];
    const uses = new Map(beside.flatMap((each) => readFigures(each.events, "a use that works")).flatMap(parseUse));
    const parts = event.parts.map((part) => (part.kind === "tool" ? { worked: uses.get(part.name), ...part } : part));
    return [{ lookedFor: readFigures(events, "effect").length > 0 ? [] : undefined, ...event, parts }];
  });
}

// Redaction may have broken the JSON.
function parseUse(json: string): [tool: string, Part["worked"]][] {
  try {
    const { name, input, agent } = JSON.parse(json);
    return [[name, { input: JSON.stringify(input), agent }]];
  } catch {
    return [];
  }
}

const readFigures = (events: CaseEvent[], name: string): string[] =>
  events.flatMap((event) => (event.kind === "figure" && event.name === name ? String(event.value) : []));
