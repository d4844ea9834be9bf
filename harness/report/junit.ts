import { XMLBuilder } from "fast-xml-parser";
import { checkEnding, isFault, optionalMark } from "../gate/outcomes.js";
import { placeName } from "../gate/words.js";
import { groupBy } from "../ledger/cells.js";
import { type EventRecord, readEvents } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import type { Overview } from "./overview.js";
import { failureBlock, needsAttention } from "./terminal.js";
import { clip, oneLine } from "./text.js";
import { coverageLines, weaknessText } from "./verdict.js";

interface Ending {
  "@message": string;
  "@type"?: string;
  "#text"?: string;
}

interface TestCase {
  "@classname": string;
  "@name": string;
  "@time": string;
  "@file"?: string;
  failure?: Ending;
  error?: Ending;
  skipped?: Ending;
  "system-out"?: string;
}

export function junitReport(overview: Overview): string {
  const { ledger, summary, gate, title } = overview;
  const events = readEvents(
    ledger,
    summary.results.filter(needsAttention).map(({ id }) => id),
  );
  const cases = summary.results.map((result) => testCase(overview, result, events.get(result.id) ?? []));
  const all = [...cases, ...verdictCase(overview, cases)];
  const property = Object.entries({
    verdict: gate.verdict,
    meaning: gate.meaning,
    head: summary.head,
    unproven: gate.unproven.join(" "),
    coverage: coverageLines(gate).join("; "),
    weaknesses: clip(gate.weaknesses.map(weaknessText).join(" "), 4000),
  });
  const testsuite = [...groupBy(all, (one) => one["@classname"])].map(([name, testcase]) => ({
    "@name": name,
    ...totals(testcase),
    "@timestamp": oneLine(summary.run.startedAt.slice(0, 19)),
    properties: { property: property.map(([key, value]) => ({ "@name": key, "@value": oneLine(value) })) },
    testcase,
  }));
  const options = {
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  };
  return new XMLBuilder(options).build({
    "?xml": { "@version": "1.0", "@encoding": "UTF-8" },
    testsuites: { "@name": oneLine(title), ...totals(all), testsuite },
  });
}

// Jenkins cuts a class name at its last dot, and GitLab keeps one case of each name, so the cell goes in the name.
function testCase({ ledger, summary }: Overview, result: Result, events: EventRecord[]): TestCase {
  const { outcome, knownFailures = [] } = result;
  const why = outcome === "known-failure" ? knownFailures.map(({ reason }) => reason).join(" ") : result.reason;
  const message = {
    "@message": clip(oneLine(`${outcome}: ${why ?? "no reason given"}`.replace(/\s*\n\s*/g, " ")), 1000),
  };
  const full = () => ({ ...message, "@type": outcome, "#text": failureBlock(ledger, result, events, true) });
  const undecided = outcome === "error" || (outcome === "blocked" && !optionalMark(summary.run, result));
  const remarks = [
    ...(result.simulated ?? []).map((what) => `simulated: ${what}`),
    ...(result.reusedFrom ? [`reused from the ledger ${result.reusedFrom}`] : []),
    ...summary.warnings.filter(({ id }) => id === result.id).map(({ text }) => `warning: ${text}`),
  ];
  const undotted = (name: string) => oneLine(name).replaceAll(".", "_");
  return {
    "@classname": `${undotted(result.suite)}.${undotted(result.file.replace(/(\.case)?\.\w+$/, ""))}`,
    "@name": oneLine(`${result.case} [${placeName(result)}]`),
    "@time": (result.durationMs / 1000).toFixed(3),
    "@file": oneLine(result.file),
    ...(isFault(outcome)
      ? { failure: full() }
      : undecided
        ? { error: full() }
        : outcome !== "passed" && { skipped: message }),
    ...(remarks.length > 0 && { "system-out": remarks.map(oneLine).join("\n") }),
  };
}

/** What no single result shows, such as a missing seal or a rejection, must not leave the report green. */
function verdictCase({ summary, gate, ran }: Overview, cases: TestCase[]): TestCase[] {
  const ending = (kind: "failure" | "error", type: string, reasons: string[]) => {
    const lines = reasons.map((reason) => `- ${oneLine(reason)}`);
    const body = { "@message": clip(oneLine(reasons[0] ?? type), 1000), "@type": type, "#text": lines.join("\n") };
    return [{ "@classname": "assay.verdict", "@name": "the run as a whole", "@time": "0.000", [kind]: body }];
  };
  if (gate.faults.length > 0 && !cases.some(({ failure }) => failure))
    return ending("failure", gate.verdict, gate.faults);
  const unseen = checkEnding(summary).gaps?.length || (ran.gaps.length > 0 && !cases.some(({ error }) => error));
  return unseen ? ending("error", "undecided", ran.gaps) : [];
}

const totals = (cases: TestCase[]) => ({
  "@tests": cases.length,
  "@failures": cases.filter(({ failure }) => failure).length,
  "@errors": cases.filter(({ error }) => error).length,
  "@skipped": cases.filter(({ skipped }) => skipped).length,
  "@time": cases.reduce((sum, one) => sum + Number(one["@time"]), 0).toFixed(3),
});
