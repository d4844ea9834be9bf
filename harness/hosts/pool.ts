import { HarnessError } from "./errors.js";
import type { Host } from "./host.js";

/** Releasing a project frees little of a host's memory, so a host is replaced after this many cases. */
const CASES_PER_HOST = 50;
const CASES_PER_HOST_WITH_CATALOG = 16;

/**
 * Keeps a worker's host warm between cases. A case has the host to itself, so that every log line, process and crash
 * belongs to exactly one case.
 */
export class Pool {
  #idle?: Host;
  #uses = new WeakMap<Host, number>();
  #unstartable?: HarnessError;

  constructor(private readonly create: () => Host) {}

  /** The host is given at once, so that its project can be prepared while it starts. */
  take(): { host: Host; ready: Promise<void> } {
    if (this.#unstartable) throw this.#unstartable;
    const idle = this.#idle;
    this.#idle = undefined;
    if (idle?.isAlive) return { host: idle, ready: Promise.resolve() };
    void idle?.destroy();
    const host = this.create();
    const ready = host.start();
    ready.catch((error) => {
      if (error instanceof HarnessError) this.#unstartable = error;
    });
    return { host, ready };
  }

  /** Takes back a host that a case left in order, and destroys any other. */
  async give(host: Host, inOrder: boolean): Promise<void> {
    const uses = (this.#uses.get(host) ?? 0) + 1;
    this.#uses.set(host, uses);
    const isFit = inOrder && host.isAlive && !host.connection.overran && !host.hasClients;
    const most = host.hasBuiltInProviders ? CASES_PER_HOST_WITH_CATALOG : CASES_PER_HOST;
    if (!isFit || uses >= most || this.#idle) return host.destroy();
    host.output.clear("stdout");
    host.output.clear("stderr");
    this.#idle = host;
  }
}
