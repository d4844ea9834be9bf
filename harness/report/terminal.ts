import colors from "picocolors";
import { isFault } from "../gate/outcomes.js";
import type { Judgement } from "../gate/verdict.js";
import { cellName } from "../ledger/cells.js";
import type { EventRecord, Ledger } from "../ledger/read.js";
import type { Draft, Result } from "../ledger/records.js";
import type { Outcome } from "../ledger/values.js";
import { replayCommand, showCommand } from "./commands.js";
import { describeEvent, isBackground, isMarked, resultFacts } from "./steps.js";
import { clip, linesOf, oneLine, seconds } from "./text.js";

type Colors = ReturnType<typeof colors.createColors>;

// picocolors would also colour whenever CI is set, where logs are to be plain.
export const paint: Colors = colors.createColors(
  !process.env.NO_COLOR && (process.env.FORCE_COLOR ? process.env.FORCE_COLOR !== "0" : process.stdout.isTTY === true),
);
export const unpainted: Colors = colors.createColors(false);

/** Whether a result is printed in full. */
export const needsAttention = ({ outcome }: Result): boolean => isFault(outcome) || outcome === "error";

/** One line, printed as the run goes. */
export function resultLine(result: Draft<Result>): string {
  const { outcome, reason, durationMs, reusedFrom, simulated } = result;
  const ran = outcome !== "blocked" && outcome !== "not-applicable";
  const facts = [
    cellName(result),
    reusedFrom ? "reused" : ran && seconds(durationMs),
    simulated?.length && "simulated",
  ];
  const why = !ran && reason ? `  ${clip(oneLine(reason), 100)}` : "";
  const title = `${tint(outcome, paint)(outcome.padEnd(15))} ${oneLine(result.case)}`;
  return `${title}  ${paint.dim(`(${oneLine(facts.filter(Boolean).join(", "))})${why}`)}`;
}

/** What was expected and seen, the last events, where the evidence is, and how to replay it. */
export function failureBlock(ledger: Ledger, result: Result, events: EventRecord[], pen = paint): string {
  const shown = events.filter(({ event }) => !isBackground(event));
  const failing = shown.findLastIndex(({ event }) => event.kind === "assertion" && !event.held);
  const last = shown.slice(0, failing === -1 || result.failure?.guard ? undefined : failing + 1).slice(-8);
  return paragraphs([
    [caseHeading(result, pen), ...resultRows(ledger, result)],
    last.map((record) => eventLine(ledger, record, pen)),
    [row("evidence", showCommand(ledger.path, result)), row("replay", replayCommand(ledger.path, result))],
  ]);
}

export const caseHeading = (result: Result, pen = paint): string =>
  `${pen.bold(tint(result.outcome, pen)(result.outcome.toUpperCase()))}  ${oneLine(`${result.case}   (${cellName(result)})`)}`;

export const resultRows = ({ text }: Ledger, result: Result): string[] =>
  resultFacts(result, text).map(([name, value]) => block(name, text(value)));

export function eventLine({ text }: Ledger, { event, ms }: EventRecord, pen = paint): string {
  const line = `${seconds(ms).padStart(7)}  ${oneLine(describeEvent(event, text))}`;
  return isMarked(event) ? pen.red(`  >> ${line}`) : `     ${line}`;
}

/** The limitations, what is unproven, why it does not qualify, the counts and the verdict. */
export function verdictBlock(judgement: Judgement, ledger: string, head: string): string {
  const { verdict, counts, limitations, unproven, notes, faults, gaps } = judgement;
  const color = { qualified: paint.green, "not-qualified": paint.red, undecided: paint.yellow }[verdict];
  const known = limitations.map((one) => `"${one.case}" (${one.cells.join("; ")}): ${one.reason}`);
  const tally = Object.entries(counts).map(([outcome, number]) => `${number} ${outcome}`);
  return paragraphs([
    list("Known failures", known),
    list("Notes", notes),
    list("Optional, and left unproven", unproven),
    list("Not judged", gaps),
    list("Against it", faults),
    [
      `results  ${tally.join(", ") || "none"}`,
      `verdict  ${paint.bold(color(verdict))}`,
      `ledger   ${oneLine(ledger)}`,
      `head     ${head}`,
    ],
  ]);
}

export const list = (title: string, items: string[]): string[] =>
  items.length > 0 ? [paint.bold(title), ...items.map((item) => `  - ${clip(oneLine(item), 600)}`)] : [];

export const paragraphs = (groups: string[][]): string =>
  groups.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n");

export const row = (name: string, value: string): string => `  ${name.padEnd(9)} ${value}`;

export const paintPatch = (line: string): string =>
  line.startsWith("+") ? paint.green(line) : line.startsWith("-") ? paint.red(line) : line;

/** A named value of several lines. The bar keeps a line that starts with `::` from being a command to CI. */
function block(name: string, value: string): string {
  const lines = linesOf(value);
  // In a request or a log the news is at the end.
  const kept =
    lines.length > 20 ? [...lines.slice(0, 4), `… ${lines.length - 16} lines …`, ...lines.slice(-12)] : lines;
  const shown = kept.map((line) => clip(line, 600));
  return row(name, shown.join(`\n${" ".repeat(10)}│ `));
}

function tint(outcome: Outcome, pen: Colors): (text: string) => string {
  if (outcome === "passed") return pen.green;
  if (outcome === "not-applicable") return pen.dim;
  return isFault(outcome) || outcome === "error" ? pen.red : pen.yellow;
}
