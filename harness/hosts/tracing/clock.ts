import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { listenOnLoopback } from "../../../providers/ports.js";
import type { ClockReply, ClockRequest } from "./types.js";
import { CLOCK_VARIABLE } from "./variables.js";

/** A host answers sooner, unless something blocks its event loop. */
const ANSWER_MS = 20_000;

/** Tells when the traced plugins of a host are at rest, and brings their timers forward. */
export class Clock {
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket)).unref();
  /** For each host process: who waits for an answer. It answers in the order in which it was asked. */
  readonly #hosts = new Map<Socket, ((reply: ClockReply) => void)[]>();

  /** Listens on loopback. */
  static async start(): Promise<Clock> {
    const clock = new Clock();
    await listenOnLoopback(clock.#server);
    return clock;
  }

  /** Variables for a host whose traced plugins are to connect. They connect again after a restart. */
  get env(): Record<string, string> {
    return { [CLOCK_VARIABLE]: String((this.#server.address() as AddressInfo).port) };
  }

  /**
   * Returns once the plugins have no work under way. Then it brings their earliest timers forward, and stops after the
   * first one that makes them call the host or start other work, so that the caller can wait for the host and ask again.
   * `first` begins a new rest, and with it the count of ticks.
   */
  advance({ first }: { first: boolean }): Promise<ClockReply> {
    return this.#ask({ fire: true, first });
  }

  /** Only waits for the work under way. It fires no timer. */
  async settle(): Promise<void> {
    await this.#ask({ fire: false, first: false });
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#hosts.keys()) socket.destroy();
  }

  #accept(socket: Socket): void {
    const waiting: ((reply: ClockReply) => void)[] = [];
    this.#hosts.set(socket.unref(), waiting);
    createInterface(socket)
      .on("line", (line) => waiting.shift()?.(JSON.parse(line)))
      .on("error", () => socket.destroy());
    socket.on("close", () => {
      this.#hosts.delete(socket);
      for (const answer of waiting) answer({ busy: false, blind: false });
    });
  }

  async #ask(request: ClockRequest): Promise<ClockReply> {
    const asked = [...this.#hosts].map(
      ([socket, waiting]) =>
        new Promise<ClockReply>((resolve) => {
          const timer = setTimeout(resolve, ANSWER_MS, { busy: false, blind: true });
          waiting.push((reply) => {
            clearTimeout(timer);
            resolve(reply);
          });
          socket.write(`${JSON.stringify(request)}\n`);
        }),
    );
    const replies = await Promise.all(asked);
    return { busy: replies.some(({ busy }) => busy), blind: replies.some(({ blind }) => blind) };
  }
}
