import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../../context/sessions.js";

// The host may also ask for a summary that it does not use, and then no event comes.
const patience = 1000;

/**
 * The event that ends a compaction can reach the plugin after the request that follows it. The hook shows that one is
 * due, so that request can wait for it instead of going out with the old prime.
 */
export class Compactions {
  readonly #running = new WeakMap<Session, { end(): void; ended: Promise<void> }>();

  begin(session: Session): void {
    let end = () => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.#running.set(session, { end, ended });
  }

  end(session: Session): void {
    this.#running.get(session)?.end();
  }

  async awaitEnd(session: Session): Promise<void> {
    const running = this.#running.get(session);
    if (!running) return;
    await Promise.race([running.ended, sleep(patience, undefined, { ref: false })]);
    this.#running.delete(session);
  }
}
