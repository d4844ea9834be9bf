import type { Log } from "../log.js";
import type { Capability } from "./guidance.js";
import { PrimeCache } from "./prime-cache.js";
import { type Cue, Recovery } from "./recovery.js";
import { SavedState } from "./saved.js";
import type { Sent } from "./updates.js";

export class Session {
  readonly prime = new PrimeCache();
  readonly recovery = new Recovery();
  parent: string | undefined;
  /** Beads has come up in this session. Until then a break is none of the plugin's business, and nothing is saved. */
  engaged = false;
  hadContext = false;
  sent: Sent | undefined;
  lastRequest: { at: number; agent: string | undefined; capability: Capability } | undefined;
  /** The agent of a turn that has reached the model and has neither stopped nor been synced. */
  turnAgent: string | undefined;
  #file: SavedState | undefined;

  constructor(
    readonly id: string,
    file: SavedState,
  ) {
    this.#file = file;
    const saved = file.read();
    if (!saved) return;
    Object.assign(this, { engaged: true, hadContext: saved.hadContext, sent: saved.sent });
    Object.assign(this.recovery, saved.recovery);
  }

  /** What the model knows may be stale: reload prime, and say so once. */
  refresh(cue: Cue): void {
    this.prime.drop();
    if (this.engaged) this.recovery.cue(cue);
    this.save();
  }

  /** After a compaction or a switch the provider's cache is of no use, so the system text may be written anew. */
  startOver(): void {
    this.sent = undefined;
    this.refresh("break");
  }

  stop(what: "execution" | "compaction"): void {
    this.turnAgent = undefined;
    if (this.engaged) this.recovery.recordStop(what);
    this.refresh("break");
  }

  save(): void {
    if (this.engaged) this.#file?.write({ hadContext: this.hadContext, sent: this.sent, recovery: this.recovery });
  }

  close(): void {
    this.#file = undefined;
    this.prime.close();
  }
}

/** The sessions that are known to be in this location. Events about any other find nothing here. */
export class Sessions {
  readonly #byId = new Map<string, Session>();

  constructor(
    private readonly location: string,
    private readonly log: Log,
  ) {}

  get(id: string | undefined): Session | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  open(id: string): Session {
    const session = this.#byId.get(id) ?? new Session(id, this.#fileOf(id));
    this.#byId.set(id, session);
    return session;
  }

  /** For a session that was deleted or moved, also before this run of the host has seen it. */
  discard(id: string): void {
    this.#byId.get(id)?.close();
    this.#byId.delete(id);
    this.#fileOf(id).remove();
  }

  /** The store has changed, or may have. */
  dropPrimes(): void {
    for (const session of this.#byId.values()) session.prime.drop();
  }

  /** Forgets every session, and leaves what was saved. */
  clear(): void {
    for (const session of this.#byId.values()) session.close();
    this.#byId.clear();
  }

  #fileOf(id: string): SavedState {
    return new SavedState(this.location, id, this.log);
  }
}
