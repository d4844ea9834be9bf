import { setTimeout as delay } from "node:timers/promises";
import type { Step } from "../../../../providers/step.js";
import type { ModelRequest } from "../../../../providers/types.js";
import type { Project } from "../../../api/project.js";
import type { Session } from "../../../api/session.js";
import type { Turn } from "../../../api/turn.js";
import { DEADLINE_MS } from "../../../hosts/connection.js";
import { HostError } from "../../../hosts/errors.js";
import { quote } from "../judges/words.js";
import type { Recording } from "./recording.js";

/** Longer than the countdown of plugins that continue an idle session. */
const QUIET_MS = 2500;
const STRAYS_OF_A_LOOP = 3;

/** `requests` are those that took the turn's steps. */
export type Played = Pick<Turn, "requests" | "agents" | "children">;

/** A turn did not go as scripted, so nothing that builds on it can be judged. */
export class Halt extends Error {}

/** A request that came when the model had had its last word, or after Stop. */
export interface Stray {
  request: ModelRequest;
  afterStop: boolean;
}

/** Drives one project, and keeps apart the requests that the survey asked for and those that it did not. */
export class Walk {
  readonly #taken = new Set<ModelRequest>();
  readonly #unprompted = new Set<ModelRequest>();
  readonly #watched = new Map<string | null, Session>();
  readonly #cutOff = new Set<Session>();
  readonly #stopped = new Set<string | null>();

  constructor(
    readonly project: Project,
    readonly recording: Recording,
  ) {}

  /** Runs a turn to its end, and halts the survey unless the model was asked for every step. */
  async prompt(session: Session, text: string, steps: Step[]): Promise<Played> {
    const taken: ModelRequest[] = [];
    const since = this.recording.events.length;
    const running = session.prompt(text, this.watch(session, steps, taken), { answers: "once" });
    const turn = await inTime("end the turn", running).catch((error) => this.unlessCutOff(session, error));
    const played = { requests: taken, agents: turn?.agents ?? [], children: turn?.children ?? [] };
    if (taken.length === steps.length && (turn?.outcome === "completed" || this.#cutOff.has(session))) return played;
    const how = !turn || turn.outcome === "completed" ? "ended" : turn.outcome;
    throw new Halt(
      `the turn ${how} after ${taken.length} of its ${steps.length} steps${this.causeOf(turn ?? {}, since)}`,
    );
  }

  /** Until the result is called, cuts off each session that loops: it would starve the host, and never end its turn. */
  cutOffLoops(): () => void {
    const timer = setInterval(() => {
      for (const [id, session] of this.#watched) {
        const strays = this.strays.filter(({ request }) => request.session === id);
        if (strays.length < STRAYS_OF_A_LOOP || this.#cutOff.has(session)) continue;
        this.#cutOff.add(session);
        this.discard(session).catch(() => {});
      }
    }, 100);
    return () => clearInterval(timer);
  }

  /** For `catch`: a session that was cut off no longer answers. */
  unlessCutOff(session: Session, error: unknown): undefined {
    if (!(error instanceof HostError && error.kind !== "crashed" && this.#cutOff.has(session))) throw error;
    return undefined;
  }

  /** The steps, noting each request that takes one. From now on any other request of this session is a stray. */
  watch(session: Session, steps: Step[], taken: ModelRequest[] = []): Step[] {
    this.#watched.set(session.id, session);
    return steps.map((step) => ({
      ...step,
      answer: (state) => {
        this.#taken.add(state.request);
        taken.push(state.request);
        return step.answer(state);
      },
    }));
  }

  async stop(session: Session): Promise<void> {
    this.#stopped.add(session.id);
    await session.stop();
  }

  /** Watches while no turn runs. Any request is then a stray, also one from a session of the plugin's own. */
  async settle(): Promise<void> {
    const before = this.project.requests.length;
    await delay(QUIET_MS);
    this.recording.record({ kind: "settle", quietMs: QUIET_MS });
    for (const request of this.project.requests.slice(before)) this.#unprompted.add(request);
  }

  get strays(): Stray[] {
    const isStray = (request: ModelRequest) =>
      request.purpose !== "title" &&
      !this.#taken.has(request) &&
      (this.#unprompted.has(request) || (request.purpose === "turn" && this.#watched.has(request.session)));
    return this.project.requests
      .filter(isStray)
      .map((request) => ({ request, afterStop: this.#stopped.has(request.session) }));
  }

  isRestless(session: Session): boolean {
    return this.strays.some(({ request }) => request.session === session.id);
  }

  /** Ends a session for good, so that a plugin that loops cannot go on with it. */
  async discard(session: Session): Promise<void> {
    await session.delete().catch(unlessRefused);
    await session.stop().catch(unlessRefused);
  }

  /** Why a turn failed. 1.x answers with a bare 500, and gives the reason in an event. */
  causeOf({ error }: Pick<Turn, "error">, since: number): string {
    const events = this.recording.events.slice(since);
    const told = events.find((event) => event.kind === "host-event" && event.name === "session.error");
    const reason = told?.kind === "host-event" ? JSON.parse(String(told.data)).error?.data?.message : undefined;
    return (reason ?? error) ? `: ${quote(String(reason ?? error).split("\n")[0] ?? "", 400)}` : "";
  }
}

/** Gives up on work that a plugin may hold up for ever. */
export async function inTime<Value>(what: string, work: Promise<Value>, limitMs = DEADLINE_MS): Promise<Value> {
  const over = new AbortController();
  const overran = delay(limitMs, undefined, { signal: over.signal }).then(() => {
    throw new HostError("deadline", `The host did not ${what} within ${limitMs / 1000} s.`);
  });
  return Promise.race([work, overran]).finally(() => over.abort());
}

function unlessRefused(error: unknown): void {
  if (!(error instanceof HostError && error.kind === "refused")) throw error;
}
