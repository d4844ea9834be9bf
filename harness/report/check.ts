// What `assay check` prints of one plugin: a verdict for each host, the failures, and what the verdict stands on.

import { sortByHarm } from "../gate/harm.js";
import { faultOf, isFault, undecidedResults } from "../gate/outcomes.js";
import { checkParts, coverageText } from "../gate/parts.js";
import type { Judgement } from "../gate/verdict.js";
import { groupBy } from "../ledger/cells.js";
import type { Figure } from "../ledger/lifted.js";
import type { Ledger } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import { packageRoot } from "../package.js";
import { replayCommand, showCommand } from "./commands.js";
import { explainFindings, hasCode, joinMessages, listFindings, locateDocs, type PlacedFinding } from "./findings.js";
import { listSections, sectionLines } from "./profile.js";
import { block, needsAttention, paint, paragraphs, row, verdictBlock } from "./terminal.js";
import { clip, oneLine } from "./text.js";

/** What a check's ledger says besides its verdict, under the names that `--json` has for it. */
export interface CheckSummary {
  figures: (Figure & { host: string })[];
  remarks: string[];
}

const LISTS: Record<string, string> = { "hosts contacted": "contacts", "written under HOME": "writes" };

export function summarizeCheck(summary: Summary): CheckSummary {
  const skipped = summary.results.filter((result) => result.case === "loads" && result.outcome === "not-applicable");
  return {
    figures: listFigures(summary).filter(({ name }) => name !== "baseline"),
    remarks: [
      ...skipped.map(({ host, reason }) => `Not applicable on opencode ${host}. ${reason}`),
      ...listRemarks(summary),
    ],
  };
}

export function describeCheck(ledger: Ledger, summary: Summary, judgement: Judgement): string {
  const hosts = [...groupBy(summary.results, ({ host }) => host ?? "")].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  const findings = listFindings(summary);
  const failures = findings.filter(({ level, result }) => level === "failure" && !isForOtherLine(summary, result));
  const warnings = findings.filter(({ level }) => level === "warning");
  // An error of the run's own is the same for each check that it kept from running.
  const errors = summary.results.filter(({ outcome }) => outcome === "error");
  const first = sortByHarm(summary.results).find(
    (result) => needsAttention(result) && !isForOtherLine(summary, result) && result.case !== "no breaking change",
  );
  const figures = groupBy(listFigures(summary), ({ host }) => host);
  return paragraphs([
    [...hosts.map(([host, results]) => hostLine(summary, host, results)), ...bothLines(summary)],
    ...listSections(summary).map(sectionLines),
    ...[...groupBy(errors, ({ reason }) => reason).values()].map(errorLines),
    ...[...groupBy(failures, ({ result }) => result.case).values()].map(failureLines),
    first ? [row("evidence", showCommand(ledger.path, first)), row("replay", replayCommand(ledger.path, first))] : [],
    ...[...groupBy(warnings, ({ message }) => message).values()].map(warningLines),
    hosts.flatMap(([host]) => figureLines(host, figures.get(host) ?? [])),
    listRemarks(summary).map(oneLine),
    [verdictBlock(withoutRepeats(summary, judgement), ledger.path, summary.head)],
  ]);
}

const listFigures = ({ results, figures }: Summary): CheckSummary["figures"] =>
  results
    .filter((result) => result.case === "loads")
    .flatMap(({ id, host }) => (figures.get(id) ?? []).map((figure) => ({ host: host ?? "", ...figure })));

function listRemarks(summary: Summary): string[] {
  const asleep = summary.coverage.filter(({ lookedFor }) => lookedFor?.length === 0).map(({ host }) => host);
  const remarks: string[] = [];
  if (asleep.length > 0) {
    remarks.push(
      `The plugin showed no effect at all on opencode ${asleep.join(" and ")}. If it needs a file, a variable or a program, supply that with --project, --env or --bin.`,
    );
  }
  const missed = listFigures(summary).find(({ name }) => name === "not found in the project");
  if (missed && !summary.coverage.some(({ lookedFor }) => lookedFor)) {
    remarks.push(
      `The plugin looked for these in the project and did not find them: ${missed.value}. To check what it does with them, supply them with --project.`,
    );
  }
  if (listFigures(summary).some(({ name }) => name === "baseline")) {
    remarks.push(
      "The run without the plugin, which assay compares with, was reused from an earlier check today. --fresh runs it again.",
    );
  }
  return remarks;
}

/** Leaves out what stands above the verdict. What a failure kept from running is no news beside that failure. */
function withoutRepeats(summary: Summary, judgement: Judgement): Judgement {
  const explained = undecidedResults(summary).filter(({ results }) =>
    results.every(({ outcome, blockedBy }) => outcome === "error" || blockedBy),
  );
  const printed = new Set([...summary.results.map(faultOf), ...explained.map(({ gap }) => gap)]);
  return {
    ...judgement,
    faults: judgement.faults.filter((fault) => !printed.has(fault)),
    gaps: judgement.gaps.filter((gap) => !printed.has(gap)),
    weaknesses: judgement.weaknesses.filter(({ kind }) => kind !== "warning"),
    meaning: "",
    hosts: [],
    coverage: [],
  };
}

/** Whoever ports a plugin waits for this check, so it is named when it passes too. */
function bothLines({ results }: Summary): string[] {
  const own = results.filter((result) => result.case === "same on both lines");
  return own.length > 0 && own.every(({ outcome }) => outcome === "passed")
    ? ['The check "same on both lines" passed.']
    : [];
}

function hostLine(summary: Summary, host: string, results: Result[]): string {
  const title = `opencode ${oneLine(host)}`.padEnd(17);
  const loads = results.find((result) => result.case === "loads");
  if (loads?.outcome === "not-applicable")
    return `${title}${paint.dim(`not applicable  ${oneLine(loads.reason ?? "")}`)}`;
  if (loads && isForOtherLine(summary, loads)) {
    const way =
      summary.profiles.length > 0
        ? 'or set "engines": { "opencode": "^1" }'
        : "and check on 1.x too for a list of what to port";
    return `${title}${paint.red('fails "loads"')}   Written for 1.x only: export default { id, server, setup }, ${way}.`;
  }
  const count = (...outcomes: string[]) => results.filter(({ outcome }) => outcomes.includes(outcome)).length;
  const coverage = summary.coverage.filter((each) => each.host === host);
  const parts = coverage[0]?.parts;
  const isUndecided = count("blocked", "error") > 0 || checkParts({ ...summary, coverage }).gaps?.length;
  const failed = results.filter(({ outcome }) => isFault(outcome)).length;
  const [verdict, color] =
    failed > 0 ? ["not qualified", paint.red] : isUndecided ? ["undecided", paint.yellow] : ["qualified", paint.green];
  const tally = [`${count("passed")} passed`, failed > 0 && `${failed} failed`].filter(Boolean).join(", ");
  return `${title}${color(verdict.padEnd(16))}${tally}${parts ? `   ${oneLine(coverageText(parts))}` : ""}`;
}

const errorLines = (same: [Result, ...Result[]]): string[] => [
  `${paint.bold(paint.red("ERROR"))}  ${nameHosts(same)}`,
  block("why", same[0].reason ?? ""),
];

function failureLines(same: [PlacedFinding, ...PlacedFinding[]]): string[] {
  const { case: name, check } = same[0].result;
  const results = groupBy(same, ({ result }) => result);
  const seen = [...groupBy(results.values(), joinMessages)];
  const { story, fix, case: example } = explainFindings(same);
  const docs = locateDocs(same[0].result, packageRoot);
  const allow = check?.mayBeDeliberate && `If the plugin does this on purpose, add --allow "${name}"`;
  return [
    `${paint.bold(paint.red("FAILED"))}  ${oneLine(name)}   ${nameHosts([...results.keys()])}`,
    ...seen.map(([text, [[{ result }]]]) => block(seen.length > 1 ? oneLine(result.host ?? "") : "seen", text)),
    ...rows({ story, why: check?.why, fix: [fix, allow].filter(Boolean).join(" "), case: example, docs }),
  ];
}

function warningLines(same: [PlacedFinding, ...PlacedFinding[]]): string[] {
  const { story, fix } = explainFindings(same);
  return [
    `${paint.bold(paint.yellow("WARNING"))}  ${nameHosts(same.map(({ result }) => result))}`,
    ...rows({ seen: same[0].message, story, fix }),
  ];
}

const rows = (values: Record<string, string | undefined>): string[] =>
  Object.entries(values).flatMap(([name, value]) => (value ? block(name, value) : []));

const nameHosts = (results: Result[]): string =>
  oneLine(`(opencode ${[...new Set(results.map(({ host }) => host))].sort().join(", ")})`);

function figureLines(host: string, figures: Figure[]): string[] {
  if (!figures.some(({ name }) => name === "start-up")) return [];
  const named = (prefix: string) => figures.filter(({ name }) => name.startsWith(prefix));
  const added = (some: Figure[]) => some.reduce((sum, { value, baseline = 0 }) => sum + Number(value) - baseline, 0);
  const signed = (value: number) => `${value < 0 ? "" : "+"}${value}`;
  const hooks = named("time per turn: ")
    .filter(({ value }) => Number(value) > 0)
    .sort((one, other) => added([other]) - added([one]));
  const slowest = hooks.slice(0, 3).map(({ name, value }) => `${name.replace("time per turn: ", "")} ${value}`);
  const costs = [
    `start-up ${signed(added(figures.filter(({ name }) => name === "start-up")))} ms`,
    `turn ${signed(added(hooks))} ms${slowest.length > 0 ? ` (${slowest.join(", ")})` : ""}`,
    `request ${signed(added(named("request: ")))} bytes`,
    `subagent's request ${signed(added(named("subagent's request: ")))} bytes`,
  ];
  const lists = figures.flatMap(({ name, value }) =>
    LISTS[name] ? `${"".padEnd(17)}${LISTS[name]} ${clip(oneLine(String(value)), 200)}` : [],
  );
  return [`${`cost on ${oneLine(host)}`.padEnd(17)}${oneLine(costs.join(" · "))}`, ...lists];
}

/** Whether 2.x refused the plugin for its shape, and it failed to load for no other cause on any host. */
function isForOtherLine({ results }: Summary, result: Result): boolean {
  const failed = results.filter((each) => each.case === "loads" && each.outcome === "failed");
  return failed.includes(result) && failed.every((each) => hasCode(each, "other-line"));
}
