import type { IBufferCell, IBufferLine, Terminal } from "@xterm/headless";
import type { ScreenRows, Span } from "../../ledger/screens.js";

export const readText = (emulator: Terminal): string =>
  linesOf(emulator)
    .map((line) => line.translateToString(false, 0, emulator.cols).trimEnd())
    .join("\n");

/** Each row as runs of cells that look alike. */
export function readRows(emulator: Terminal): ScreenRows {
  const reused = emulator.buffer.active.getNullCell();
  return linesOf(emulator).map((line) => {
    const spans: Span[] = [];
    for (let column = 0; column < emulator.cols; column++) {
      const cell = line.getCell(column, reused);
      // The cell after a wide character has no width.
      if (!cell?.getWidth()) continue;
      const span = spanOf(cell);
      const last = spans.at(-1);
      if (last && looksAlike(last, span)) last.text += span.text;
      else spans.push(span);
    }
    return spans;
  });
}

const linesOf = ({ buffer: { active }, rows }: Terminal): IBufferLine[] =>
  Array.from({ length: rows }, (_, row) => active.getLine(active.baseY + row) ?? []).flat();

function spanOf(cell: IBufferCell): Span {
  const fg = cell.isFgDefault() ? undefined : colorOf(cell.getFgColor(), cell.isFgRGB());
  const bg = cell.isBgDefault() ? undefined : colorOf(cell.getBgColor(), cell.isBgRGB());
  return {
    text: cell.getChars() || " ",
    ...(cell.isInverse() ? { fg: bg ?? "#000000", bg: fg ?? "#ffffff" } : { fg, bg }),
    bold: cell.isBold() ? true : undefined,
    wide: cell.getWidth() > 1 ? true : undefined,
  };
}

const looksAlike = (one: Span, other: Span): boolean =>
  one.fg === other.fg && one.bg === other.bg && one.bold === other.bold && !one.wide && !other.wide;

function colorOf(value: number, isRgb: boolean): string {
  const rgb = isRgb ? value : fromPalette(value).reduce((sum, part) => sum * 256 + part);
  return `#${rgb.toString(16).padStart(6, "0")}`;
}

// The 256 colours of xterm: 16 basic ones, a cube of 6 by 6 by 6, and 24 greys.
function fromPalette(index: number): number[] {
  if (index < 16) return [1, 2, 4].map((bit) => (index & bit ? 190 : 0) + (index & 8 ? 65 : 0));
  if (index >= 232) return Array(3).fill(8 + 10 * (index - 232));
  return [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + 40 * level);
}
