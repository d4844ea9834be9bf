import type { Evidence } from "../gate/evidence.js";
import type { EventRecord, Ledger } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import { replayCommand } from "./commands.js";
import { type Detail, withDetails } from "./details.js";
import { screenLines } from "./screens.js";
import { sourceLines } from "./source.js";
import { withoutBuiltInDeclarations } from "./steps.js";
import { caseHeading, eventLine, paint, paintPatch, paragraphs, resultRows, row } from "./terminal.js";
import { clip, linesOf } from "./text.js";

const MOST_LINES = 20;

/** One case's result and everything that happened in it, for a terminal. */
export function timelineBlock(evidence: Evidence, result: Result, events: EventRecord[], full: boolean): string {
  const { ledger } = evidence;
  const codeOf = sourceLines(evidence);
  const shown = withDetails(ledger, withoutBuiltInDeclarations(evidence.summary, events)).filter(
    ({ event }) => full || event.kind !== "host-event",
  );
  const lines = shown.flatMap((record, index) => [
    ...(result.attempts && record.attempt !== shown[index - 1]?.attempt ? [`  attempt ${record.attempt}`] : []),
    eventLine(ledger, record),
    ...(codeOf(record.event) ?? []).map((line) => `${INDENT}│ ${line}`),
    ...(record.event.kind === "screenshot" ? [`${INDENT}${ledger.path}/blobs/${record.event.image.blob}`] : []),
    ...(record.event.kind === "screen" ? screenLines(record.event, ledger.text, paint.isColorSupported) : []).map(
      (line) => `  │ ${line}`.trimEnd(),
    ),
    ...record.details.filter(({ extra }) => full || !extra).flatMap((detail) => detailLines(ledger, detail, full)),
  ]);
  return paragraphs([
    [caseHeading(result), ...resultRows(ledger, result)],
    lines,
    [row("replay", replayCommand(ledger.path, result))],
  ]);
}

const INDENT = " ".repeat(16);

function detailLines({ text }: Ledger, { name, value, patch }: Detail, full: boolean): string[] {
  const all = linesOf(text(value));
  const lines = full ? all : all.slice(0, MOST_LINES).map((line) => clip(line, 200));
  if (lines.length < all.length) lines.push(`… and ${all.length - lines.length} more lines, which --full shows`);
  if (lines.length === 1) return [`${INDENT}${paint.dim(`${name}:`)} ${lines[0]}`];
  return [`${INDENT}${paint.dim(`${name}:`)}`, ...lines.map((line) => `${INDENT}│ ${patch ? paintPatch(line) : line}`)];
}
