import colors from "picocolors";
import { isFault } from "../gate/outcomes.js";
import type { Judgement } from "../gate/verdict.js";
import { placeName, some } from "../gate/words.js";
import type { EventRecord, Ledger } from "../ledger/read.js";
import type { Draft, Result } from "../ledger/records.js";
import type { Outcome } from "../ledger/values.js";
import { packageRoot } from "../package.js";
import { portableCommand, replayCommand, showCommand } from "./commands.js";
import { describeEvent, isBackground, isHeading, isMarked, resultFacts } from "./steps.js";
import { clip, linesOf, oneLine, seconds } from "./text.js";
import { coverageLines, groupKnownFailures, tallyText, WEAKNESSES, weaknessText } from "./verdict.js";

type Colors = ReturnType<typeof colors.createColors>;

// picocolors would also colour whenever CI is set, where logs are to be plain.
export const paint: Colors = colors.createColors(
  !process.env.NO_COLOR && (process.env.FORCE_COLOR ? process.env.FORCE_COLOR !== "0" : process.stdout.isTTY === true),
);
const unpainted: Colors = colors.createColors(false);

/** Whether a result is printed in full. */
export const needsAttention = ({ outcome }: Result): boolean => isFault(outcome) || outcome === "error";

/** One line, printed as the run goes. */
export function resultLine(result: Draft<Result>): string {
  const { outcome, reason, durationMs, reusedFrom, simulated } = result;
  const ran = outcome !== "blocked" && outcome !== "not-applicable";
  const facts = [
    placeName(result),
    reusedFrom ? "reused" : ran && seconds(durationMs),
    simulated?.length && "simulated",
  ];
  const why = !ran && reason ? `  ${clip(oneLine(reason), 100)}` : "";
  const title = `${tint(outcome, paint)(outcome.padEnd(15))} ${oneLine(result.case)}`;
  return `${title}  ${paint.dim(`(${oneLine(facts.filter(Boolean).join(", "))})${why}`)}`;
}

/** Blocked results get no line of their own: the verdict has one for each cause. */
export const hasOwnLine = ({ outcome }: Draft<Result>): boolean => outcome !== "blocked";

/**
 * What was expected and seen, the last events, where the evidence is, and how to replay it. A `portable` block is for
 * a file that is read on another machine.
 */
export function failureBlock(ledger: Ledger, result: Result, events: EventRecord[], portable = false): string {
  const pen = portable ? unpainted : paint;
  const command = (make: typeof showCommand) =>
    portable ? portableCommand(make, ledger.path, result) : make(ledger.path, result);
  const shown = events.filter(({ event }) => !isBackground(event));
  const failing = shown.findLastIndex(({ event }) => event.kind === "assertion" && !event.held);
  const before = shown.slice(0, failing === -1 || result.failure?.guard ? undefined : failing + 1);
  const heading = before.slice(0, -7).findLast(({ event }) => isHeading(event));
  const last = before.slice(-8);
  if (heading && !last.slice(0, 2).some(({ event }) => isHeading(event))) last[0] = heading;
  return paragraphs([
    [caseHeading(result, pen), ...resultRows(ledger, result, portable)],
    last.map((record) => eventLine(ledger, record, pen)),
    [row("evidence", command(showCommand)), row("replay", command(replayCommand))],
  ]);
}

export const caseHeading = (result: Result, pen = paint): string =>
  `${pen.bold(tint(result.outcome, pen)(result.outcome.toUpperCase()))}  ${oneLine(`${result.case}   (${placeName(result)})`)}`;

export const resultRows = ({ text }: Ledger, result: Result, portable = false): string[] =>
  resultFacts(result, text, portable ? undefined : packageRoot).map(([name, value]) => block(name, text(value)));

export function eventLine({ text }: Ledger, { event, ms }: EventRecord, pen = paint): string {
  if (isHeading(event)) return `  ${pen.bold(`${oneLine(describeEvent(event, text))}:`)}`;
  const line = `${seconds(ms).padStart(7)}  ${oneLine(describeEvent(event, text))}`;
  return isMarked(event) ? pen.red(`  >> ${line}`) : `     ${line}`;
}

const MOST_WEAKNESSES = 15;

/** The verdict, with why it does not qualify, its weaknesses and what it is about. */
export function verdictBlock(judgement: Judgement, ledger: string, head: string): string {
  const { verdict, meaning, subjects, hosts, limitations, weaknesses, notes, faults, gaps } = judgement;
  const color = { qualified: paint.green, "not-qualified": paint.red, undecided: paint.yellow }[verdict];
  const known = groupKnownFailures(limitations).map(([title, own]) =>
    list(
      oneLine(title),
      own.map((one) => `"${one.case}" (${one.cells.join("; ")}): ${one.reason}`),
    ),
  );
  const limits = weaknesses.slice(0, MOST_WEAKNESSES).map(weaknessText);
  if (weaknesses.length > limits.length)
    limits.push(`and ${weaknesses.length - limits.length} more, which --json lists`);
  const facts = [
    ["subject", some(subjects)],
    ["hosts", hosts.length > 0 ? `opencode ${hosts.join(", ")}` : ""],
    ...coverageLines(judgement).map((line) => ["ran", line]),
    ["results", tallyText(judgement)],
  ].flatMap(([name = "", value]) => (value ? `${name.padEnd(8)} ${oneLine(value)}` : []));
  return paragraphs([
    ...known,
    list("Notes", notes),
    list("Not judged", gaps),
    list("Failures", faults),
    list(WEAKNESSES, limits),
    [
      ...facts,
      `verdict  ${paint.bold(color(verdict))}`,
      ...(meaning ? [`         ${oneLine(meaning)}`] : []),
      `ledger   ${oneLine(ledger)}`,
      `head     ${head}`,
    ],
  ]);
}

export const list = (title: string, items: string[]): string[] =>
  items.length > 0
    ? [paint.bold(title), ...items.map((item) => `  - ${clip(oneLine(item.replace(/\s*\n\s*/g, " ")), 2000)}`)]
    : [];

export const paragraphs = (groups: string[][]): string =>
  groups.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n");

export const row = (name: string, value: string): string => `  ${name.padEnd(9)} ${value}`;

export const paintPatch = (line: string): string =>
  line.startsWith("+") ? paint.green(line) : line.startsWith("-") ? paint.red(line) : line;

const MARGIN = `\n${" ".repeat(10)}`;
const NEXT_LINE = `${MARGIN}│ `;

/** A named value of several lines. The bar keeps a line that starts with `::` from being a command to CI. */
export function block(name: string, value: string): string {
  const lines = linesOf(value);
  // A case is to be pasted, so none of it is cut, and it has no bar unless it needs one.
  if (name === "case") {
    const needsBar = lines.some((line) => /^\s*::/.test(line));
    return row(name, lines.join(needsBar ? NEXT_LINE : `${MARGIN}  `).replace(/ +$/gm, ""));
  }
  // The end of a request or a log matters most. A screen of the TUI fits whole.
  const kept =
    lines.length > 32 ? [...lines.slice(0, 4), `… ${lines.length - 16} lines …`, ...lines.slice(-12)] : lines;
  return row(name, kept.map((line) => clip(line, 600)).join(NEXT_LINE));
}

function tint(outcome: Outcome, pen: Colors): (text: string) => string {
  if (outcome === "passed") return pen.green;
  if (outcome === "not-applicable") return pen.dim;
  return isFault(outcome) || outcome === "error" ? pen.red : pen.yellow;
}
