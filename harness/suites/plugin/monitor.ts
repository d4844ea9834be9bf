import { setTimeout as delay } from "node:timers/promises";
import pTimeout from "p-timeout";
import { DEADLINE_MS } from "../../hosts/connection.js";
import { HostError } from "../../hosts/errors.js";
import type { Fixtures, ModelRequest, Project, Session } from "../../index.js";

/** Longer than the countdown of plugins that continue an idle session. */
const QUIET_MS = 2500;
const LONGEST_REST_MS = 30_000;
const POLL_MS = 50;
/** A session is deleted once it has sent this many requests more than it may. */
const REQUESTS_OF_A_LOOP = 3;

/** A request that came when the model had had its last word, or after Stop. */
export interface Unprompted {
  request: ModelRequest;
  afterStop: boolean;
}

interface Watched {
  session: Session;
  /** How many requests the plugin may send in it by itself. */
  allowance: number;
  stopped?: boolean;
  cutOff?: boolean;
}

/** Watches one project, and tells the requests that scenarios asked for from those that they did not. */
export class Monitor {
  /** The requests that took a step of a script. */
  readonly scripted = new Set<ModelRequest>();
  readonly sessions = new Map<string | null, Watched>();
  readonly deleted: string[] = [];
  readonly #duringRest = new Set<ModelRequest>();
  readonly #timer = setInterval(() => this.#look(), POLL_MS);
  #seen = { requests: 0, at: performance.now() };

  constructor(readonly project: Project) {}

  get unprompted(): Unprompted[] {
    const requests = this.project.requests.filter((request) => this.#isUnprompted(request));
    return requests.flatMap((request) => {
      const { allowance = 0, stopped = false } = this.sessions.get(request.session) ?? {};
      const count = requests.filter(({ session }) => session === request.session).length;
      return count > allowance ? { request, afterStop: stopped } : [];
    });
  }

  /**
   * Waits until no request has come for a while. With `strict`, a request from a session of the plugin's own is
   * unprompted too: after use it may be the background work of a tool.
   */
  async rest(settle: Fixtures["settle"], strict: boolean): Promise<void> {
    const [began, first] = [performance.now(), this.project.requests.length];
    await settle(QUIET_MS);
    const isQuiet = () => this.project.requests.length === first || performance.now() - this.#seen.at > QUIET_MS;
    while (!isQuiet() && performance.now() - began < LONGEST_REST_MS) await delay(POLL_MS);
    if (strict) for (const request of this.project.requests.slice(first)) this.#duringRest.add(request);
  }

  /** Gives up on work that a plugin may hold up for ever. The limit counts from the project's latest request. */
  async inTime<Value>(what: string, work: Promise<Value>, limitMs = DEADLINE_MS): Promise<Value> {
    const done = work.then((value) => ({ value }));
    const began = performance.now();
    for (let left = limitMs; left > 0; left = Math.max(began, this.#seen.at) + limitMs - performance.now()) {
      const result = await pTimeout(done, { milliseconds: left, message: false });
      if (result) return result.value;
    }
    throw new HostError("deadline", `the host did not ${what} within ${limitMs / 1000} s`);
  }

  /** Ends a session for good, so that a plugin that loops cannot go on with it. */
  async discard(session: Session): Promise<void> {
    this.deleted.push(session.id);
    await session.delete().catch(unlessRefused);
    await session.stop().catch(unlessRefused);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #isUnprompted(request: ModelRequest): boolean {
    if (request.purpose === "title" || this.scripted.has(request)) return false;
    return this.#duringRest.has(request) || (request.purpose === "turn" && this.sessions.has(request.session));
  }

  // A session that loops would starve the host, and never end its turn.
  #look(): void {
    const { requests } = this.project;
    if (requests.length === this.#seen.requests) return;
    this.#seen = { requests: requests.length, at: performance.now() };
    const { unprompted } = this;
    for (const [id, watched] of this.sessions) {
      const count = unprompted.filter(({ request }) => request.session === id).length;
      if (watched.cutOff || count < REQUESTS_OF_A_LOOP) continue;
      watched.cutOff = true;
      this.discard(watched.session).catch(() => {});
    }
  }
}

function unlessRefused(error: unknown): void {
  if (!(error instanceof HostError && error.kind === "refused")) throw error;
}
