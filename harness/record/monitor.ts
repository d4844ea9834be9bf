import pTimeout from "p-timeout";
import type { ModelRequest } from "../../providers/types.js";
import type { Project } from "../driver/project.js";
import type { Session } from "../driver/session.js";
import { DEADLINE_MS } from "../hosts/connection.js";
import { HostError } from "../hosts/errors.js";

const POLL_MS = 25;
/** After one prompt a plugin may send this many requests of its own. More are a loop. */
const MOST_FOLLOW_UPS = 25;
/** Once one session has looped, the others need not prove it at such length. */
const FOLLOW_UPS_OF_A_KNOWN_LOOP = 2;

interface Watched {
  session: Session;
  /** Those of the plugin since the user's last prompt. */
  followUps: ModelRequest[];
  /** Set once assay has deleted it. */
  cutOff?: boolean;
}

/** Watches one project, and tells the requests that the script asked for from those that the plugin set off. */
export class Monitor {
  /** The requests that took a step of a script. */
  readonly scripted = new Set<ModelRequest>();
  /** A subagent's session has the entry of its parent. */
  readonly sessions = new Map<string | null, Watched>();
  /** The sessions that wait for the user on purpose, while the project comes to rest. */
  readonly waiting = new Set<string>();
  readonly loops: ModelRequest[][] = [];
  /** Set once the plugin keeps sessions of its own going, which cannot be ended. */
  isRestless = false;
  readonly #timer = setInterval(() => this.#look(), POLL_MS);
  #seen = { requests: 0, at: performance.now() };

  constructor(readonly project: Project) {}

  async rest(): Promise<void> {
    const before = this.project.requests.length;
    await this.project.tryToRest({
      mayRun: (id) => this.waiting.has(id) || this.sessions.get(id)?.cutOff === true,
      givesUp: () => this.#runsAway(before),
    });
    this.#look();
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
    Object.assign(this.sessions.get(session.id) ?? {}, { cutOff: true });
    await session.delete().catch(unlessRefused);
    await session.stop().catch(unlessRefused);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  // A plugin may give each of the user's sessions a few of its own. One that does so for those too never ends.
  #runsAway(since: number): boolean {
    const own = this.project.requests.slice(since).filter(({ session }) => !this.sessions.has(session));
    if (this.isRestless || own.length <= MOST_FOLLOW_UPS + 4 * this.sessions.size) return this.isRestless;
    this.loops.push(own);
    this.isRestless = true;
    return true;
  }

  // A session that loops would starve the host, and never end its turn.
  #look(): void {
    const { requests } = this.project;
    const fresh = requests.slice(this.#seen.requests);
    if (fresh.length > 0) this.#seen = { requests: requests.length, at: performance.now() };
    for (const request of fresh) {
      const parent = this.scripted.has(request) && this.sessions.get(request.parent);
      if (parent) this.sessions.set(request.session, parent);
      const watched = this.sessions.get(request.session);
      if (!watched || watched.cutOff || request.purpose !== "turn" || this.scripted.has(request)) continue;
      const most = this.loops.length > 0 ? FOLLOW_UPS_OF_A_KNOWN_LOOP : MOST_FOLLOW_UPS;
      if (watched.followUps.push(request) <= most) continue;
      this.loops.push(watched.followUps);
      this.discard(watched.session).catch(() => {});
    }
  }
}

export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof HostError && error.kind === "refused")) throw error;
  return undefined;
}
