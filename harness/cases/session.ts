import type { Step } from "../../providers/index.js";
import { summary } from "../../providers/steps.js";
import { whyLacking } from "../hosts/features.js";
import type { Delivery, Input, PermissionRequest, SessionInfo, StoredMessage, WebUi } from "../hosts/types.js";
import { qualifyModel } from "./options.js";
import type { Scene } from "./scene.js";
import { Unjudged } from "./trial.js";
import { type Act, type Answer, RunningTurn, type Turn } from "./turn.js";
import { openWebPage, type WebPage } from "./web.js";

export interface TurnOptions {
  /** The user's answers to permission prompts: a list for one each, in order, or one answer for all. */
  answers?: Answer | Answer[];
  /** For input sent while a turn runs. */
  delivery?: Delivery;
}

/** An OpenCode session. Each input carries the model's side of its turn. */
export class Session {
  readonly #scene: Scene;
  /** Shared by the turns of this session, so that only the last of those that overlap ends the script. */
  readonly #state = { running: 0, used: false };

  /** @internal */
  constructor(
    scene: Scene,
    readonly id: string,
    used = false,
  ) {
    this.#scene = scene;
    this.#state.used = used;
    scene.sessions.add(id);
  }

  /** Runs a turn to its end. A permission prompt that `answers` does not cover fails the case. */
  prompt(text: string, steps: Step[], options: TurnOptions = {}): Promise<Turn> {
    return this.start(text, steps, { answers: [], ...options }).done;
  }

  command(name: string, args: string, steps: Step[], options: TurnOptions = {}): Promise<Turn> {
    return this.startCommand(name, args, steps, { answers: [], ...options }).done;
  }

  /** Starts a turn, for a case that acts while it runs. Without `answers`, prompts stay pending. */
  start(text: string, steps: Step[], { delivery, answers }: TurnOptions = {}): RunningTurn {
    return this.#send({ text, delivery }, steps, answers);
  }

  startCommand(name: string, args: string, steps: Step[], { delivery, answers }: TurnOptions = {}): RunningTurn {
    return this.#send({ command: name, args, delivery }, steps, answers);
  }

  /** Opens the session in the host's web UI. Without a browser the case is `blocked`. */
  web(): Promise<WebPage> {
    return openWebPage(this.#scene, this.id, (input, steps, send) => this.#send(input, steps, undefined, send));
  }

  compact(steps: Step[] = [summary()]): Promise<Turn> {
    this.#scene.journal.action("compact the session");
    return this.#run(() => this.#scene.workspace.sessions.compact(this.id), steps, []).done;
  }

  stop(): Promise<void> {
    this.#scene.journal.action("stop");
    return this.#scene.workspace.sessions.stop(this.id);
  }

  async fork(): Promise<Session> {
    this.#scene.journal.action("fork the session");
    return new Session(this.#scene, await this.#scene.workspace.sessions.fork(this.id), true);
  }

  delete(): Promise<void> {
    this.#scene.journal.action("delete the session");
    return this.#scene.workspace.sessions.delete(this.id);
  }

  switchAgent(agent: string): Promise<void> {
    this.#scene.journal.action(`switch to the agent ${agent}`);
    return this.#scene.workspace.sessions.select(this.id, { agent });
  }

  switchModel(model: string): Promise<void> {
    this.#scene.journal.action(`switch to the model ${model}`);
    return this.#scene.workspace.sessions.select(this.id, { model: qualifyModel(model) });
  }

  async children(): Promise<Session[]> {
    const children = await this.#scene.workspace.sessions.children(this.id);
    return children.map(({ id }) => new Session(this.#scene, id, true));
  }

  async pending(): Promise<PermissionRequest[]> {
    return (await this.#scene.workspace.permissions.pending()).filter(({ session }) => session === this.id);
  }

  /** What the host has stored, oldest first. */
  messages(): Promise<StoredMessage[]> {
    return this.#scene.workspace.sessions.messages(this.id);
  }

  info(): Promise<SessionInfo> {
    return this.#scene.workspace.sessions.info(this.id);
  }

  #send(input: Input, steps: Step[], answers: TurnOptions["answers"], by?: WebUi["send"]): RunningTurn {
    const { journal, workspace, lease } = this.#scene;
    const lacking = input.delivery && whyLacking(lease.host.binary.version, "delivery");
    if (lacking) throw new Unjudged("not-applicable", lacking);
    const text = "text" in input ? input.text : `/${input.command} ${input.args}`.trim();
    journal.record({ kind: "prompt", session: this.id, text });
    const send: Act = (onAccepted) => by?.(input, onAccepted) ?? workspace.sessions.send(this.id, input, onAccepted);
    return this.#run(send, steps, answers);
  }

  #run(act: Act, steps: Step[], answers: TurnOptions["answers"]): RunningTurn {
    const { provider } = this.#scene;
    const state = this.#state;
    const earlier = state.used ? this.messages() : Promise.resolve([]);
    state.used = true;
    state.running++;
    provider.script(this.id, steps);
    const run: Act = (onAccepted) =>
      act(onAccepted).finally(() => {
        if (--state.running === 0) provider.finish(this.id);
      });
    return new RunningTurn(this.#scene, this.id, { earlier, run, answers });
  }
}
