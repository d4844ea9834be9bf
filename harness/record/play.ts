// Plays a history in a project, and notes what came of each action.

import { setTimeout as delay } from "node:timers/promises";
import { fault } from "../../providers/faults.js";
import { hold } from "../../providers/hold.js";
import type { Step } from "../../providers/step.js";
import { call, maybe, reasoning, say, shell, subagent, summary, together } from "../../providers/steps.js";
import type { ModelRequest } from "../../providers/types.js";
import type { Session } from "../driver/session.js";
import type { RunningTurn, Turn } from "../driver/turn.js";
import { HostError } from "../hosts/errors.js";
import { isBuiltInTool } from "../hosts/tool-names.js";
import {
  type Action,
  ASKED_COMMAND,
  DRAFT_NAME,
  type History,
  longCommand,
  type ModelStep,
  PLAIN_TEXT,
  PROJECT,
  type PromptAction,
  SCRATCH_PREFIX,
  stepsIn,
  TASK,
  type ToolUse,
} from "./actions.js";
import { type CallWithIds, followIds } from "./imported/ids.js";
import type { Lockstep } from "./lockstep.js";
import type { Played, PlayedAction } from "./recording.js";
import { AGREES, type Turns } from "./turns.js";

let markers = 0;

export async function playHistory(name: string, history: History, turns: Turns, lockstep: Lockstep): Promise<Played> {
  const played: Played = { name, history, actions: [] };
  try {
    const player = new Player(turns, lockstep, await turns.session(history.session), { ...history.session });
    for (const [at, action] of history.actions.entries()) {
      const result = await player.play(action, history.actions[at + 1]?.atOnce !== true);
      played.actions.push(result);
      if (!result.info) break;
    }
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    played.failure = { message: error.message, timed: error.kind === "deadline", crashed: error.kind === "crashed" };
  }
  return played;
}

class Player {
  /** Of the current action. */
  #taken: ModelRequest[] = [];
  #stopped = false;
  #subagent?: string;
  readonly #callWithIds: CallWithIds;

  constructor(
    private readonly turns: Turns,
    private readonly lockstep: Lockstep,
    private session: Session,
    private readonly chosen: PlayedAction["chosen"],
  ) {
    this.#callWithIds = followIds(turns.project);
  }

  async play(action: Action, rests: boolean): Promise<PlayedAction> {
    const { turns } = this;
    const { project } = turns;
    const earlier = { requests: project.requests.length, calls: project.trace.calls.length };
    [this.#taken, this.#stopped] = [[], false];
    turns.followUps(this.session).length = 0;
    const turn = await this.#act(action).catch(async (error) => {
      if (error instanceof HostError && error.kind === "deadline") await turns.monitor.discard(this.session);
      throw error;
    });
    if (rests) await this.lockstep.rest();

    const { session } = this;
    const followUps = [...turns.followUps(session)];
    const ids = [session.id, ...this.#taken.map((request) => request.session)];
    this.#subagent = this.#taken.findLast(({ parent }) => parent === session.id)?.session ?? this.#subagent;
    const later = followUps.length > 0 ? await turns.finish(session, session.messages()) : undefined;
    const lastAgent = later?.findLast(({ role }) => role === "assistant")?.agent;
    const calls = project.trace.calls.slice(earlier.calls);
    return {
      action,
      session: session.id,
      chosen: { ...this.chosen },
      outcome: turn?.outcome,
      error: turn?.error,
      requests: this.#taken,
      followUps,
      titleRequest: project.requests
        .slice(earlier.requests)
        .find((request) => request.purpose === "title" && request.session === session.id),
      calls: turn?.calls ?? [],
      agents: [...(turn?.agents ?? []), ...(lastAgent ? [lastAgent] : [])],
      stopped: this.#stopped,
      info: turns.isCutOff(session) ? undefined : await turns.finish(session, session.info()),
      errors: calls.filter((each) => each.error && ids.includes(each.session ?? "")),
      asked: (followUps[0] ? project.trace.calls : calls)
        .flatMap(({ deeds }) => deeds)
        .filter(({ detail }) => ids.some((id) => id && detail?.includes(id))),
    };
  }

  async #act(action: Action): Promise<Turn | undefined> {
    const { turns, session, chosen } = this;
    const finish = <Value>(work: Promise<Value>) => turns.finish(session, work, `finish the action "${action.kind}"`);
    switch (action.kind) {
      case "prompt":
        return this.#prompt(action);
      case "command":
        return finish(session.command(action.name, action.args, this.#script([maybe(say("Done."))]), AGREES));
      case "compaction":
        return finish(session.compact(this.#script([maybe(summary())])));
      case "agent":
        chosen.agent = action.name;
        return void (await session.switchAgent(action.name));
      case "model":
        chosen.model = action.name;
        return void (await session.switchModel(action.name));
      case "restart":
        return void (await this.lockstep.restart());
      case "undo":
      case "redo":
        // Where the plugin kept a prompt from being stored there is nothing to undo, and the history ends.
        return void (await finish(session[action.kind]()).catch((error) => {
          if (error instanceof HostError) throw error;
          return turns.monitor.discard(session);
        }));
      case "fork":
        // The host names a fork itself.
        chosen.title = undefined;
        this.session = turns.watch((await finish(session.fork())) ?? session);
        return undefined;
      case "delete":
      case "new session":
        if (action.kind === "delete") await turns.monitor.discard(session);
        this.session = await turns.session(chosen);
        this.#subagent = undefined;
        return undefined;
    }
  }

  async #prompt(action: PromptAction): Promise<Turn | undefined> {
    const { turns, session } = this;
    const stop = stepsIn(action).find((step) => "stop" in step)?.stop;
    const marker = `${SCRATCH_PREFIX}.started-${++markers}`;
    const held = hold(say("Let me think."), { midStream: true });
    const stops = {
      "the answer": held,
      "a command": shell(longCommand(marker)),
      "a permission prompt": shell(ASKED_COMMAND),
    };
    const steps = this.#stepsFor(action.steps, stops[stop ?? "the answer"]);
    const answers = stop === "a permission prompt" ? undefined : action.declines ? "reject" : "once";
    const options = { ...AGREES, answers, files: action.files } as const;
    const running = session.start(action.text, action.queued ? this.#script([held]) : steps, options);
    const done = turns.finish(session, running.done);
    const ended = done.then(() => false);
    ended.catch(() => {});
    if (action.queued && (await Promise.race([held.reached, ended]))) {
      const next = session.start(action.queued, steps, options);
      await turns.finish(session, next.accepted);
      held.release();
      await done;
      return turns.finish(session, next.done);
    }
    const reached = {
      "the answer": () => held.reached,
      "a command": () => this.#untilExists(marker, ended),
      "a permission prompt": () => untilAsked(running),
    };
    this.#stopped = stop !== undefined && Boolean(await Promise.race([reached[stop](), ended]));
    if (this.#stopped) await turns.stop(session);
    return done;
  }

  #stepsFor(steps: ModelStep[], stop: Step): Step[] {
    const { directory } = this.turns.project;
    const draft = `${DRAFT_NAME}-${++markers}`;
    const place = (input: ToolUse["input"]) =>
      inProject(JSON.parse(JSON.stringify(input).replaceAll(DRAFT_NAME, draft)), directory);
    const thinking = (thought: string | undefined, step: Step) => (thought ? reasoning(thought, step) : step);
    const stepFor = (step: ModelStep): Step => {
      if ("say" in step) return thinking(step.thought, say(step.say.repeat(step.times ?? 1)));
      if ("fault" in step) return fault[step.fault]();
      if ("summary" in step) return maybe(summary());
      if ("stop" in step) return stop;
      if ("calls" in step) {
        const calls = step.calls.map(({ tool, input, recorded }) =>
          recorded && !isBuiltInTool(tool)
            ? this.#callWithIds(tool, place(input), recorded.output)
            : call(tool, place(input)),
        );
        return thinking(step.thought, together(...(step.remark ? [say(step.remark)] : []), ...calls));
      }
      const resume = step.resumes ? this.#subagent : undefined;
      return subagent(
        step.subagent,
        step.task ?? TASK,
        this.#stepsFor(step.steps, stop),
        resume ? { resume } : undefined,
      );
    };
    return this.#script(steps.map(stepFor));
  }

  #script(steps: Step[]): Step[] {
    return this.turns.script(steps, this.#taken);
  }

  // A watcher for each command would run into the machine's limit on them.
  async #untilExists(marker: string, ended: Promise<boolean>): Promise<boolean> {
    while (await Promise.race([ended, delay(20, true)])) if (await this.turns.project.exists(marker)) return true;
    return false;
  }
}

async function untilAsked(running: RunningTurn): Promise<boolean> {
  for (;;) {
    const prompt = await running.permission().catch(() => undefined);
    if (!prompt) return false;
    if (prompt.tool === "shell") return true;
    await prompt.answer("once");
  }
}

/** An input for a project. With `mark`, its free texts name that project, so that they can be found again. */
export function inProject<Value>(input: Value, directory: string, mark?: string): Value {
  const text = JSON.stringify(input).replaceAll(PROJECT, JSON.stringify(directory).slice(1, -1));
  return JSON.parse(text, (_, value) => (mark && value === PLAIN_TEXT ? `${PLAIN_TEXT}-${mark}` : value));
}
