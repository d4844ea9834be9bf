import { statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import type { Step } from "../../providers/index.js";
import { summary } from "../../providers/steps.js";
import { whyLacking } from "../hosts/features.js";
import type {
  Delivery,
  Input,
  PermissionRequest,
  SessionExport,
  SessionInfo,
  StoredMessage,
  WebUi,
} from "../hosts/types.js";
import { Unjudged } from "./case-run.js";
import { qualifyModel } from "./options.js";
import type { ProjectState } from "./project-state.js";
import type { Replies } from "./questions.js";
import type { Tui, TuiOptions } from "./tui.js";
import { type Act, type Answer, RunningTurn, type Turn } from "./turn.js";
import { openWebPage, type WebPage } from "./web.js";

export interface TurnOptions {
  /** The user's answers to permission prompts: a list for one each, in order, or one answer for all. */
  answers?: Answer | Answer[];
  /** The user's replies to the model's questions. */
  replies?: Replies;
  /** Files of the project to attach. */
  files?: string[];
  /** For input sent while a turn runs. */
  delivery?: Delivery;
}

/** An OpenCode session. Each input comes with the steps that the model answers it with. */
export class Session {
  readonly #state: ProjectState;
  /** Shared by the turns of this session, which may overlap. The script ends when none is running. */
  readonly #turns = { running: 0, hasHistory: false };

  /** @internal */
  constructor(
    state: ProjectState,
    readonly id: string,
    hasHistory = false,
  ) {
    this.#state = state;
    this.#turns.hasHistory = hasHistory;
    state.sessions.add(id);
  }

  /** Runs a turn to its end. A permission prompt or a question that the options do not answer fails the case. */
  prompt(text: string, steps: Step[], options: TurnOptions = {}): Promise<Turn> {
    return this.start(text, steps, { answers: [], replies: [], ...options }).done;
  }

  command(name: string, args: string, steps: Step[], options: TurnOptions = {}): Promise<Turn> {
    return this.startCommand(name, args, steps, { answers: [], replies: [], ...options }).done;
  }

  /** Starts a turn, for a case that acts while it runs. Without `answers` or `replies`, those stay pending. */
  start(text: string, steps: Step[], options: TurnOptions = {}): RunningTurn {
    return this.#send({ text }, steps, options);
  }

  startCommand(name: string, args: string, steps: Step[], options: TurnOptions = {}): RunningTurn {
    return this.#send({ command: name, args }, steps, options);
  }

  /** Opens the session in the host's web UI. Without a browser the case is `blocked`. */
  web(): Promise<WebPage> {
    return openWebPage(this.#state, this.id, (input, steps, send) => this.#send(input, steps, {}, send));
  }

  /** Opens the session in the host's TUI. Without a pseudo-terminal the case is `blocked`. */
  async tui(options: TuiOptions = {}): Promise<Tui> {
    // Most cases need no terminal emulator.
    const { openTui } = await import("./tui.js");
    return openTui(this.#state, this.id, (input, steps, send) => this.#send(input, steps, {}, send), options);
  }

  compact(steps: Step[] = [summary()]): Promise<Turn> {
    this.#state.journal.action("compact the session");
    return this.#run(() => this.#state.workspace.sessions.compact(this.id), steps, { answers: [], replies: [] }).done;
  }

  stop(): Promise<void> {
    this.#state.journal.action("stop");
    return this.#state.workspace.sessions.stop(this.id);
  }

  /** Undoes the last turn, as `/undo` does. The next input makes that final. */
  async undo(): Promise<void> {
    const { journal, workspace, caseRun, hasSnapshots } = this.#state;
    if (!hasSnapshots) {
      const remedy =
        "Open the project with `snapshots: true`, or with `snapshots: false` to leave the files as they are.";
      throw caseRun.trip("config", `session.undo() puts files back only if the host took snapshots. ${remedy}`);
    }
    journal.action("undo the last turn");
    if (!(await workspace.sessions.undo(this.id)))
      throw new Error("The session has no turn to undo. Send a prompt first.");
  }

  /** As `/redo` does: 1.x brings back one undone turn, and 2.x all of them. */
  async redo(): Promise<void> {
    this.#state.journal.action("redo");
    if (await this.#state.workspace.sessions.redo(this.id)) return;
    throw new Error(
      "The session has no turn to redo. Call session.redo() after session.undo(), before any further input.",
    );
  }

  async fork(): Promise<Session> {
    this.#state.journal.action("fork the session");
    return new Session(this.#state, await this.#state.workspace.sessions.fork(this.id), true);
  }

  delete(): Promise<void> {
    this.#state.journal.action("delete the session");
    return this.#state.workspace.sessions.delete(this.id);
  }

  switchAgent(agent: string): Promise<void> {
    this.#state.journal.action(`switch to the agent ${agent}`);
    return this.#state.workspace.sessions.select(this.id, { agent });
  }

  switchModel(model: string): Promise<void> {
    this.#state.journal.action(`switch to the model ${model}`);
    return this.#state.workspace.sessions.select(this.id, { model: qualifyModel(model) });
  }

  async children(): Promise<Session[]> {
    const children = await this.#state.workspace.sessions.children(this.id);
    return children.map(({ id }) => new Session(this.#state, id, true));
  }

  async pending(): Promise<PermissionRequest[]> {
    return (await this.#state.workspace.permissions.pending()).filter(({ session }) => session === this.id);
  }

  /** What the host has stored, oldest first, without what is undone. */
  messages(): Promise<StoredMessage[]> {
    return this.#state.workspace.sessions.messages(this.id);
  }

  /** What `opencode export` would print for this session, parsed. */
  export(): Promise<SessionExport> {
    return this.#state.workspace.sessions.export(this.id);
  }

  info(): Promise<SessionInfo> {
    return this.#state.workspace.sessions.info(this.id);
  }

  #send(typed: Input, steps: Step[], options: TurnOptions, sendInUi?: WebUi["send"]): RunningTurn {
    const { journal, workspace, lease } = this.#state;
    const input = { ...typed, delivery: options.delivery, files: options.files?.map((file) => this.#locate(file)) };
    const lacking = input.delivery && whyLacking(lease.host.binary.version, "delivery");
    if (lacking) throw new Unjudged("not-applicable", lacking);
    const text = "text" in input ? input.text : `/${input.command} ${input.args}`.trim();
    this.#state.typed.push(text);
    journal.record({ kind: "prompt", session: this.id, text });
    if (options.files) journal.action("attach files", options.files);
    const send: Act = (onAccepted) =>
      sendInUi?.(input, onAccepted) ?? workspace.sessions.send(this.id, input, onAccepted);
    return this.#run(send, steps, options);
  }

  // A host would go on without a file that it cannot read.
  #locate(attachment: string): string {
    const { directory, caseRun } = this.#state;
    const path = resolve(directory, attachment);
    if (path.startsWith(dirname(directory) + sep) && statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
    throw caseRun.trip(
      "attachment",
      `Cannot attach ${attachment}: the project has no such file. Add it with open({ files }) or project.write().`,
    );
  }

  #run(act: Act, steps: Step[], { answers, replies }: TurnOptions): RunningTurn {
    const { provider } = this.#state;
    const turns = this.#turns;
    const earlier = turns.hasHistory ? this.messages() : Promise.resolve([]);
    turns.hasHistory = true;
    turns.running++;
    provider.script(this.id, steps);
    const run: Act = (onAccepted) =>
      act(onAccepted).finally(() => {
        if (--turns.running === 0) provider.finish(this.id);
      });
    return new RunningTurn(this.#state, this.id, { earlier, run, answers, replies });
  }
}
