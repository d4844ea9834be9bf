// vitest ends its workers after each run, and their hosts with them. These wait for the next run instead.
import { EventEmitter } from "node:events";
import {
  BaseSequencer,
  ForksPoolWorker,
  type PoolOptions,
  type PoolRunnerInitializer,
  type PoolWorker,
  type TestSpecification,
  type WorkerRequest,
} from "vitest/node";

const NAME = "assay-warm";

/** By project. A worker's warm host is of that project's cell. */
const idle = new Map<string, Set<ForksPoolWorker>>();

export const warmPool: PoolRunnerInitializer = { name: NAME, createPoolWorker: (options) => new WarmWorker(options) };

/** Runs files in the order given, which has the failures first. */
export class GivenOrder extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return files;
  }
}

class WarmWorker implements PoolWorker {
  readonly name = NAME;
  readonly #idle: Set<ForksPoolWorker>;
  readonly #fork: ForksPoolWorker;
  readonly #isWarm: boolean;
  readonly #events = new EventEmitter();
  readonly #forwarded = ["message", "error", "exit"].map(
    (event) => [event, (value: unknown): void => void this.#events.emit(event, value)] as const,
  );
  /** vitest asks a worker to stop only when its last file has ended. Any other is killed. */
  #hasFinished = false;

  constructor(options: PoolOptions) {
    this.#idle = idle.get(options.project.name) ?? new Set();
    idle.set(options.project.name, this.#idle);
    const [warm] = this.#idle;
    this.#isWarm = warm !== undefined;
    this.#fork = warm ?? new ForksPoolWorker(options);
    this.#idle.delete(this.#fork);
  }

  on(event: string, listener: (value: unknown) => void): void {
    this.#events.on(event, listener);
  }

  off(event: string, listener: (value: unknown) => void): void {
    this.#events.off(event, listener);
  }

  deserialize(data: unknown): unknown {
    return data;
  }

  async start(): Promise<void> {
    if (!this.#isWarm) {
      const [fork, waiting] = [this.#fork, this.#idle];
      await fork.start();
      fork.on("exit", () => waiting.delete(fork));
    }
    for (const [event, forward] of this.#forwarded) this.#fork.on(event, forward);
  }

  send(message: WorkerRequest): void {
    const type = message.__vitest_worker_request__ ? message.type : undefined;
    this.#hasFinished ||= type === "stop";
    const answer = type === "stop" ? "stopped" : type === "start" && this.#isWarm ? "started" : undefined;
    if (answer) queueMicrotask(() => this.#events.emit("message", { type: answer, __vitest_worker_response__: true }));
    else this.#fork.send(message);
  }

  async stop(): Promise<void> {
    for (const [event, forward] of this.#forwarded) this.#fork.off(event, forward);
    if (this.#hasFinished) this.#idle.add(this.#fork);
    else await this.#fork.stop();
  }
}
