import { AsyncResource } from "node:async_hooks";
import {
  type Listener,
  MOST_TRAFFIC,
  type Network,
  type Provider,
  Services,
  type Traffic,
} from "../../providers/index.js";
import { messageOf } from "../errors.js";
import type { CaseRun } from "./case-run.js";
import type { Lease } from "./lease.js";
import type { OpenOptions } from "./options.js";
import { trafficEvent } from "./traffic.js";

const UNSEEN =
  "a client that ignores HTTPS_PROXY, such as a WebSocket or an agent of its own, reaches no service in this sandbox, " +
  "and its requests are not listed";

/** The worlds of the projects on a host, the one that the case used last first. */
const worlds = new WeakMap<Lease, World[]>();

/** What one project finds outside its host. It owns the guards on services. */
export class World {
  readonly #services: Services;
  #warned = false;
  #closed = false;

  constructor(
    private readonly caseRun: CaseRun,
    private readonly lease: Lease,
    private readonly network: Network,
    private readonly provider: Provider,
    { services, credentials, expects }: OpenOptions,
  ) {
    // A service runs as part of its case, so that its `expect` counts there.
    const bound = Object.entries(services ?? {}).map(([name, service]) => [name, AsyncResource.bind(service)]);
    this.#services = new Services({
      services: Object.fromEntries(bound),
      scriptUrl: provider.url,
      providers: credentials && Object.keys(credentials),
      onEnd: (traffic, ending, response) => {
        caseRun.journal.record(trafficEvent(traffic, ending, response));
        if (ending !== "no-service" || !services || expects?.unknownHosts) return;
        const remedy = `Add "${new URL(traffic.url).hostname}" to \`services\`, or set \`expects: { unknownHosts: true }\`.`;
        caseRun.trip("no-service", `No service answers ${describe(traffic)}, so it was refused. ${remedy}`);
      },
      onError: (name, traffic, error) => {
        const stack = error instanceof Error ? ownFrames(error) : "";
        caseRun.trip("service", `The service "${name}" failed on ${describe(traffic)}: ${messageOf(error)}${stack}`);
      },
    });
    this.use();
  }

  get traffic(): Traffic[] {
    if (!this.seesAllTraffic && !this.#warned) this.caseRun.journal.action(UNSEEN);
    this.#warned = true;
    return this.#services.traffic;
  }

  get seesAllTraffic(): boolean {
    return this.network.nameServer !== undefined;
  }

  /** The projects of a host share its network, and only a model request says, by its session, which of them made it. */
  use(): void {
    const all = worlds.get(this.lease) ?? [];
    // A case that timed out may still be running, while its host serves the next.
    if (this.#closed || all[0] === this) return;
    worlds.set(this.lease, [this, ...all.filter((world) => world !== this)]);
    this.network.listener = World.#listenerFor(this.lease);
  }

  /** Comes after the project's release, so that what a plugin sends as it unloads is served. */
  close(): void {
    const { lease, caseRun } = this;
    this.#closed = true;
    const rest = worlds.get(lease)?.filter((world) => world !== this) ?? [];
    worlds.set(lease, rest);
    // A client that still waits could try again, during the next case.
    if (this.#services.close()) lease.inOrder = false;
    if (rest.length === 0) this.network.disconnect();
    if (this.#services.overflowed) {
      caseRun.trip("service", `The project made more than ${MOST_TRAFFIC} requests, and the rest were dropped.`);
    }
  }

  static #listenerFor(lease: Lease): Listener {
    const pick = (name: string, sessions: string[] = []): Services | undefined => {
      const all = worlds.get(lease) ?? [];
      const world =
        all.find((each) => sessions.some((id) => each.provider.knows(id))) ??
        all.find((each) => each.#services.keyFor(name)) ??
        all[0];
      return world ? world.#services : undefined;
    };
    return {
      onExchange(exchange) {
        const services = pick(exchange.url.hostname, Object.values(exchange.headers));
        if (services) services.onExchange(exchange);
        else exchange.end("broken");
      },
      onContact: (how, name) => pick(name)?.onContact(how, name),
    };
  }
}

// The query is left out, since it may hold a key.
const describe = ({ method, url }: Traffic): string => `${method} ${url.replace(/\?.*/s, "")}`;

const ownFrames = ({ stack = "" }: Error): string =>
  stack
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !/node:|\/node_modules\/|\/providers\/network\//.test(line))
    .map((line) => `\n${line}`)
    .join("");
