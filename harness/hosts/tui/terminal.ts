import { EventEmitter } from "node:events";
import unicode from "@xterm/addon-unicode11";
import xterm from "@xterm/headless";
import type { ScreenRows } from "../../ledger/screens.js";
import { DEADLINE_MS } from "../connection.js";
import { HostError } from "../errors.js";
import { EXIT_OSC, NoTerminal, type Pty, type Size } from "./pty.js";
import { Recording } from "./recording.js";
import { readRows, readText } from "./screen.js";

/** The mode that a program sets while it draws a frame. */
const SYNCHRONIZED_UPDATE = 2026;

/** A program's terminal, read through an emulator. */
export class Terminal {
  readonly recording: Recording;
  /** The program's exit code, once it has ended. */
  exit?: number;
  readonly exited: Promise<number>;
  readonly #emulator: xterm.Terminal;
  readonly #changes = new EventEmitter<{ change: [] }>().setMaxListeners(0);
  #text = "";
  #rows: ScreenRows = [];
  #relayError?: string;
  /** Counts the frames that were drawn down to the last row, from its first cell, as only a whole redraw is. */
  #redraws = 0;

  constructor(
    readonly pty: Pty,
    size: Size,
  ) {
    this.recording = new Recording(size);
    const emulator = new xterm.Terminal({ cols: size.columns, rows: size.rows, scrollback: 0, allowProposedApi: true });
    this.#emulator = emulator;
    // With the default tables an emoji would take one cell, and the TUI gives it two.
    emulator.loadAddon(new unicode.Unicode11Addon());
    emulator.unicode.activeVersion = "11";
    emulator.onData((reply) => this.exit ?? this.write(reply));
    // A frame can arrive in pieces, so the screen is read between frames.
    emulator.onWriteParsed(() => emulator.modes.synchronizedOutputMode || this.#read());
    let isWhole = false;
    emulator.parser.registerCsiHandler({ final: "H" }, ([row, column]) => {
      isWhole ||= row === emulator.rows && column === 1;
      return false;
    });
    emulator.parser.registerCsiHandler({ prefix: "?", final: "l" }, ([mode]) => {
      if (mode !== SYNCHRONIZED_UPDATE) return false;
      if (isWhole) this.#redraws++;
      isWhole = false;
      this.#read();
      return false;
    });
    emulator.parser.registerOscHandler(EXIT_OSC, (code) => {
      this.exit = Number(code);
      this.#read();
      return true;
    });
    this.exited = new Promise((resolve) =>
      this.#changes.on("change", () => this.exit === undefined || resolve(this.exit)),
    );
    const { stdout, stderr, exited } = pty.launched;
    stdout.on("data", (data: string) => {
      this.recording.output(data);
      emulator.write(data);
    });
    let complaint = "";
    stderr.on("data", (data: string) => {
      complaint += data;
    });
    void exited.then((code) => {
      this.exit ??= code;
      if (complaint && !this.recording.stream) this.#relayError = /^\w*Error.*/m.exec(complaint)?.[0] ?? complaint;
      this.notify();
    });
  }

  /** The screen, with no spaces at the ends of its lines. */
  get text(): string {
    return this.#text;
  }

  /** The same for a message: without secrets, and without the rows that hold no text. */
  get shown(): string {
    return this.recording
      .mask(this.#text)
      .replace(/^[ ┃]*\n/gm, "")
      .trimEnd();
  }

  /** The screen with its colours, and without secrets. */
  get rows(): ScreenRows {
    return this.recording.maskRows(this.#rows);
  }

  write(data: string): void {
    this.pty.send({ write: data });
  }

  /** Writes text as a terminal does that it is pasted into: at once, and with no character taken for a key. */
  paste(text: string): void {
    this.write(`\x1b[200~${text}\x1b[201~`);
  }

  /** Returns once the program has drawn a frame that fills the new size. */
  async resize(size: Size): Promise<void> {
    if (size.columns === this.#emulator.cols && size.rows === this.#emulator.rows) return;
    this.#emulator.resize(size.columns, size.rows);
    this.recording.resize(size);
    this.pty.send({ resize: [size.columns, size.rows] });
    const before = this.#redraws;
    await this.until("draw itself at the new size", () => this.#redraws > before);
  }

  /** Has every wait look again, for one that depends on more than the screen. */
  readonly notify = (): void => void this.#changes.emit("change");

  /** Gives the first value that `find` gives for the screen. `what` completes "The TUI did not …". */
  until<Found>(
    what: string,
    find: (screen: string) => Found | undefined | null | false,
    timeout: number = DEADLINE_MS,
  ): Promise<Found> {
    return new Promise<Found>((resolve, reject) => {
      const end = (settle: () => void): void => {
        clearTimeout(timer);
        this.#changes.off("change", look);
        settle();
      };
      const fail = (kind: HostError["kind"], message: string): void =>
        end(() => reject(new HostError(kind, `${message} Its screen:\n${this.shown}`)));
      const look = (): void => {
        const found = find(this.#text);
        if (found !== undefined && found !== null && found !== false) end(() => resolve(found));
        else if (this.#relayError)
          end(() => reject(new NoTerminal(`No terminal could be opened: ${this.#relayError}`)));
        else if (this.exit !== undefined)
          fail("crashed", `The TUI exited with code ${this.exit}, and did not ${what}.`);
      };
      const timer = setTimeout(fail, timeout, "deadline", `The TUI did not ${what} within ${timeout / 1000} s.`);
      this.#changes.on("change", look);
      look();
    });
  }

  #read(): void {
    this.#text = readText(this.#emulator);
    this.#rows = readRows(this.#emulator);
    this.notify();
  }
}
