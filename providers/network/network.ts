import { createServer } from "node:http";
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { listenOnLoopback } from "../ports.js";
import type { Authority } from "./authority.js";
import { type DirectRoute, openDirectRoute } from "./direct.js";
import { type Exchange, receive } from "./exchange.js";

/** Whoever plays the outside world at the moment. */
export interface Listener {
  onExchange(exchange: Exchange): void;
  /** A client looked a name up, or connected to it and sent nothing that could be read as HTTP. */
  onContact(how: "LOOKUP" | "CONNECT", name: string): void;
}

const TLS_HANDSHAKE = 0x16;
const LOOPBACK = "127.0.0.1,localhost,::1,0.0.0.0";
let authority: Promise<Authority> | undefined;

/** All that one host can reach beyond loopback: a proxy that ends TLS itself, and never opens a connection. */
export class Network {
  /** With none, every connection is dropped. */
  listener?: Listener;
  /** Whether a client has called while there was no listener. */
  hasStrayClients = false;
  port = 0;
  #direct?: DirectRoute;
  readonly #sockets = new Set<Socket>();
  readonly #spoken = new WeakSet<Socket>();
  readonly #server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    this.#spoken.add(incoming.socket);
    const { listener } = this;
    if (!listener) return void incoming.socket.destroy();
    receive(incoming, outgoing).then(listener.onExchange, () => outgoing.destroy());
  });

  private constructor(readonly authority: Authority) {
    this.#server.on("connection", (socket) => this.#track(socket));
    this.#server.on("connect", ({ url }, socket: Socket) => {
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      this.#accept(socket, url?.replace(/:\d+$/, "").replace(/^\[|\]$/g, ""));
    });
  }

  /** With `direct` it also tries to open a route for clients that ignore the proxy. */
  static async start({ direct }: { direct: boolean }): Promise<Network> {
    // The certificate library is slow to load, and most commands start no host.
    authority ??= import("./authority.js").then(({ Authority }) => new Authority());
    const network = new Network(await authority);
    network.port = await listenOnLoopback(network.#server.unref());
    if (direct) {
      network.#direct = await openDirectRoute(
        (socket) => network.#accept(socket),
        (name) => network.listener?.onContact("LOOKUP", name),
      );
    }
    return network;
  }

  /** The name server that leads clients here although they ignore the proxy, where there is one. */
  get nameServer(): string | undefined {
    return this.#direct?.address;
  }

  /** The variables that lead a program to the proxy, and have it trust the authority's certificate in this file. */
  variables(certificateFile: string): Record<string, string> {
    const url = `http://127.0.0.1:${this.port}`;
    const trust = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE"];
    return {
      ...{ HTTPS_PROXY: url, https_proxy: url, HTTP_PROXY: url, http_proxy: url },
      ...{ NO_PROXY: LOOPBACK, no_proxy: LOOPBACK },
      ...Object.fromEntries(trust.map((name) => [name, certificateFile])),
      NODE_USE_ENV_PROXY: "1",
      // Node 22 prints a warning in every process that has the variable above.
      NODE_OPTIONS: "--disable-warning=UNDICI-EHPA",
    };
  }

  /** Takes the listener away, and drops every connection. */
  disconnect(): void {
    this.listener = undefined;
    for (const socket of this.#sockets) socket.destroy();
  }

  close(): void {
    this.disconnect();
    this.#server.close();
    this.#direct?.close();
    this.#direct = undefined;
  }

  #track(socket: Socket): void {
    this.hasStrayClients ||= !this.listener;
    if (this.#sockets.has(socket)) return;
    this.#sockets.add(socket);
    socket.on("error", () => {}).once("close", () => this.#sockets.delete(socket));
  }

  /** Serves a tunnel or a direct connection, with or without TLS. Only a tunnel knows its host's name beforehand. */
  #accept(socket: Socket, tunnelled?: string): void {
    const { listener, authority } = this;
    let name = tunnelled;
    let client = socket;
    this.#track(socket);
    socket.once("close", () => {
      if (name && !this.#spoken.has(client) && listener === this.listener) listener?.onContact("CONNECT", name);
    });
    socket.once("data", (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] === TLS_HANDSHAKE) {
        client = new TLSSocket(socket, {
          isServer: true,
          ALPNProtocols: ["http/1.1"],
          secureContext: authority.contextFor(name ?? "unnamed"),
          SNICallback(asked, give) {
            name = asked;
            give(null, authority.contextFor(asked));
          },
        });
      }
      this.#server.emit("connection", client);
      client.resume();
    });
    socket.once("end", () => client === socket && socket.end());
  }
}
