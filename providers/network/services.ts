import { hostname } from "node:os";
import { inspect } from "node:util";
import { decoded } from "../receive.js";
import { answerHousekeeping, answerRefresh, BUILT_IN, isHostsModelRequest, isProviderHost } from "./built-in.js";
import { type Exchange, toRequest } from "./exchange.js";
import type { Listener } from "./network.js";
import { toModel } from "./to-model.js";

/** Plays one host name. `Response.error()` drops the connection, and a promise that never settles stays silent. */
export type Service = (request: Request, context: ServiceContext) => Response | Promise<Response>;

export interface ServiceContext {
  /** Has the script answer a request for a model, whatever its address. */
  toModel(request: Request): Promise<Response>;
}

/** A request that left the host. */
export interface Traffic {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
  /** 0 while there is no response, and where none came. */
  status: number;
}

export type Ending = "answered" | "dropped" | "no-service" | "unanswered" | "unreadable";

export interface ServicesOptions {
  /** By host name, `*.domain` or `*`. */
  services: Record<string, Service>;
  scriptUrl: string;
  /** Those that have a credential. Even an empty list has the script answer at the addresses of the built-in ones. */
  providers?: string[];
  /** Called once for each request, before the client has the end of its response. */
  onEnd(traffic: Traffic, ending: Ending, response: string): void;
  onError(name: string, traffic: Traffic, error: unknown): void;
}

/** A host can ask in a loop, with no delay, for as long as it is answered. */
export const MOST_TRAFFIC = 5000;
const LONGEST_KEPT_RESPONSE = 2 ** 20;

/** The outside world of one project: it picks who answers each request, and lists the requests. */
export class Services implements Listener {
  /** Whether requests past `MOST_TRAFFIC` were dropped. */
  overflowed = false;
  readonly #options: ServicesOptions;
  readonly #services: Map<string, Service>;
  readonly #requests: Traffic[] = [];
  readonly #scripted = new WeakSet<Traffic>();
  readonly #asked = new Set<string>();
  readonly #contacts = new Map<string, Traffic>();
  /** For each request under way, the function that reports its end. */
  readonly #open = new Set<(ending: Ending) => void>();

  constructor(options: ServicesOptions) {
    this.#options = options;
    this.#services = new Map(Object.entries(options.services).map(([name, service]) => [name.toLowerCase(), service]));
  }

  /** The requests in order, then the names that were contacted without one that could be read. */
  get traffic(): Traffic[] {
    return [...this.#requests, ...this.#unreadable().map(([, contact]) => contact)];
  }

  /** The key of the service that plays a host name. The most specific one wins. */
  keyFor(name: string): string | undefined {
    const labels = name.split(".");
    const wildcards = labels.map((_, index) => ["*", ...labels.slice(index + 1)].join("."));
    return [name, ...wildcards].find((key) => this.#services.has(key));
  }

  readonly onExchange = (exchange: Exchange): void => {
    const { hostname: name } = exchange.url;
    this.#asked.add(name);
    const unlisted = this.#answerForHost(exchange);
    if (!unlisted) return void this.#serve(exchange, this.keyFor(name));
    void unlisted
      .then((response) => exchange.write(response, () => {}))
      .then(exchange.end, () => exchange.end("broken"));
  };

  onContact(method: "LOOKUP" | "CONNECT", name: string): void {
    const isHosts = name === hostname().toLowerCase() || (this.#options.providers && isProviderHost(name));
    if (isHosts || this.#contacts.size >= MOST_TRAFFIC) return;
    const url = `${method === "LOOKUP" ? "dns" : "tcp"}://${name}`;
    this.#contacts.set(name, { method, url, headers: {}, body: "", status: 0 });
  }

  /** Reports what has not ended. Gives whether a client is still waiting. */
  close(): boolean {
    const isWaiting = this.#open.size > 0;
    for (const end of this.#open) end("unanswered");
    for (const [name, contact] of this.#unreadable()) {
      this.#options.onEnd(contact, this.keyFor(name) ? "unreadable" : "no-service", "");
    }
    return isWaiting;
  }

  // The script records what it was asked and what it answered, so those bodies are not kept twice.
  #report(traffic: Traffic, ending: Ending, response: string): void {
    if (this.#scripted.has(traffic)) this.#options.onEnd({ ...traffic, body: "" }, ending, "");
    else this.#options.onEnd(traffic, ending, response);
  }

  #unreadable(): [string, Traffic][] {
    return [...this.#contacts].filter(([name]) => !this.#asked.has(name));
  }

  /** The answer to a request that is the host's own, and so no traffic. */
  #answerForHost(exchange: Exchange): Promise<Response> | undefined {
    const { url, headers, body } = exchange;
    const housekeeping = answerHousekeeping(exchange, headers);
    if (housekeeping) return Promise.resolve(housekeeping);
    const { providers, scriptUrl } = this.#options;
    if (!providers || !isHostsModelRequest(exchange, headers)) return undefined;
    // Only the host knows the address of any other provider, so there every name without a service counts.
    const isScripted = isProviderHost(url.hostname)
      ? !this.#services.has(url.hostname)
      : providers.some((id) => !BUILT_IN.includes(id)) && !this.keyFor(url.hostname);
    if (!isScripted) return undefined;
    return body ? toModel(scriptUrl, toRequest(exchange)) : Promise.resolve(new Response(null, { status: 413 }));
  }

  async #serve(exchange: Exchange, key: string | undefined): Promise<void> {
    this.overflowed ||= this.#requests.length >= MOST_TRAFFIC;
    if (this.overflowed) return exchange.end("broken");
    const { method, url, headers, body, closed } = exchange;
    const traffic: Traffic = {
      method,
      url: url.href,
      headers,
      body: body ? decoded(body, headers).toString() : "",
      status: 0,
    };
    this.#requests.push(traffic);
    const chunks: Uint8Array[] = [];
    let size = 0;
    const end = (ending: Ending): void => {
      if (this.#open.delete(end)) this.#report(traffic, ending, Buffer.concat(chunks).toString());
    };
    this.#open.add(end);
    closed.addEventListener("abort", () => end(traffic.status ? "answered" : "unanswered"));

    const response = await this.#answer(exchange, traffic, key);
    if (!closed.aborted) traffic.status = response?.status ?? 0;
    const how = await exchange.write(response ?? Response.error(), (chunk) => {
      if (size < LONGEST_KEPT_RESPONSE) chunks.push(chunk.subarray(0, LONGEST_KEPT_RESPONSE - size));
      size += chunk.length;
    });
    end(!response ? "no-service" : how === "whole" ? "answered" : "dropped");
    exchange.end(how);
  }

  async #answer(exchange: Exchange, traffic: Traffic, key: string | undefined): Promise<Response | undefined> {
    const { providers, scriptUrl, onError } = this.#options;
    const refreshed = providers && key !== exchange.url.hostname && answerRefresh(exchange, traffic.body);
    if (refreshed) return refreshed;
    if (key === undefined) return undefined;
    if (!exchange.body) return new Response(null, { status: 413 });
    try {
      const context: ServiceContext = {
        toModel: (request) => {
          this.#scripted.add(traffic);
          return toModel(scriptUrl, new Request(request, { signal: exchange.closed }));
        },
      };
      const response = await this.#services.get(key)?.(toRequest(exchange), context);
      if (!(response instanceof Response)) throw new TypeError(`It returned ${inspect(response)}, and no Response.`);
      if (response.bodyUsed)
        throw new TypeError("It returned a Response that was already used. Make a new one each time.");
      return response;
    } catch (error) {
      if (!(exchange.closed.aborted && (error as Error)?.name === "AbortError")) onError(key, traffic, error);
      return Response.error();
    }
  }
}
