import { once } from "node:events";
import { chmod } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { Relayed } from "../answers.js";
import { parseArguments } from "../dialects/codec.js";
import { CODECS } from "../dialects/index.js";
import { readBody, tooLarge } from "../receive.js";
import { FATAL_HEADER, providerHeaders } from "./exchange.js";
import { inspect } from "./inspect.js";
import { type Endpoint, type Fatal, fatalOf, forward, withoutKey } from "./upstream.js";

export interface RelayOptions {
  /** The path of the Unix socket to listen on. */
  socket: string;
  endpoint: Endpoint;
  /** For the whole run. The response that crosses the limit on tokens is the last. */
  limits: { requests: number; tokens: number };
  /** Called at most once. Requests under way are dropped, and nothing more is forwarded. */
  onFatal(fatal: Fatal): void;
}

export interface Relay {
  /** What has been forwarded. A response that states no usage counts as a token for every four bytes, both ways. */
  spent: { requests: number; tokens: number };
  close(): Promise<void>;
}

/** The one part of a run that holds the real key and reaches the network. */
export async function startRelay(options: RelayOptions): Promise<Relay> {
  const forwarder = new Forwarder(options);
  const server = createServer(async (incoming, response) => {
    const hangUp = new AbortController();
    response.once("close", () => hangUp.abort());
    try {
      const { status, headers, body } = await forwarder.answer(incoming, hangUp);
      response.writeHead(status, headers).end(body);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(options.socket), "listening");
  await chmod(options.socket, 0o600);
  return {
    spent: forwarder.spent,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

class Forwarder {
  readonly spent = { requests: 0, tokens: 0 };
  readonly #options: RelayOptions;
  readonly #underWay = new Set<AbortController>();
  #fatal: Fatal | undefined;

  constructor(options: RelayOptions) {
    this.#options = options;
  }

  async answer(incoming: IncomingMessage, hangUp: AbortController): Promise<Relayed> {
    const { dialect } = this.#options.endpoint;
    if (incoming.url !== CODECS[dialect].pathFor("m"))
      return refuse(`The live endpoint speaks the ${dialect} dialect only.`);
    const raw = await readBody(incoming);
    if (!raw) return refuse(`The request was refused: ${tooLarge().message}.`);
    const body = parseArguments(raw.toString());
    if (typeof body !== "object" || body === null) return refuse("The request is not a JSON object.");
    const fatal = this.#fatal ?? this.#pastLimit();
    if (fatal) return this.#end(fatal);
    this.#underWay.add(hangUp);
    return this.#forward(body, raw.length, hangUp.signal, providerHeaders(incoming.headers)).finally(() =>
      this.#underWay.delete(hangUp),
    );
  }

  async #forward(body: object, size: number, signal: AbortSignal, headers: Record<string, string>): Promise<Relayed> {
    const { endpoint } = this.#options;
    this.spent.requests += 1;
    try {
      const response = await forward(endpoint, body, signal, headers);
      const found = inspect(response);
      if (response.status === 200) this.spent.tokens += found.tokens ?? estimate(size + response.body.length);
      const fatal = fatalOf(response, found, endpoint);
      return fatal ? this.#end(fatal) : response;
    } catch (error) {
      this.spent.tokens += estimate(size);
      if (signal.aborted && !this.#fatal) throw error;
      const { message, code } = error as NodeJS.ErrnoException;
      return this.#end({
        cause: "endpoint",
        message: `The endpoint gave no whole answer: ${withoutKey(message || String(code), endpoint.key)}.`,
        remedy: "Check the base URL, and that the server is running.",
      });
    }
  }

  #pastLimit(): Fatal | undefined {
    const { limits } = this.#options;
    const cause = (["requests", "tokens"] as const).find((name) => this.spent[name] >= limits[name]);
    if (!cause) return undefined;
    const message = `The live run has reached its limit of ${limits[cause]} ${cause}.`;
    return { cause, message, remedy: `Raise the limit on ${cause}, or run fewer live cases.` };
  }

  #end(fatal: Fatal): Relayed {
    if (!this.#fatal) {
      this.#fatal = fatal;
      for (const request of this.#underWay) request.abort();
      this.#options.onFatal(fatal);
    }
    return refuse(this.#fatal.message);
  }
}

const estimate = (bytes: number) => Math.ceil(bytes / 4);

const refuse = (body: string): Relayed => ({ kind: "relayed", status: 400, headers: { [FATAL_HEADER]: "1" }, body });
