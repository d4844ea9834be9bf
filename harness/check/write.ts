// Puts the verdicts on one plugin into a ledger: each recording once, and then each check with the events that it judged.

import type { ResultDraft } from "../cases/runner/results.js";
import { requestEvent } from "../driver/evidence.js";
import { caseId } from "../driver/journal.js";
import { isListener } from "../hosts/hooks.js";
import { groupBy } from "../ledger/cells.js";
import type { CaseEvent } from "../ledger/events.js";
import type { Finding as StoredFinding } from "../ledger/values.js";
import type { LedgerWriter } from "../ledger/writer.js";
import { withImports } from "../record/case-text.js";
import { describeError } from "../record/crashes.js";
import { isLoaded, type Recording, scenarioOf, sessionsOf } from "../record/recording.js";
import type { Seen } from "../record/seen.js";
import { quote } from "../record/words.js";
import type { Checked } from "./checker.js";
import { coverageOf } from "./coverage.js";
import { findWhatWakes, measure } from "./figures.js";
import type { Verdict } from "./judge.js";
import { NO_BREAKING_CHANGE } from "./profile/releases.js";
import { WARNINGS } from "./registry.js";
import { isFailure } from "./suspects.js";

/** What results say of where they come from. */
export interface Origin {
  file: string;
  /** In a check of many plugins: the name of this one. */
  subject?: string;
}

/** `only` narrows the results to one check. */
export function writeChecked(ledger: LedgerWriter, checked: Checked, origin: Origin, only?: string): ResultDraft[] {
  const { context, baseline, isBaselineReused } = checked;
  const { suite, cell } = context;
  const cases = checked.verdicts.map(({ check }) => ({ case: check.name, proves: [], needsHost: true }));
  ledger.append({ type: "plan", suite, file: origin.file, ...cell, cases });
  const verdicts = checked.verdicts.filter(({ check }) => check.name === (only ?? check.name));
  const own = [...new Set(verdicts.flatMap(({ recording }) => recording ?? []))];
  const stored = new Map(
    [...new Set([...own, ...(baseline ? [baseline] : [])])].map((recording, at) => {
      const id = caseId(suite, cell, origin.file, `recording ${at}`);
      const judging = verdicts.filter((verdict) => recording === baseline || verdict.recording === recording);
      return [recording, { id, events: store(ledger, id, recording, judging) }];
    }),
  );
  return verdicts.map((verdict) => {
    const { check, recording, findings, tried = [] } = verdict;
    const result = resultOf(verdict, checked, origin);
    const shows = (side: Recording | undefined, heading: string): CaseEvent[] => {
      const { id = "", events = [] } = (side && stored.get(side)) ?? {};
      const isShown = side ? evidenceOf(verdict, side) : () => false;
      const positions = events.flatMap((event, at) => (isShown(event) ? at : []));
      return positions.length > 0 ? [{ kind: "shows", recording: id, heading, events: positions }] : [];
    };
    const isJudged = verdict.outcome === "passed" || verdict.outcome === "failed";
    const reused = isBaselineReused ? " (reused from an earlier check)" : "";
    const events: CaseEvent[] = [
      ...(check.name === "loads" && checked.profile ? [{ kind: "profile", ...checked.profile } as const] : []),
      ...(check.name === NO_BREAKING_CHANGE.name && checked.release
        ? [{ kind: "release", ...checked.release } as const]
        : []),
      ...(isJudged ? shows(recording, "with the plugin") : []),
      ...(tried.length > 0 ? [{ kind: "action", title: "try smaller sets", detail: tried.join("\n") } as const] : []),
      ...(check.name === "loads" && verdict.outcome === "passed" ? describePlugin(recording, checked) : []),
      ...(result.findings ?? []).flatMap(({ level, message }) =>
        level === "warning" ? ({ kind: "warning", text: message } as const) : [],
      ),
      ...(isJudged
        ? [{ kind: "assertion", matcher: "check", name: check.name, held: !findings.some(isFailure) } as const]
        : []),
      ...(isJudged && baseline !== recording ? shows(baseline, `without the plugin${reused}`) : []),
    ];
    for (const event of events) ledger.append({ type: "event", id: result.id, attempt: 1, ms: 0, event });
    ledger.append(result);
    return result;
  });
}

function describePlugin(plugin: Recording | undefined, { baseline, isBaselineReused }: Checked): CaseEvent[] {
  if (!plugin || !baseline || !isLoaded(plugin.main)) return [];
  const sides = { plugin, baseline };
  return [
    ...measure(sides),
    ...(isBaselineReused ? [{ kind: "figure", name: "baseline", value: "reused" } as const] : []),
    { kind: "coverage", parts: coverageOf(sides), lookedFor: findWhatWakes(sides) },
  ];
}

/** Whether an event is among those that a check judged. */
function evidenceOf({ check, findings }: Verdict, recording: Recording): (event: CaseEvent) => boolean {
  const cited = findings.flatMap(({ sessions = [] }) => sessions);
  const named = (check.shows ?? []).flatMap((name) => [
    ...(recording.scenarios[name as keyof Seen]?.sessions.slice(0, MOST_SESSIONS) ?? []),
    ...recording.histories.flatMap((played) => (played.name === name ? sessionsOf(played) : [])),
  ]);
  const sessions = new Set([...cited, ...(cited.some((id) => id && scenarioOf(recording, id)) ? [] : named)]);
  for (const { session, parent } of recording.main.requests) if (parent && sessions.has(parent)) sessions.add(session);
  const kinds = [...(check.events ?? []), ...(findings.some(isFailure) ? ["log"] : [])];
  // A reply follows its request, and an action of a history comes between its session's prompts.
  const shownRequests = new Map<number, boolean>();
  return (event) => {
    if (event.kind === "request") shownRequests.set(event.index, sessions.has(event.session));
    if (event.kind === "reply") return shownRequests.get(event.index) ?? false;
    if (event.kind === "host-event") return sessions.has(/ses_\w+/.exec(String(event.data))?.[0]);
    return "session" in event ? sessions.has(event.session) : kinds.includes(event.kind);
  };
}

/** Of a scenario that found nothing, such as one that calls hundreds of tools. */
const MOST_SESSIONS = 8;

/** Writes a recording's events. Of the requests, which are most of its bytes, it keeps those that a check shows. */
function store(ledger: LedgerWriter, id: string, recording: Recording, verdicts: Verdict[]): CaseEvent[] {
  const filters = verdicts.map((verdict) => evidenceOf(verdict, recording));
  const cited = new Set(verdicts.flatMap(({ findings }) => findings.flatMap(({ sessions = [] }) => sessions)));
  const calls = recording.main.trace.calls.filter(
    ({ name, error, deeds }) => error || deeds.length > 0 || !isListener(name),
  );
  const stored: CaseEvent[] = [];
  const write = (ms: number, event: CaseEvent): void => {
    ledger.append({ type: "event", id, attempt: 1, ms, event });
    stored.push("text" in event && event.kind === "request" ? { ...event, text: "", raw: "" } : event);
  };
  for (const { ms, ...entry } of recording.events) {
    const outline = "event" in entry ? entry.event : { ...entry.request, kind: "request" as const, text: "", raw: "" };
    const isShown = filters.map((isEvidence) => isEvidence(outline)).includes(true);
    if ("request" in entry) {
      const { request } = entry;
      if (isShown) write(ms, requestEvent(request, cited.has(request.session) ? JSON.stringify(request.body) : ""));
    } else if (isShown || !["reply", "host-event"].includes(entry.event.kind)) write(ms, entry.event);
  }
  for (const { kind, name, about, session = null, ms, error, deeds } of calls) {
    const event: CaseEvent = {
      ...{ kind: "plugin-call", session, ms, part: `${kind} ${quote(name)}${about ? ` for ${about}` : ""}` },
      error: error && describeError(error),
      did: deeds.length > 0 ? JSON.stringify(deeds) : "",
    };
    if (error || deeds.length > 0 || filters.some((isEvidence) => isEvidence(event))) write(recording.ms, event);
  }
  return stored;
}

function resultOf(
  verdict: Verdict,
  { context, reusedFrom, baseline }: Checked,
  { file, subject }: Origin,
): ResultDraft {
  const { check, outcome, reason, blockedBy, subjects, recording } = verdict;
  const { name, why, expected, desktopOnly, mayBeDeliberate } = check;
  const { suite, cell, knownFailures } = context;
  const isDescribed = name === "loads" && outcome === "passed" && recording && baseline && isLoaded(recording.main);
  const general = isDescribed ? WARNINGS.flatMap((warning) => warning({ plugin: recording, baseline })) : [];
  const findings = [...groupBy(verdict.findings, ({ observed }) => observed).values()].map(
    ([finding]): StoredFinding => {
      const { observed, remedy = check.remedy, code, history, story } = finding;
      const example = finding.example && withImports(finding.example);
      if (isFailure(finding)) return { level: "failure", message: observed, remedy, code, history, story, example };
      return {
        level: "warning",
        message: observed.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, "."),
        remedy,
        history,
        story,
      };
    },
  );
  const result: ResultDraft = {
    ...{ type: "result", id: caseId(suite, cell, file, name), suite, file, case: name, ...cell, subject, subjects },
    ...{ outcome, reason: reason ?? null, blockedBy, reusedFrom, proves: [], durationMs: recording?.ms ?? 0 },
    check: { why, desktopOnly, mayBeDeliberate },
    findings: [...findings, ...general.map((message) => ({ level: "warning" as const, message }))],
  };
  const failures = findings.filter(({ level }) => level === "failure");
  if (failures.length === 0) return result;
  const observed = failures.map(({ message }) => message).join(";\n");
  const allowed = knownFailures.find((entry) => entry.case === name);
  // Unlike a known failure in a config, `--allow` does not promise that it fails on every host.
  const known = allowed && { ...allowed, reason: `${allowed.reason} Seen: ${observed}` };
  if (known) return { ...result, outcome: "known-failure", reason: known.reason, knownFailures: [known] };
  const example = failures.find((each) => each.example)?.example;
  const fix = [...new Set(failures.map(({ remedy }) => remedy))].join(" ");
  const message = `${why}\nTo fix it: ${example ? `${fix}\nThis case repeats it:\n${example}` : fix.replace(/\.$/, "")}`;
  return {
    ...result,
    reason: `${message}; expected ${expected}, and saw ${observed}`,
    failure: { message, expected, observed },
  };
}
