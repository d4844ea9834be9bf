import { randomUUID } from "node:crypto";
import { createServer, type Socket } from "node:net";
import { listenOnLoopback } from "../../providers/ports.js";
import { type BdCall, type BdReply, deferred } from "./calls.js";

/** A wrapper that has reported its call, and waits to be told what to do. */
export interface Caller extends Pick<BdCall, "argv" | "cwd" | "env" | "ownGroup"> {
  /** Settles when all of its processes are gone. */
  gone: Promise<void>;
  /** Has it run the real bd, whose output the caller does not yet see. */
  run(): Promise<BdReply>;
  /** Has it wait for a reply without running bd. */
  skip(): void;
  answer(reply: BdReply): void;
}

export interface Listener {
  port: number;
  token: string;
  close(): Promise<void>;
}

type Streams = Map<string, (text: string) => void>;

/** Speaks to the script of wrapper.ts: one connection for a call, and one for each of bd's two streams. */
export async function listen(onCall: (caller: Caller) => void): Promise<Listener> {
  const token = randomUUID();
  const sockets = new Set<Socket>();
  const streams: Streams = new Map();

  const server = createServer({ noDelay: true }, async (socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    const fields = new Fields(socket);
    if ((await fields.next()) !== token) return void socket.destroy();
    const kind = await fields.next();
    if (kind !== "call") return streams.get(`${kind} ${await fields.next()}`)?.(await fields.rest());
    const caller = await readCaller(socket, fields, streams);
    if (caller) onCall(caller);
  });
  const port = await listenOnLoopback(server);

  const close = async (): Promise<void> => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
  return { port, token, close };
}

async function readCaller(socket: Socket, fields: Fields, streams: Streams): Promise<Caller | undefined> {
  const [cwd, group, env, argv] = [await fields.next(), await fields.next(), await fields.list(), await fields.list()];
  if (cwd === undefined || !env || !argv) return undefined;

  const run = async (): Promise<BdReply> => {
    const id = randomUUID();
    const stream = (name: string) => new Promise<string>((resolve) => streams.set(`${name} ${id}`, resolve));
    const output = Promise.all([stream("stdout"), stream("stderr")]);
    socket.write(`${id}\n`);
    const exit = await fields.next();
    if (exit === undefined) return { stdout: "", stderr: "", exit: null };
    const [stdout, stderr] = await output;
    return { stdout, stderr, exit: Number(exit) };
  };
  return {
    argv,
    cwd,
    env: Object.fromEntries(env.map((entry) => entry.split(/=(.*)/s, 2))),
    ownGroup: group === "own",
    gone: fields.closed,
    run,
    skip: () => void socket.write("shim\n"),
    // The wrapper turns 128 + n into death by signal n.
    answer: ({ stdout, stderr, exit }) => void socket.end(`${exit ?? 137}\n${stderr.replaceAll("\0", "")}\0${stdout}`),
  };
}

/** Reads NUL-terminated fields from a connection. Each is undefined if the connection closed first. */
class Fields {
  readonly closed: Promise<void>;
  #text = "";
  #open = true;
  #more = deferred();

  constructor(socket: Socket) {
    socket.setEncoding("utf8").on("data", (chunk: string) => {
      this.#text += chunk;
      this.#more.resolve();
    });
    // A killed wrapper resets its connection, and "close" follows.
    socket.on("error", () => {});
    this.closed = new Promise((resolve) =>
      socket.once("close", () => {
        this.#open = false;
        this.#more.resolve();
        resolve();
      }),
    );
  }

  async next(): Promise<string | undefined> {
    while (!this.#text.includes("\0")) {
      if (!this.#open) return undefined;
      this.#more = deferred();
      await this.#more.promise;
    }
    const field = this.#text.slice(0, this.#text.indexOf("\0"));
    this.#text = this.#text.slice(field.length + 1);
    return field;
  }

  /** A count, and that many fields. */
  async list(): Promise<string[] | undefined> {
    const count = Number(await this.next());
    const items: string[] = [];
    while (items.length !== count) {
      const item = await this.next();
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }

  async rest(): Promise<string> {
    await this.closed;
    return this.#text;
  }
}
