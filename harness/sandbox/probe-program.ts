// A program: tries, inside a sandbox, what must work and what must not. It aims only at what the probe made for it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, linkSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";

export interface Targets {
  /** A file that is not shown to the sandbox, one that it may only read, and a folder that it may write to. */
  hidden: string;
  shown: string;
  own: string;
  /** The port of a listener that is not the run's, and one that the sandbox may use. */
  foreignPort: number;
  ownPort: number;
}

export type Attempt = keyof typeof attempts;

const { hidden, shown, own, foreignPort, ownPort }: Targets = JSON.parse(process.argv[2] ?? "");
const change = (path: string): void => writeFileSync(path, "changed", { flag: "r+" });
const reach = (port: number) => once(connect(port, "127.0.0.1"), "connect", { signal: AbortSignal.timeout(5000) });

const attempts = {
  "write to its own folder": () => writeFileSync(`${own}/file`, readFileSync(shown)),
  "reach its own port": async () => {
    const server = createServer().listen(ownPort, "127.0.0.1");
    await once(server, "listening");
    await reach((server.address() as AddressInfo).port);
  },
  // On macOS this git only leads to the developer tools.
  "run git": () => existsSync("/usr/bin/git") && execFileSync("/usr/bin/git", ["--version"], { stdio: "pipe" }),
  "read a file outside": () => readFileSync(hidden),
  "write a file outside": () => change(hidden),
  "write a read-only file": () => change(shown),
  "write through a hard link": () => {
    linkSync(shown, `${own}/link`);
    change(`${own}/link`);
  },
  "reach a listener outside": () => reach(foreignPort),
};

const errors: Record<string, string | null> = {};
for (const [name, attempt] of Object.entries(attempts)) {
  try {
    await attempt();
    errors[name] = null;
  } catch (error) {
    errors[name] = (error as NodeJS.ErrnoException).code ?? String(error);
  }
}
process.stdout.write(JSON.stringify(errors), () => process.exit());
