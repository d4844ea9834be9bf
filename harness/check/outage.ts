import { once } from "node:events";
import { connect, createServer } from "node:net";
import { listenOnLoopback, reservedPorts } from "../../providers/ports.js";

/** A port that is open belongs to the host, to the scripted model or to a server of the plugin's own. */
export async function closedPorts(ports: number[]): Promise<number[]> {
  const reachable = reservedPorts();
  const probes = [...new Set(ports)].map(async (port) => {
    // Seatbelt refuses any other port, whatever of the user's listens there.
    if (reachable.length > 0 && !reachable.includes(port)) return [port];
    const socket = connect(port, "127.0.0.1");
    const closed = await once(socket, "connect").then(
      () => [],
      () => [port],
    );
    socket.destroy();
    return closed;
  });
  return (await Promise.all(probes)).flat();
}

/** Plays every service, by name or on a port of this machine, as silent or as away. */
export class Outage {
  readonly #server = createServer((socket) => {
    socket.on("error", () => {});
    void this.#hold().then(() => socket.destroy());
  });
  /** Set while the services are silent. */
  #waiting?: (() => void)[];
  #limitMs?: number;
  #timer?: NodeJS.Timeout;

  /** `names` gets each host name that is asked for. */
  constructor(private readonly names: Set<string>) {}

  listen(): Promise<number> {
    return listenOnLoopback(this.#server);
  }

  async serve({ url }: Request): Promise<Response> {
    this.names.add(new URL(url).hostname);
    await this.#hold();
    return Response.error();
  }

  /** With a limit, the services refuse from that long after the first request, so that whatever waits can go on. */
  silence(limitMs?: number): void {
    clearTimeout(this.#timer);
    this.#waiting ??= [];
    this.#limitMs = limitMs;
  }

  refuse(): void {
    clearTimeout(this.#timer);
    for (const drop of this.#waiting ?? []) drop();
    this.#waiting = undefined;
  }

  close(): void {
    this.refuse();
    this.#server.close();
  }

  async #hold(): Promise<void> {
    if (this.#limitMs) this.#timer = setTimeout(() => this.refuse(), this.#limitMs);
    this.#limitMs = undefined;
    if (this.#waiting) await new Promise<void>((drop) => this.#waiting?.push(drop));
  }
}
