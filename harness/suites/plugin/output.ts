// What `assay check` prints of one plugin: a verdict for each host, the failures, and what the verdict stands on.
import { faultOf, isFault } from "../../gate/outcomes.js";
import { checkParts, coverageText } from "../../gate/parts.js";
import type { Judgement } from "../../gate/verdict.js";
import { groupBy } from "../../ledger/cells.js";
import type { Ledger } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import type { Summary } from "../../ledger/summary.js";
import { replayCommand, showCommand } from "../../report/commands.js";
import { block, needsAttention, paint, paragraphs, row, verdictBlock } from "../../report/terminal.js";
import { clip, oneLine } from "../../report/text.js";
import { CHECKS } from "./registry.js";
import type { CheckSummary, Figure } from "./summary.js";

const LISTS: Record<string, string> = { "hosts contacted": "contacts", "written under HOME": "writes" };

export function describeCheck(
  ledger: Ledger,
  summary: Summary,
  judgement: Judgement,
  { figures, notes }: CheckSummary,
): string {
  const hosts = [...groupBy(summary.results, ({ host }) => host ?? "")].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  const failures = summary.results.filter((each) => needsAttention(each) && !isForOtherLine(ledger, summary, each));
  // An error of the run's own is the same for each check that it kept from running.
  const blocks = [...groupBy(failures, (one) => (one.outcome === "error" ? one.reason : one.case)).values()];
  const [first] = failures;
  const commands = first
    ? [row("evidence", showCommand(ledger.path, first)), row("replay", replayCommand(ledger.path, first))]
    : [];
  // What a failure kept from running is no news beside that failure.
  const gaps = judgement.gaps.filter(
    (gap) =>
      !/Nothing can be judged while|Fix the failed check/.test(gap) &&
      !blocks.some(([one]) => one.outcome === "error" && gap.includes(one.reason?.slice(0, 60) ?? "")),
  );
  const faults = judgement.faults.filter((fault) => !summary.results.map(faultOf).includes(fault));
  return paragraphs([
    hosts.map(([host, results]) => hostLine(ledger, summary, host, results)),
    ...blocks.map((same) => failureLines(ledger, same)),
    commands,
    hosts.flatMap(([host]) =>
      figureLines(
        host,
        figures.filter((figure) => figure.host === host),
      ),
    ),
    notes.filter((note) => !note.startsWith("Not applicable")).map(oneLine),
    [verdictBlock({ ...judgement, faults, gaps, hosts: [], coverage: [] }, ledger.path, summary.head)],
  ]);
}

function hostLine(ledger: Ledger, summary: Summary, host: string, results: Result[]): string {
  const title = `opencode ${oneLine(host)}`.padEnd(17);
  const loads = results.find((result) => result.case === "loads");
  if (loads?.outcome === "not-applicable")
    return `${title}${paint.dim(`not applicable  ${oneLine(loads.reason ?? "")}`)}`;
  if (loads && isForOtherLine(ledger, summary, loads)) {
    return `${title}${paint.red('fails "loads"')}   Written for 1.x only: export default { id, setup } too, or set "engines": { "opencode": "^1" }.`;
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

function failureLines(ledger: Ledger, same: [Result, ...Result[]]): string[] {
  const [result] = same;
  const hosts = `(opencode ${[...new Set(same.map(({ host }) => host))].sort().join(", ")})`;
  if (result.outcome === "error")
    return [`${paint.bold(paint.red("ERROR"))}  ${hosts}`, block("why", result.reason ?? "")];
  const [why = "", rest = ""] = (result.failure?.message ?? result.reason ?? "").split("\nTo fix it: ");
  const [fix = "", example] = rest.split("\nThis case repeats it:\n");
  const mayBeDeliberate = CHECKS.find(({ name }) => name === result.case)?.mayBeDeliberate;
  const seen = [...groupBy(same, (one) => observedOf(ledger, one))];
  const rows: Record<string, string | undefined> = {
    ...Object.fromEntries(seen.map(([text, [{ host }]]) => [seen.length > 1 ? host : "seen", text])),
    why,
    fix:
      fix &&
      `${fix.replace(/\.?$/, ".")}${mayBeDeliberate ? ` If it is the plugin's purpose: --allow "${result.case}"` : ""}`,
    case: example,
  };
  return [
    `${paint.bold(paint.red("FAILED"))}  ${oneLine(result.case)}   ${hosts}`,
    ...Object.entries(rows).flatMap(([name, value]) => (value ? block(name, value) : [])),
  ];
}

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

const observedOf = ({ text }: Ledger, { failure }: Result): string => text(failure?.observed ?? "");

/** Whether 2.x refused the plugin for its shape, and it failed to load for no other cause on any host. */
function isForOtherLine(ledger: Ledger, { results }: Summary, result: Result): boolean {
  const failed = results.filter((each) => each.case === "loads" && each.outcome === "failed");
  const isRefusedShape = (each: Result) => observedOf(ledger, each).includes("wrong shape for OpenCode 2.x");
  return failed.includes(result) && failed.every(isRefusedShape);
}
