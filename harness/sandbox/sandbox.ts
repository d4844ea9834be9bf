import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Duplex, Readable, Writable } from "node:stream";
import { rgPath } from "@vscode/ripgrep";
import pTimeout from "p-timeout";
import { reservedPorts } from "../../providers/ports.js";
import { Family } from "./family.js";
import { hasInnerLayer, type Isolation, innerLayer, type Mounts, ownFiles, RESOLV_CONF } from "./namespaces.js";
import { Output, STREAMS } from "./output.js";
import { endAll, findProgram, OWNER_VARIABLE, type Process } from "./processes.js";
import { seatbelt } from "./seatbelt.js";

/** Where and how a run makes its sandboxes. */
export interface Sandboxing {
  root: string;
  isolation: Isolation;
}

export interface LaunchOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Paths to show besides the sandbox's own. */
  readable?: string[];
  writable?: string[];
  /** Takes away the run's loopback too. */
  offline?: boolean;
  /** Further options of bubblewrap, for its inner layer. */
  layer?: string[];
}

/** A program in a sandbox. What it leaves behind stays visible in `processes()` until `end()`. */
export interface Launched {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Its exit code as a shell gives it. */
  exited: Promise<number>;
  /** The program and all that it started. */
  processes(): Process[];
  /** Whether a process has appeared that it may have started, and that nothing ties to it. */
  mayHideProcess(): boolean;
  /** Kills them all, and waits until their output has been read. */
  end(): Promise<void>;
}

export interface Finished {
  exit: number | null;
  stdout: string;
  stderr: string;
}

// A process namespace ends with its first program, and would take the evidence of a leak with it. So a shell stays.
// It leads a process group, and ends that when assay is gone.
const HOLDER = '{ read -r _ <&3; kill -s KILL 0; } & "$@" 3>&-; echo $? >&3; wait';
const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin";
const OUTPUT_LIMIT = 8 * 2 ** 20;

/** A disposable home, and the only place that the programs launched in it can write to. */
export class Sandbox {
  readonly root: string;
  readonly home: string;
  readonly tmp: string;
  /** First on PATH. */
  readonly bin: string;
  readonly #provided: string[] = [];
  #resolvConf?: string;
  #launches = 0;

  constructor(
    readonly sandboxing: Sandboxing,
    private readonly readable: string[],
  ) {
    this.root = mkdtempSync(join(sandboxing.root, "box-"));
    this.home = join(this.root, "home");
    this.tmp = join(this.root, "tmp");
    this.bin = join(this.root, "bin");
    for (const folder of [this.home, this.tmp, this.bin, join(this.root, "tools")]) mkdirSync(folder);
    symlinkSync(rgPath, join(this.root, "tools/rg"));
    symlinkSync(process.execPath, join(this.root, "tools/node"));
    writeFileSync(join(this.home, ".gitconfig"), "[user]\nname = assay\nemail = assay@example.invalid\n");
  }

  /** Everything that a launched program finds in its environment, unless the caller adds to it. */
  get env(): Record<string, string> {
    const path = `${this.bin}:${join(this.root, "tools")}:${SYSTEM_PATH}`;
    return { HOME: this.home, TMPDIR: this.tmp, PATH: path, LANG: "C.UTF-8", TZ: "UTC", DO_NOT_TRACK: "1" };
  }

  /** Whether its programs can be given a name server of their own. */
  get canSetNameServer(): boolean {
    return this.sandboxing.isolation === "namespace" && existsSync(RESOLV_CONF);
  }

  setNameServer(address: string): void {
    this.#resolvConf = this.provide("resolv.conf", `nameserver ${address}\nsearch .\n`);
  }

  /** Writes a file that its programs can read and not change. It lies beside the sandbox's folder, until the run ends. */
  provide(name: string, content: string): string {
    const path = `${this.root}.${name}`;
    writeFileSync(path, content);
    this.#provided.push(path);
    return path;
  }

  launch(argv: string[], options: LaunchOptions = {}): Launched {
    const { cwd = this.root, env, readable = [], writable = [] } = options;
    const owner = `${basename(this.sandboxing.root)}/hosts/${basename(this.root)}/${++this.#launches}`;
    const mounts = {
      readable: [rgPath, ...ownFiles(), ...this.readable, ...this.#provided, ...readable],
      writable: [this.root, ...writable],
      resolvConf: this.#resolvConf,
    };
    const { isolation } = this.sandboxing;
    // macOS hides the environment of its own shell, so the mark is among the arguments too.
    const holder = ["/bin/sh", "-c", HOLDER, `${OWNER_VARIABLE}=${owner}`];
    const [command = "", ...args] = [...confine(isolation, mounts, { ...options, cwd }), ...holder, ...argv];
    // `spawn` would search the sandbox's PATH, whose first folder a subject can write to.
    const child = spawn(findProgram(command) ?? command, args, {
      cwd,
      env: { ...this.env, ...env, [OWNER_VARIABLE]: owner },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
      detached: true,
    });
    return supervise(child, new Family(owner, hasInnerLayer(isolation) ? undefined : this.root));
  }

  /** Runs a program to its end with its input closed. `exit` is null when it timed out. */
  async run(argv: string[], options: LaunchOptions & { deadlineMs?: number } = {}): Promise<Finished> {
    const launched = this.launch(argv, options);
    const output = new Output(OUTPUT_LIMIT);
    for (const stream of STREAMS) launched[stream].on("data", (chunk: string) => output.add(stream, chunk));
    launched.stdin.end();
    const exit = await pTimeout(launched.exited, {
      milliseconds: Math.max(1, options.deadlineMs ?? 60_000),
      fallback: () => null,
    });
    await launched.end();
    return { exit, stdout: output.read("stdout"), stderr: output.read("stderr") };
  }
}

function confine(isolation: Isolation, mounts: Mounts, options: LaunchOptions & { cwd: string }): string[] {
  const { cwd, offline, layer = [] } = options;
  if (isolation === "seatbelt") return seatbelt(mounts, offline ? [] : reservedPorts());
  if (!hasInnerLayer(isolation)) return [];
  return [...innerLayer(mounts), ...(offline ? ["--unshare-net"] : []), ...layer, "--chdir", cwd];
}

function supervise(child: ChildProcess, family: Family): Launched {
  const [stdin, stdout, stderr, status] = child.stdio as unknown as [Writable, Readable, Readable, Duplex];
  // A program may end before its input is closed.
  for (const stream of [stdin, status]) stream.on("error", () => {});
  const closed = new Promise<number>((resolve) => child.on("close", (code) => resolve(code ?? 137)));
  child.on("error", (error) => stderr.emit("data", error.message));
  const reported = new Promise<number>((resolve) => status.on("data", (code) => resolve(Number(String(code)))));
  return {
    stdin,
    stdout: stdout.setEncoding("utf8"),
    stderr: stderr.setEncoding("utf8"),
    exited: Promise.race([reported, closed]),
    processes: () => family.find().filter(({ command }) => !command.includes(HOLDER)),
    mayHideProcess: () => family.hasUnexplained,
    async end() {
      await endAll(() => family.find());
      await pTimeout(closed, { milliseconds: 2000, message: false });
    },
  };
}
