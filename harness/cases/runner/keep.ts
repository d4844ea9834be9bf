import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import type { Kept } from "../../driver/context.js";

/** The user's side of `--keep`: says how to reach a failed case's sandbox, and holds it until Enter or Ctrl-C. */
export class KeptSandbox {
  readonly #server: Server;
  #release?: () => void;

  constructor(socket: string) {
    this.#server = createServer((worker) => void this.#hold(worker))
      .listen(socket)
      .unref();
  }

  /** Lets go of the kept sandbox, and says whether there was one. */
  release(): boolean {
    const release = this.#release;
    this.#release = undefined;
    release?.();
    return release !== undefined;
  }

  close(): void {
    this.release();
    this.#server.close();
  }

  async #hold(worker: Socket): Promise<void> {
    const [line] = await once(createInterface(worker.on("error", () => {})), "line");
    const kept: Kept = JSON.parse(line);
    const bridges = await Promise.all(kept.hosts.map(({ socket }) => bridgeTo(socket)));
    const keys = createInterface(process.stdin).on("line", () => this.release());
    this.#release = () => {
      keys.close();
      // An open pipe would keep the command alive.
      process.stdin.destroy();
      for (const bridge of bridges) bridge.close();
      worker.end();
    };
    const hosts = kept.hosts.flatMap(({ password, home, projects }, index) => {
      const url = `http://127.0.0.1:${((bridges[index] as Server).address() as AddressInfo).port}`;
      return [
        ...projects.map((project) => `  project   ${project}`),
        `  home      ${home}`,
        `  attach    open ${url} as user opencode with password ${password}`,
      ];
    });
    const lines = [`\nKept the sandbox of ${JSON.stringify(kept.case)}, which failed.`, ...hosts];
    process.stderr.write(`${lines.join("\n")}\nPress Enter or Ctrl-C to end it and seal the ledger.\n`);
  }
}

async function bridgeTo(socket: string): Promise<Server> {
  const bridge = createServer((user) => pipeline(user.unref(), connect(socket).unref(), user, () => {}));
  await once(bridge.listen(0, "127.0.0.1"), "listening");
  return bridge;
}
