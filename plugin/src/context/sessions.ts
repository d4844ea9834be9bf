import type { Capability } from "./guidance.js";
import { PrimeCache } from "./prime-cache.js";
import { type Cue, Recovery } from "./recovery.js";

export class Session {
  readonly prime = new PrimeCache();
  readonly recovery = new Recovery();
  /** Beads has come up in this session. Until then a break is none of the plugin's business. */
  engaged = false;
  hadContext = false;
  /** Counts the breaks, so that a request can tell that it was stopped while it waited. */
  stops = 0;
  lastRequest: { at: number; agent: string | undefined; capability: Capability } | undefined;
  /** The agent of a turn that has reached the model and has neither stopped nor been synced. */
  turnAgent: string | undefined;

  constructor(
    readonly id: string,
    readonly parent: string | undefined,
  ) {}

  /** What the model knows may be stale: reload prime, and say so once. */
  refresh(cue: Cue): void {
    this.prime.drop();
    if (this.engaged) this.recovery.cue(cue);
  }

  stop(what: "execution" | "compaction"): void {
    this.stops += 1;
    this.turnAgent = undefined;
    this.refresh("break");
    if (this.engaged) this.recovery.recordStop(what);
  }
}

/** The sessions that are known to be in this location. Events about any other find nothing here. */
export class Sessions {
  readonly #byId = new Map<string, Session>();

  get(id: string | undefined): Session | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  open(id: string, parent: string | undefined): Session {
    const session = this.#byId.get(id) ?? new Session(id, parent);
    this.#byId.set(id, session);
    return session;
  }

  discard(id: string): void {
    this.#byId.get(id)?.prime.close();
    this.#byId.delete(id);
  }

  /** The store has changed, or may have. */
  dropPrimes(): void {
    for (const session of this.#byId.values()) session.prime.drop();
  }

  clear(): void {
    for (const id of this.#byId.keys()) this.discard(id);
  }
}
