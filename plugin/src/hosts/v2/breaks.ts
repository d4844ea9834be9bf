import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../../context/sessions.js";
import type { RequestEvent } from "./api.js";

interface Watch {
  /** The agent and model of the session's previous request. */
  choice?: string;
  compacting?: boolean;
  announced?: boolean;
  wake?: () => void;
}

// The host may also ask for a summary that it does not use, and then no event comes.
const patience = 1000;

/**
 * The event that announces a compaction or a switch can reach the plugin after the request that follows it. The hooks
 * show that one is due, so that request can wait for it instead of going out with the old prime.
 */
export class Breaks {
  readonly #watches = new WeakMap<Session, Watch>();

  compacting(session: Session): void {
    Object.assign(this.#watch(session), { compacting: true, announced: false });
  }

  announce(session: Session): void {
    Object.assign(this.#watch(session), { announced: true }).wake?.();
  }

  async awaitDue(session: Session, request: RequestEvent): Promise<void> {
    const watch = this.#watch(session);
    const switched = watch.choice !== undefined && watch.choice !== choiceOf(request);
    if (watch.announced || !(watch.compacting || switched)) return;
    const announced = new Promise<void>((wake) => Object.assign(watch, { wake }));
    await Promise.race([announced, sleep(patience, undefined, { ref: false })]);
  }

  served(session: Session, request: RequestEvent): void {
    this.#watches.set(session, { choice: choiceOf(request) });
  }

  #watch(session: Session): Watch {
    const watch = this.#watches.get(session) ?? {};
    this.#watches.set(session, watch);
    return watch;
  }
}

const choiceOf = ({ agent, model }: RequestEvent) => JSON.stringify([agent, model]);
