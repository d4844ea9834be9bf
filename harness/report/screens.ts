import type { CaseEvent } from "../ledger/events.js";
import { type ScreenRows, type Span, screenRows } from "../ledger/screens.js";
import type { Text } from "../ledger/values.js";
import { linesOf, oneLine } from "./text.js";

type ScreenEvent = Extract<CaseEvent, { kind: "screen" }>;

/** A screen's rows, safe to show. Where redaction has broken their JSON, the plain text stands in. */
export function rowsOf({ rows, text }: ScreenEvent, read: (value: Text) => string): ScreenRows {
  try {
    const parsed = screenRows.parse(JSON.parse(read(rows)));
    return parsed.map((row) => row.map((span) => ({ ...span, text: oneLine(span.text) })));
  } catch {
    return linesOf(read(text)).map((line) => [{ text: line }]);
  }
}

/** A screen for a terminal. */
export function screenLines(event: ScreenEvent, read: (value: Text) => string, inColor: boolean): string[] {
  if (!inColor) return linesOf(read(event.text));
  return rowsOf(event, read).map((row) => row.map(paintSpan).join(""));
}

function paintSpan({ text, fg, bg, bold }: Span): string {
  const rgb = (color: string): string => [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16)).join(";");
  const codes = [0, bold && 1, fg && `38;2;${rgb(fg)}`, bg && `48;2;${rgb(bg)}`].filter((code) => code !== undefined);
  return `\x1b[${codes.join(";")}m${text}\x1b[0m`;
}
