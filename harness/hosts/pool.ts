import { HarnessError } from "./errors.js";
import type { Host } from "./host.js";
import { HostFiles } from "./reset.js";

/** Releasing a project frees little of a host's memory, so a host is replaced after this many cases. */
const CASES_PER_HOST = 50;
const CASES_PER_HOST_WITH_CATALOG = 16;

const CASES_PER_WATCHING_HOST = 12;

interface Taken {
  host: Host;
  ready: Promise<void>;
  isStarting: boolean;
}

/** After this many failed starts in a row the binary is taken not to start, and later cases do not wait for it. */
const FAILED_STARTS = 3;

/**
 * Keeps a worker's host warm between cases. A case has the host to itself, so that every log line, process and crash
 * belongs to exactly one case.
 */
export class Pool {
  #idle?: Taken;
  readonly #known = new WeakMap<Host, { uses: number; files: HostFiles }>();
  #failedStarts: HarnessError[] = [];

  /** In watch mode a host is replaced sooner, and at once, so that the next edit finds the new one started. */
  constructor(
    private readonly create: () => Host,
    private readonly isWatching = false,
  ) {}

  /** The host is given at once, so that its project can be prepared while it starts. */
  take(): Taken {
    if (this.#failedStarts.length >= FAILED_STARTS) throw this.#failedStarts.at(-1);
    const idle = this.#idle;
    this.#idle = undefined;
    if (idle && (idle.isStarting || (idle.host.isAlive && !idle.host.connection.lostEvents))) return idle;
    void idle?.host.destroy();
    return this.#start();
  }

  #start(): Taken {
    const host = this.create();
    const files = new HostFiles(host);
    this.#known.set(host, { uses: 0, files });
    const ready = host.start().then(async () => {
      files.onStarted();
      await host.driver.watchGlobals?.(host);
      this.#failedStarts = [];
    });
    const taken = { host, ready, isStarting: true };
    ready
      .catch((error) => error instanceof HarnessError && this.#failedStarts.push(error))
      .then(() => Object.assign(taken, { isStarting: false }));
    return taken;
  }

  async close(): Promise<void> {
    await this.#idle?.host.destroy();
  }

  /** Takes back a host that can be brought to its first state, and destroys any other. */
  async give(host: Host, inOrder: boolean): Promise<void> {
    const known = this.#known.get(host);
    const isFit = inOrder && host.isAlive && !host.connection.overran && !host.hasClients;
    const most = host.hasBuiltInProviders ? CASES_PER_HOST_WITH_CATALOG : CASES_PER_HOST;
    const isKept =
      known &&
      isFit &&
      ++known.uses < (this.isWatching ? CASES_PER_WATCHING_HOST : most) &&
      !this.#idle &&
      (await known.files.reset());
    if (!isKept || this.#idle) {
      await host.destroy();
      if (this.isWatching) this.#idle ??= this.#start();
      return;
    }
    host.output.clear("stdout");
    host.output.clear("stderr");
    this.#idle = { host, ready: Promise.resolve(), isStarting: false };
  }
}
