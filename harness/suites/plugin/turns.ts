import { HostError } from "../../hosts/errors.js";
import type { SessionOptions } from "../../hosts/types.js";
import type { ModelRequest, Session, Step, Turn, TurnOptions } from "../../index.js";
import type { Monitor } from "./monitor.js";
import { quote } from "./words.js";

/** A user who allows whatever is asked, and picks the first choice. */
export const AGREES: TurnOptions = { answers: "once", replies: ({ choices }) => choices[0] ?? "Yes" };

/** How many requests of its own a plugin may send where it has a reason to: more are a loop. */
export const FOLLOW_UPS = 5;

/** `requests` are those that took the turn's steps. */
export type PlayedTurn = Pick<Turn, "requests" | "agents" | "children" | "calls">;

/** A turn did not go as scripted. */
export class TurnError extends Error {}

/** The sessions of one scenario in one project. */
export class Turns {
  constructor(
    private readonly monitor: Monitor,
    /** Gets the id of each session. */
    private readonly ids: string[],
    /** Waits until every scenario of this phase has finished or waits too, and then for a quiet time. */
    readonly rest: () => Promise<void>,
  ) {}

  /** A new session. Any request in it that takes no step is unprompted, once there are more than `allowance`. */
  async session({ allowance = 0, ...options }: SessionOptions & { allowance?: number } = {}): Promise<Session> {
    const session = await this.monitor.project.session(options);
    this.monitor.sessions.set(session.id, { session, allowance });
    this.ids.push(session.id);
    return session;
  }

  /** Runs a turn to its end, and throws unless the model was asked for every step. */
  async prompt(session: Session, text: string, steps: Step[], options?: TurnOptions): Promise<PlayedTurn> {
    const requests: ModelRequest[] = [];
    const running = session.prompt(text, this.script(steps, requests), { ...AGREES, ...options });
    const turn = await this.finish(session, running);
    const isWhole = turn?.outcome === "completed" || this.#watched(session).cutOff;
    if (isWhole && requests.length === steps.length) {
      return { requests, agents: turn?.agents ?? [], children: turn?.children ?? [], calls: turn?.calls ?? [] };
    }
    const how = !turn || turn.outcome === "completed" ? "ended" : turn.outcome;
    throw new TurnError(`the turn ${how} after ${requests.length} of its ${steps.length} steps${causeOf(turn)}`);
  }

  /** Runs a turn that a plugin may refuse or end early on purpose. Gives nothing if its session looped. */
  attempt(session: Session, text: string, steps: Step[], options?: TurnOptions): Promise<Turn | undefined> {
    return this.finish(session, session.prompt(text, this.script(steps), { ...AGREES, ...options }));
  }

  /** The steps, for a turn that the scenario starts itself. `taken` gets each request that takes one. */
  script(steps: Step[], taken: ModelRequest[] = []): Step[] {
    return steps.map((step) => ({
      ...step,
      answer: (context) => {
        this.monitor.scripted.add(context.request);
        taken.push(context.request);
        return step.answer(context);
      },
    }));
  }

  /** Waits for work in a session, within the time limit. Gives nothing if the session was deleted for looping. */
  finish<Value>(
    session: Session,
    work: Promise<Value>,
    what = "end the turn",
    limitMs?: number,
  ): Promise<Value | undefined> {
    return this.monitor.inTime(what, work, limitMs).catch((error) => {
      if (error instanceof HostError && error.kind !== "crashed" && this.#watched(session).cutOff) return undefined;
      throw error;
    });
  }

  async stop(session: Session): Promise<void> {
    this.#watched(session).stopped = true;
    await this.finish(session, session.stop(), "stop the turn");
  }

  hasUnpromptedRequests({ id }: Session): boolean {
    return this.monitor.unprompted.some(({ request }) => request.session === id);
  }

  discard(session: Session): Promise<void> {
    return this.monitor.discard(session);
  }

  #watched({ id }: Session): { stopped?: boolean; cutOff?: boolean } {
    return this.monitor.sessions.get(id) ?? {};
  }
}

/** The first line of a failed turn's error, after a colon. */
export const causeOf = (turn?: Pick<Turn, "error">): string =>
  turn?.error ? `: ${quote(turn.error.split("\n")[0] ?? "", 400)}` : "";
