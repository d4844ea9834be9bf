import type { ScreenRows } from "../../ledger/screens.js";
import type { Size } from "./pty.js";

/** A terminal wraps and redraws a secret in pieces, so every piece of this length is masked. */
const PIECE = 5;

/** In characters. A busy TUI draws some tens of thousands a second. */
export const RECORDING_LIMIT: number = 8 * 2 ** 20;

/** What a program has written to its terminal, and when. */
export class Recording {
  stream = "";
  readonly #started = performance.now();
  readonly #events: { time: number; code: "o" | "r" | "m"; data: string }[] = [];
  readonly #pieces = new Set<string>();

  constructor(private readonly size: Size) {}

  output(data: string): void {
    if (this.stream.length > RECORDING_LIMIT) return;
    this.stream += data;
    this.#add("o", data);
    if (this.stream.length > RECORDING_LIMIT) this.#add("m", "The recording is full, and ends here.");
  }

  resize({ columns, rows }: Size): void {
    this.#add("r", `${columns}x${rows}`);
  }

  addSecret(secret: string): void {
    for (let at = 0; at === 0 || at + PIECE <= secret.length; at++) this.#pieces.add(secret.slice(at, at + PIECE));
    this.#pieces.delete("");
  }

  /** Puts a `*` in the place of each character of a secret, so that the layout stays. */
  mask(text: string): string {
    if (this.#pieces.size === 0) return text;
    const masked = text.split("");
    for (const piece of this.#pieces) {
      for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1))
        masked.fill("*", at, at + piece.length);
    }
    return masked.join("");
  }

  maskRows(rows: ScreenRows): ScreenRows {
    const next = readerOf(this.mask(rows.flatMap((row) => row.map(({ text }) => text)).join("")));
    return rows.map((row) => row.map((span) => ({ ...span, text: next(span.text.length) })));
  }

  /** In asciinema's format, version 2. What was typed is not in it. */
  toAsciicast(): string {
    const next = readerOf(this.mask(this.stream));
    const header = { version: 2, width: this.size.columns, height: this.size.rows, env: { TERM: "xterm-256color" } };
    const events = this.#events.map(({ time, code, data }) => [time, code, code === "o" ? next(data.length) : data]);
    return [header, ...events].map((line) => `${JSON.stringify(line)}\n`).join("");
  }

  #add(code: "o" | "r" | "m", data: string): void {
    this.#events.push({ time: Math.round(performance.now() - this.#started) / 1000, code, data });
  }
}

/** Gives the next `length` characters of a text at each call. */
function readerOf(text: string): (length: number) => string {
  let end = 0;
  return (length) => {
    end += length;
    return text.slice(end - length, end);
  };
}
