import { createServer } from "node:net";
import { z } from "zod";
import type { Step } from "../../providers/index.js";
import { listenOnLoopback, pairedPort } from "../../providers/ports.js";
import { HostError } from "../hosts/errors.js";
import { endLeftovers } from "../hosts/leftovers.js";
import { Controls } from "../hosts/tui/controls.js";
import { TuiProcess } from "../hosts/tui/launch.js";
import { NoTerminal } from "../hosts/tui/pty.js";
import { findStrayOutput } from "../hosts/tui/stray.js";
import type { Terminal } from "../hosts/tui/terminal.js";
import type { Decision, Input, PluginState, TurnEnd } from "../hosts/types.js";
import { textOf } from "../ledger/screens.js";
import { Unjudged } from "./case-run.js";
import { hideCredential } from "./credentials.js";
import { whyInvalid } from "./options.js";
import type { ProjectState } from "./project-state.js";
import type { RunningTurn, TurnStarter } from "./turn.js";

export interface TuiOptions {
  /** Runs the TUI with a server of its own, as users start it. Only then does a 1.x plugin share its terminal. */
  alone?: boolean;
  columns?: number;
  rows?: number;
}

const size = { columns: z.int().min(40).max(500), rows: z.int().min(10).max(200) };
const tuiOptions = z.strictObject({ alone: z.boolean(), ...size }).partial();

export async function openTui(
  state: ProjectState,
  session: string,
  starter: TurnStarter,
  options: TuiOptions,
): Promise<Tui> {
  const invalid = whyInvalid(options, tuiOptions);
  if (invalid) throw state.caseRun.trip("config", `The options of tui() are not valid: ${invalid}`);
  try {
    const tui = new Tui(state, session, starter);
    await tui.open(options);
    return tui;
  } catch (error) {
    throw error instanceof NoTerminal ? new Unjudged("blocked", error.message) : error;
  }
}

/** A session as its user sees it in a terminal. */
export class Tui {
  /** The TUI parts of the subject and the other plugins, as the TUI loaded them. */
  plugins: PluginState[] = [];
  readonly #state: ProjectState;
  readonly #session: string;
  readonly #starter: TurnStarter;
  #process!: TuiProcess;
  #controls!: Controls;
  #isAlone = false;
  /** The length of the stream when the TUI was asked to quit. It prints a farewell. */
  #quitAt?: number;
  #closing?: Promise<void>;

  /** @internal */
  constructor(state: ProjectState, session: string, starter: TurnStarter) {
    this.#state = state;
    this.#session = session;
    this.#starter = starter;
  }

  /** @internal */
  async open({ alone: isAskedAlone = false, columns = 100, rows = 30 }: TuiOptions): Promise<void> {
    const state = this.#state;
    const { lease, journal, caseRun, directory } = state;
    const held = createServer().unref();
    caseRun.defer(async () => held.close());
    const port = pairedPort(await listenOnLoopback(held));
    // Under Seatbelt, a TUI could not reach a server of its own on any port but the run's.
    const alone = isAskedAlone && (port === 0 || lease.host.driver.tui.takesPort);
    // The project's plugins would otherwise run twice, on the warm host too.
    if (alone) await state.release();
    const url = alone ? undefined : (state.tuiServer ?? lease.host.connection).url;
    const setup = { directory, session: this.#session, url, port, plugins: state.tuiPlugins() };
    this.#process = new TuiProcess(lease.host, setup, { columns, rows }, ({ type, ...report }) => {
      if (type === "toast" && "variant" in report) state.addToast(report);
    });
    this.#controls = new Controls(this.#terminal);
    caseRun.defer(() => this.#close());
    journal.action(alone ? "start the TUI alone" : "attach the TUI");
    await this.#keepingFailure(async () => {
      this.plugins = await this.#process.plugins();
      state.verifyTuiPlugins(this.plugins);
      await this.#process.untilReady();
      this.#isAlone = alone;
      if (alone) await state.useTuiServer(await this.#process.connect());
    });
  }

  /** Types into the prompt box, and gives the names in the slash menu. */
  async suggestions(typed: string): Promise<string[]> {
    const commands = (await this.#state.workspace.commands()).map(({ name }) => name);
    const names = await this.#keepingFailure(() => this.#controls.suggest(typed, commands));
    await this.screenshot(`the menu for ${typed}`);
    return names;
  }

  start(text: string, steps: Step[]): RunningTurn {
    return this.#starter({ text }, steps, this.#send);
  }

  /** Types a command that the slash menu lists, and its arguments, and sends it. */
  startCommand(name: string, args: string, steps: Step[]): RunningTurn {
    return this.#starter({ command: name, args }, steps, this.#send);
  }

  /** Waits for a permission dialog and chooses its button. Gives the text that the dialog showed. */
  answer(decision: Decision): Promise<string> {
    const { lease, tuiServer, asked, workspace, journal } = this.#state;
    return this.#keepingFailure(async () => {
      const shown = await this.#controls.permission();
      await this.screenshot("a permission dialog");
      await this.#controls.answer(decision, tuiServer ?? lease.host.connection, (id) => {
        const request = asked.find((each) => each.id === id);
        if (request && decision === "reject") workspace.permissions.noteDeclined(request);
        journal.record({ kind: "answer", session: request?.session ?? this.#session, decision, accepted: true });
      });
      return shown;
    });
  }

  async stop(): Promise<void> {
    await this.screenshot("before Stop");
    this.#state.journal.action("press Escape twice");
    await this.#keepingFailure(() => this.#controls.stop());
  }

  /** A `secret` is pasted, and masked in every screen and in the recording. */
  async type(text: string, { secret = false }: { secret?: boolean } = {}): Promise<void> {
    const terminal = this.#running();
    if (secret) {
      terminal.recording.addSecret(text);
      hideCredential(this.#state.journal, "typed", text);
    }
    this.#state.journal.action(secret ? "paste a secret" : `type ${JSON.stringify(text)}`);
    if (secret) terminal.paste(text);
    else terminal.write(text);
  }

  /** `key` is a character or a name, such as `enter`, `escape`, `down` or `ctrl+p`. */
  async press(key: string): Promise<void> {
    this.#running();
    this.#controls.press(key);
    this.#state.journal.action(`press ${key}`);
  }

  /** The text on the screen now. */
  screen(): string {
    return this.#terminal.text;
  }

  /** Waits until the screen shows a text, or with `gone` until it does not. Gives the screen, which the ledger keeps. */
  async until(
    text: string | RegExp,
    { gone = false, timeout }: { gone?: boolean; timeout?: number } = {},
  ): Promise<string> {
    const what = `${gone ? "stop showing" : "show"} ${typeof text === "string" ? JSON.stringify(text) : text}`;
    const shows = (screen: string): boolean =>
      typeof text === "string" ? screen.includes(text) : screen.search(text) >= 0;
    const screen = await this.#keepingFailure(() =>
      this.#terminal.until(what, (now) => shows(now) !== gone && now, timeout),
    );
    await this.screenshot(gone ? `without ${text}` : `with ${text}`);
    return screen;
  }

  /** Returns once the TUI has drawn itself at the new size. */
  async resize(columns: number, rows: number): Promise<void> {
    const invalid = whyInvalid({ columns, rows }, tuiOptions);
    if (invalid) throw new Error(`The size given to resize() is not valid: ${invalid}`);
    this.#state.journal.action(`resize the terminal to ${columns}×${rows}`);
    await this.#keepingFailure(() => this.#running().resize({ columns, rows }));
  }

  /** The lines that something other than the TUI has written to its terminal, such as a plugin's `console.log`. */
  get strayOutput(): string[] {
    const { recording } = this.#terminal;
    return findStrayOutput(recording.mask(recording.stream.slice(0, this.#quitAt)));
  }

  /** Keeps the screen in the ledger. */
  async screenshot(title: string): Promise<void> {
    const { rows } = this.#terminal;
    this.#state.journal.record({ kind: "screen", title, text: textOf(rows), rows: JSON.stringify(rows) });
  }

  /** Quits as a user does, and gives the exit code. A process that is left behind fails the case. */
  async quit(): Promise<number> {
    await this.#close(true);
    return this.#terminal.exit as number;
  }

  get #terminal(): Terminal {
    return this.#process.terminal;
  }

  #running(): Terminal {
    const terminal = this.#terminal;
    if (terminal.exit === undefined && !this.#closing) return terminal;
    throw new Error(`The TUI has ended, and takes no more input. Its last screen:\n${terminal.shown}`);
  }

  readonly #send = (input: Input, onAccepted: () => void): Promise<TurnEnd> => {
    const terminal = this.#running();
    let isAccepted = false;
    const accept = (): void => {
      isAccepted = true;
      onAccepted();
      terminal.notify();
    };
    const submit = async (): Promise<void> => {
      this.#controls.press("enter");
      await terminal.until("start a turn", () => isAccepted);
    };
    return this.#keepingFailure(async () => {
      await this.#controls.fill(input);
      return this.#state.workspace.sessions.follow(this.#session, submit, accept);
    });
  };

  async #keepingFailure<Value>(act: () => Promise<Value>): Promise<Value> {
    try {
      return await act();
    } catch (error) {
      if (!this.#closing) await this.screenshot("at the failure");
      throw error;
    }
  }

  #close(isAsked = false): Promise<void> {
    this.#closing ??= this.#end(isAsked);
    return isAsked ? this.#closing : this.#closing.catch(() => {});
  }

  async #end(isAsked: boolean): Promise<void> {
    const { lease, journal, caseRun, expects } = this.#state;
    const terminal = this.#terminal;
    await this.screenshot("at the end");
    this.#quitAt = terminal.recording.stream.length;
    if (terminal.exit && !expects.hostFailure) {
      caseRun.trip("host", `The TUI exited with code ${terminal.exit}. Its screen:\n${terminal.shown}`);
    }
    try {
      if (isAsked) journal.action("quit the TUI");
      if (this.#isAlone) this.#state.leaveTuiServer();
      // Only a TUI that runs a plugin's code can leave something behind. Any other is spared the wait.
      if (!isAsked && !this.#isAlone && this.plugins.length === 0) return;
      await this.#controls.quit();
      lease.account(await endLeftovers(terminal.pty.processes));
    } catch (error) {
      if (!(error instanceof HostError && expects.hostFailure)) caseRun.trip("host", (error as Error).message);
      throw error;
    } finally {
      await this.#process.kill();
      journal.record({ kind: "asciicast", text: terminal.recording.toAsciicast() });
    }
  }
}
