import { EventEmitter, setMaxListeners } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { createParser } from "eventsource-parser";
import { z } from "zod";
import { messageOf } from "../errors.js";
import { HarnessError, HostError } from "./errors.js";
import type { HostEvent } from "./types.js";

/** For a host's start and for each call to it. */
export const DEADLINE_MS: number = (Number(process.env.ASSAY_HOST_DEADLINE) || 45) * 1000;

/** A turn is in practice bounded by its case's time-out. */
export const TURN_DEADLINE_MS = 30 * 60_000;

/** A broken socket is heard of before the exit that caused it, and the exit says more. */
const EXIT_GRACE_MS = 5000;

export const LOST_EVENTS =
  "The host closed its event stream, so permission requests and errors may have gone unseen. Look at the host's log.";

export interface CallOptions {
  body?: unknown;
  deadlineMs?: number;
}

/** The HTTP API and the event stream of one host process. Every wait has a deadline, and ends if the host does. */
export class Connection {
  readonly events = new EventEmitter<{ event: [HostEvent] }>().setMaxListeners(0);
  /** A host that overran a deadline may be stuck, and is not used again. */
  overran = false;
  /** Whether the event stream has closed although the host was not asked to end. */
  lostEvents = false;
  isEnding = false;
  readonly #broken = new AbortController();
  // The host closes an idle connection, and a call that reused it at that moment would be lost.
  readonly #agent = new Agent({ keepAlive: false });

  constructor(
    readonly url: string,
    private readonly password: string,
    /** Aborts, with the error to throw, when the host has ended. */
    private readonly ended: AbortSignal,
  ) {
    setMaxListeners(0, this.#broken.signal);
    ended.addEventListener("abort", () => {
      this.#broken.abort(ended.reason);
      this.#agent.destroy();
    });
    if (ended.aborted) this.#broken.abort(ended.reason);
  }

  /** `route` is a method and a path, as in `GET /session`. */
  async call<Reply>(route: string, schema: z.ZodType<Reply>, options: CallOptions = {}): Promise<Reply> {
    const name = route.replace(/\?.*/, "");
    const { response, body } = await this.within(`answer ${name}`, options.deadlineMs, async (signal) => {
      const response = await this.#send(route, options.body, signal);
      return { response, body: await text(response) };
    });
    const status = response.statusCode ?? 0;
    if (status >= 400) throw new HostError("refused", `The host answered ${name} with ${status}: ${body}`, status);
    // An unknown route answers 200 with the web UI.
    if (body && !response.headers["content-type"]?.includes("json")) {
      throw new HarnessError(`This host has no route ${name}. It may be newer than this version of assay.`);
    }
    const reply = schema.safeParse(body ? JSON.parse(body) : undefined);
    if (reply.success) return reply.data;
    throw new HarnessError(`The host's answer to ${name} has an unknown shape:\n${z.prettifyError(reply.error)}`);
  }

  /** Returns once events flow. */
  async subscribe(path: string, parse: (frame: unknown) => HostEvent): Promise<void> {
    const parser = createParser({ onEvent: ({ data }) => this.events.emit("event", parse(JSON.parse(data))) });
    await this.until("open its event stream", { matches: () => true }, async () => {
      const stream = await this.#send(`GET ${path}`, undefined, this.ended);
      stream.setEncoding("utf8").on("data", parser.feed);
      stream.on("error", () => {});
      stream.on("close", () => {
        if (this.isEnding) return;
        this.lostEvents = true;
        setTimeout(() => this.#broken.abort(new HostError("crashed", LOST_EVENTS)), EXIT_GRACE_MS).unref();
      });
    });
  }

  /** Listens first and acts second, so that the event cannot be missed. */
  until(
    what: string,
    { matches, deadlineMs }: { matches: (event: HostEvent) => boolean; deadlineMs?: number },
    act: () => Promise<unknown>,
  ): Promise<HostEvent> {
    return this.within(what, deadlineMs, async (signal) => {
      const seen = new Promise<HostEvent>((resolve) => {
        const listener = (event: HostEvent): void => void (matches(event) && resolve(event));
        this.events.on("event", listener);
        signal.addEventListener("abort", () => this.events.off("event", listener));
      });
      await act();
      return seen;
    });
  }

  /** Runs `work` against the deadline and the host's end. Its signal aborts as soon as any of the three is over. */
  async within<Value>(
    what: string,
    deadlineMs: number | undefined,
    work: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const broken = this.#broken.signal;
    broken.throwIfAborted();
    const limit = deadlineMs ?? DEADLINE_MS;
    const over = new AbortController();
    const cut = new Promise<never>((_, reject) => {
      const timer = setTimeout(() => {
        this.overran = true;
        reject(new HostError("deadline", `The host did not ${what} within ${limit / 1000} s.`));
      }, limit);
      over.signal.addEventListener("abort", () => clearTimeout(timer));
      broken.addEventListener("abort", () => reject(broken.reason), { signal: over.signal });
    });
    try {
      return await Promise.race([cut, work(over.signal).catch((error) => this.#explain(error, cut))]);
    } finally {
      over.abort();
    }
  }

  async #explain(error: unknown, cut: Promise<never>): Promise<never> {
    if (!/^(ECONN|EPIPE)/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
    await Promise.race([cut, new Promise((resolve) => setTimeout(resolve, EXIT_GRACE_MS).unref())]);
    throw new HostError("crashed", `The host dropped the connection: ${messageOf(error)}`);
  }

  #send(route: string, body: unknown, signal: AbortSignal): Promise<IncomingMessage> {
    const [method, path] = route.split(" ");
    const headers = body === undefined ? {} : { "content-type": "application/json" };
    const options = { method, headers, agent: this.#agent, auth: `opencode:${this.password}`, signal };
    return new Promise((resolve, reject) => {
      request(`${this.url}${path}`, options, resolve).on("error", reject).end(JSON.stringify(body));
    });
  }
}
