import type { Step } from "../../providers/step.js";
import type { ModelRequest } from "../../providers/types.js";
import type { Project } from "../driver/project.js";
import type { Session, TurnOptions } from "../driver/session.js";
import type { Turn } from "../driver/turn.js";
import { HostError } from "../hosts/errors.js";
import type { SessionOptions } from "../hosts/types.js";
import type { Monitor } from "./monitor.js";

/** A user who allows whatever is asked, and picks the first choice. */
export const AGREES: TurnOptions = { answers: "once", replies: ({ choices }) => choices[0] ?? "Yes" };

/** The sessions of one scenario in one project. */
export class Turns {
  readonly project: Project;

  constructor(
    readonly monitor: Monitor,
    /** Gets the id of each session. */
    private readonly ids: string[] = [],
  ) {
    this.project = monitor.project;
  }

  async session(options: SessionOptions = {}): Promise<Session> {
    return this.watch(await this.project.session(options));
  }

  watch(session: Session): Session {
    this.monitor.sessions.set(session.id, { session, followUps: [] });
    this.ids.push(session.id);
    return session;
  }

  /** Runs a turn that a plugin may refuse or end early on purpose. Gives nothing if its session looped. */
  attempt(session: Session, text: string, steps: Step[], options?: TurnOptions): Promise<Turn | undefined> {
    this.followUps(session).length = 0;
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
      if (error instanceof HostError && error.kind !== "crashed" && this.isCutOff(session)) return undefined;
      throw error;
    });
  }

  async stop(session: Session): Promise<void> {
    await this.finish(session, session.stop(), "stop the turn");
  }

  /** The requests that the plugin has set off in a session since the user's last prompt. */
  followUps({ id }: Session): ModelRequest[] {
    return this.monitor.sessions.get(id)?.followUps ?? [];
  }

  isCutOff({ id }: Session): boolean {
    return this.monitor.sessions.get(id)?.cutOff ?? false;
  }
}
