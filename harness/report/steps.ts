import { coverageText } from "../gate/parts.js";
import type { CaseEvent } from "../ledger/events.js";
import type { EventRecord } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import type { Finding, Text } from "../ledger/values.js";
import { describeEffects } from "./effects.js";
import { explainFindings, findingsAt, locateDocs } from "./findings.js";
import { patchLines } from "./patch.js";
import { clip } from "./text.js";

/** An event in a line, as every format words it. */
export function describeEvent(event: CaseEvent, read: (value: Text) => string): string {
  const brief = (value: Text) => clip(read(value).slice(0, 400).replace(/\s+/g, " ").trim(), 100);
  switch (event.kind) {
    case "action":
      return event.title;
    case "prompt":
      return `prompt: ${brief(event.text)}`;
    case "request":
      return `request ${event.index} to model ${event.model}${event.url ? `, scripted at ${brief(event.url)}` : ""}${event.purpose === "turn" ? "" : `, for a ${event.purpose}`}`;
    case "reply":
      return `reply ${event.index}${event.status === 200 ? "" : ` (HTTP ${event.status})`}: ${brief(event.step)}`;
    case "traffic":
      return `${event.method} ${brief(event.url)}: ${endingOf(event)}`;
    case "host-event":
      return `host event ${event.name}`;
    case "permission":
      return `permission asked for ${event.tool}: ${brief(event.resources.join(", "))}`;
    case "answer":
      return `answered ${event.decision}${event.accepted ? "" : ", which the host refused"}`;
    case "call":
      return `${event.tool} ${brief(event.input)}: ${event.status}${event.exit ? `, exit ${event.exit}` : ""}`;
    case "bd": {
      const ending = event.exit === null ? "killed" : `exit ${event.exit}`;
      return `bd ${brief(event.argv.map(read).join(" "))}: ${ending} (by the ${event.by}${event.shim ? ", simulated" : ""})`;
    }
    case "changes":
      return `files: ${brief(event.changes.map(({ path, change }) => `${path} ${change}`).join(", ")) || "unchanged"}`;
    case "log":
      return `log of ${event.source}`;
    case "screenshot":
      return `screenshot: ${event.title}`;
    case "screen":
      return `screen: ${event.title}`;
    case "asciicast":
      return "recording of the terminal";
    case "assertion":
      return `assertion ${event.held ? "passed" : "failed"}: ${assertionName(event)}`;
    case "declared":
      return `the case declares: ${event.what}`;
    case "settle":
      return `quiet for ${event.quietMs} ms`;
    case "figure": {
      const baseline = event.baseline === undefined ? "" : ` (${event.baseline} without the subject)`;
      return `${event.name}: ${event.value}${event.unit ? ` ${event.unit}` : ""}${baseline}`;
    }
    case "coverage":
      return `ran ${coverageText(event.parts)}`;
    case "profile":
      return `what the plugin does: ${
        describeEffects(event.effects)
          .map(([label]) => label)
          .join(", ") || "nothing"
      }`;
    case "release":
      return `changes since ${event.against}: ${event.changes.length}`;
    case "plugin-call":
      return `the plugin's ${event.part}${event.error ? " threw" : event.ms === undefined ? " did not return" : ""}`;
    case "shows":
      return event.heading;
    case "warning":
      return `warning: ${event.text}`;
    case "cleanup":
      return `left running: ${brief(event.leftovers.join("; ")) || "nothing"}`;
  }
}

/** How a request to a service ended. */
export function endingOf({ status, ending }: Extract<CaseEvent, { kind: "traffic" }>): string {
  return {
    answered: `HTTP ${status}`,
    dropped: `${status ? `HTTP ${status}, then ` : ""}the connection was dropped`,
    "no-service": "refused, as no service has that host name",
    unanswered: status ? `HTTP ${status}, and the response never ended` : "no answer",
    unreadable: "no HTTP request that could be read followed",
  }[ending];
}

// A built-in check is recorded with the matcher "check", which says nothing beside its name.
const assertionName = ({ name, matcher }: Extract<CaseEvent, { kind: "assertion" }>) =>
  name === undefined ? matcher : `"${name}"${matcher === "check" ? "" : ` (${matcher})`}`;

/** Whether an event names those that follow it. In format 1 only the title shows that. */
export const isHeading = (event: CaseEvent): boolean =>
  event.kind === "action" && (event.heading ?? /^with(out)? the plugin$/.test(event.title));

/** Whether a run's cases are assay's own. */
export const isBuiltIn = ({ command, builtIn }: Summary["run"]): boolean =>
  command === "check" || builtIn !== undefined;

/** The user did not write what a built-in case declares, and cannot act on it. */
export const withoutBuiltInDeclarations = ({ run }: Summary, events: EventRecord[]): EventRecord[] =>
  isBuiltIn(run) ? events.filter(({ event }) => event.kind !== "declared") : events;

/** Whether an event is something that went wrong. */
export const isMarked = (event: CaseEvent): boolean =>
  (event.kind === "assertion" && !event.held) || (event.kind === "cleanup" && event.leftovers.length > 0);

/** What a short timeline leaves out. */
export const isBackground = (event: CaseEvent): boolean =>
  ["host-event", "log", "declared"].includes(event.kind) || (event.kind === "cleanup" && !isMarked(event));

const nameHistory = (finding?: Finding) => finding?.history?.join(" → ") || undefined;

/** Why a case ended as it did, as names and values. */
export function resultFacts(result: Result, read: (value: Text) => string, packageFolder?: string): [string, Text][] {
  const { failure, reason, attempts, knownFailures, simulated, reusedFrom } = result;
  const [expected, observed] = [read(failure?.expected ?? ""), read(failure?.observed ?? "")];
  const bothLong = [expected, observed].every((value) => value.split("\n", 9).length > 8);
  const found = failure ? findingsAt("failure", result) : [];
  const warnings = findingsAt("warning", result).map((finding) =>
    [finding.message, nameHistory(finding) ?? [], finding.story ?? []].flat().join("\n  "),
  );
  const facts = {
    why: (found.length > 0 && result.check?.why) || (failure?.message ?? reason ?? undefined),
    guard: failure?.guard,
    expected: failure?.expected,
    observed: failure?.observed,
    diff: (bothLong && patchLines(expected, observed).join("\n")) || undefined,
    plugin: failure?.pluginError,
    history: nameHistory(found.find(({ story }) => story?.length) ?? found.find(({ history }) => history)),
    ...explainFindings(found),
    docs: locateDocs(result, packageFolder),
    warning: warnings.join("\n") || undefined,
    at: failure?.at,
    attempts:
      attempts?.map((attempt) => [attempt.outcome, attempt.reason].filter(Boolean).join(": ")).join("\n") || undefined,
    known: knownFailures?.map((known) => `${known.assertion}: ${known.reason}`).join("\n") || undefined,
    simulated: simulated?.join("\n") || undefined,
    reused: reusedFrom && `Not run again. It ran in the ledger with the head ${reusedFrom}.`,
  };
  return Object.entries(facts).filter((fact): fact is [string, Text] => fact[1] !== undefined);
}
