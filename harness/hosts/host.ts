import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { aborted } from "node:util";
import { z } from "zod";
import type { Network } from "../../providers/index.js";
import { pairedPort } from "../../providers/ports.js";
import type { Binary } from "../provision/types.js";
import { Output, STREAMS } from "../sandbox/output.js";
import { signal } from "../sandbox/processes.js";
import { type Launched, Sandbox, type Sandboxing } from "../sandbox/sandbox.js";
import { type Files, writeFiles } from "../sandbox/tree.js";
import { Connection, DEADLINE_MS, TURN_DEADLINE_MS } from "./connection.js";
import type { DrivenHost, Driver } from "./driver.js";
import { engineVariables } from "./engine.js";
import { HarnessError, HostError } from "./errors.js";
import { lineOf } from "./features.js";
import { CHANGED_GLOBALS } from "./globals.js";
import { endLeftovers } from "./leftovers.js";
import { connectSandbox } from "./proxy.js";
import { v1 } from "./v1/driver.js";
import { v2 } from "./v2/driver.js";

export interface HostSetup {
  env?: Record<string, string>;
  args?: string[];
  /** Files for the host's home. */
  home?: Files;
  /** Further keys of the global config, in the host's own spelling. */
  config?: Record<string, unknown>;
  /** Keeps the host's own catalog of providers and their sign-in plugins, which cost time and memory in each project. */
  builtInProviders?: boolean;
}

export interface ClientRun {
  exit: number;
  stdout: string;
  stderr: string;
  leftovers: string[];
}

const OUTPUT_LIMIT = 512 * 1024;

/** One OpenCode server in a sandbox of its own. It can be started again on the same data. */
export class Host implements DrivenHost {
  readonly driver: Driver;
  readonly sandbox: Sandbox;
  /** What it has printed since it was last handed to a case. */
  readonly output = new Output(OUTPUT_LIMIT);
  readonly password = randomBytes(12).toString("hex");
  /** Read at each start. */
  readonly env: Record<string, string>;
  cwd?: string;
  #running?: { launched: Launched; connection: Connection; own: number[]; ended: AbortSignal };
  #launched?: Launched;
  #network?: Promise<Network>;
  readonly #clients = new Set<Launched>();

  constructor(
    readonly binary: Binary,
    sandboxing: Sandboxing,
    readable: string[],
    private readonly setup: HostSetup = {},
  ) {
    this.driver = lineOf(binary.version) === 1 ? v1 : v2;
    this.sandbox = new Sandbox(sandboxing, [binary.path, ...readable]);
    const { root, home } = this.sandbox;
    this.env = {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      ...(!setup.builtInProviders && { OPENCODE_MODELS_PATH: `${root}/models.json`, ...this.driver.withoutProviders }),
      npm_config_offline: "true",
      BD_DISABLE_METRICS: "1",
      BD_DISABLE_EVENT_FLUSH: "1",
      ...engineVariables(binary.version),
      ...this.driver.env(this.password, root),
      ...setup.env,
    };
    const globalConfig = JSON.stringify({ ...this.driver.globalConfig, ...setup.config });
    writeFiles(root, {
      [join("home", CHANGED_GLOBALS)]: "",
      "models.json": "{}",
      "home/.config/opencode/opencode.json": globalConfig,
      ...this.driver.files,
    });
    writeFiles(home, setup.home ?? {});
  }

  get connection(): Connection {
    if (!this.#running) throw new HostError("crashed", "The host is not running.");
    return this.#running.connection;
  }

  get isAlive(): boolean {
    return this.#running?.ended.aborted === false;
  }

  get pid(): number | undefined {
    return this.#running?.own.at(-1);
  }

  /** A path to what the running host sees as /tmp, where that is its own. */
  get privateTmp(): string | undefined {
    const paths = this.#running?.own.map((pid) => `/proc/${pid}/root/tmp`) ?? [];
    return paths.find((path) => existsSync(path) && statSync(path).dev !== statSync("/tmp").dev);
  }

  /** Whether an `opencode run` is still under way. */
  get hasClients(): boolean {
    return this.#clients.size > 0;
  }

  /** Whether it was started so that it loads no configured plugin. */
  get isPure(): boolean {
    return this.setup.args?.includes("--pure") ?? false;
  }

  /** Why the host is gone, if it ended without being asked to. */
  get crash(): HostError | undefined {
    return this.#running?.ended.reason;
  }

  /** Whether it has its own catalog of providers. */
  get hasBuiltInProviders(): boolean {
    return this.setup.builtInProviders ?? false;
  }

  /** What it reaches in place of the internet. It stays the same when the host is started again. */
  network(): Promise<Network> {
    this.#network ??= connectSandbox(this.sandbox, this.env);
    return this.#network;
  }

  async start(): Promise<void> {
    // A plugin may call its host, so that needs one of the run's ports too.
    const port = String(pairedPort((await this.network()).port));
    const argv = [this.binary.path, ...this.driver.serveArgs, "--port", port, ...(this.setup.args ?? [])];
    const launched = this.sandbox.launch(argv, { env: this.env, cwd: this.cwd });
    this.#launched = launched;
    const before = this.output.read("stdout");
    this.output.clear("stdout");
    for (const stream of STREAMS) launched[stream].on("data", (chunk: string) => this.output.add(stream, chunk));
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    void launched.exited.then((code) => {
      ended.abort(new HostError("crashed", `The host exited with code ${code}.${this.#lastWords()}`));
    });
    const connection = new Connection(await this.#awaitAddress(launched), this.password, ended.signal);
    this.output.clear("stdout");
    if (before) this.output.add("stdout", before);
    this.#running = { launched, connection, own: launched.processes().map(({ pid }) => pid), ended: ended.signal };
    await this.#confirm(connection);
  }

  /** Ends the server in order, or by a signal. What it leaves behind is then in `leftovers()`. */
  async stop(by?: NodeJS.Signals): Promise<void> {
    const running = this.#running;
    if (!running) return;
    running.connection.isEnding = true;
    // A child that has left the host's group is remembered while it is still the host's.
    running.launched.processes();
    const exit = running.connection.within("end", undefined, () => running.launched.exited).catch(() => {});
    if (by) this.signal(by);
    else await this.driver.quit(this);
    await exit;
    if (running.ended.aborted) this.#running = undefined;
  }

  signal(name: NodeJS.Signals): void {
    for (const pid of this.#running?.own ?? []) signal(pid, name);
  }

  closeInput(): void {
    this.#launched?.stdin.end();
  }

  /** Finds and ends the processes that the host or a plugin started and that do not end by themselves. */
  leftovers(): Promise<string[]> {
    const own = this.#running?.own ?? [];
    return endLeftovers(() => this.#launched?.processes().filter(({ pid }) => !own.includes(pid)) ?? []);
  }

  /** Whether `leftovers()` could have missed one. */
  get mayHideProcess(): boolean {
    return this.#launched?.mayHideProcess() ?? false;
  }

  /** Runs the executable beside the server, on the same data, with its input closed. */
  async runClient(args: string[], cwd: string, cancel?: AbortSignal): Promise<ClientRun> {
    const launched = this.sandbox.launch([this.binary.path, ...args], { cwd, env: this.env });
    const output = new Output(OUTPUT_LIMIT);
    for (const stream of STREAMS) launched[stream].on("data", (chunk: string) => output.add(stream, chunk));
    launched.stdin.end();
    this.#clients.add(launched);
    void (cancel && aborted(cancel, launched).then(() => interrupt(launched)));
    const ended = await this.connection
      .within("finish `opencode run`", TURN_DEADLINE_MS, () => launched.exited)
      .then(async (exit) => ({ exit, leftovers: await endLeftovers(launched.processes) }))
      .finally(() => launched.end().then(() => this.#clients.delete(launched)));
    return { ...ended, stdout: output.read("stdout"), stderr: output.read("stderr") };
  }

  /** Ends every process at once. The data stays. */
  async kill(): Promise<void> {
    this.#running = undefined;
    await Promise.all([this.#launched, ...this.#clients].map((launched) => launched?.end()));
  }

  async destroy(): Promise<void> {
    await this.kill();
    (await this.#network)?.close();
    await rm(this.sandbox.root, { recursive: true, force: true }).catch(() => {});
  }

  async #awaitAddress(launched: Launched): Promise<string> {
    const over = new AbortController();
    const outcome = await Promise.race([
      this.output.find("stdout", this.driver.ready, over.signal),
      launched.exited.then((code) => `exited with code ${code} before it was ready`),
      new Promise<string>((resolve) => {
        setTimeout(resolve, DEADLINE_MS, `did not become ready within ${DEADLINE_MS / 1000} s`).unref();
      }),
    ]);
    over.abort();
    if (typeof outcome !== "string") return outcome[1] ?? "";
    await launched.end();
    const remedy = "Check that this binary runs here. On a slow machine, raise ASSAY_HOST_DEADLINE (seconds).";
    throw new HarnessError(`OpenCode ${this.binary.version} ${outcome}. ${remedy}${this.#lastWords()}`);
  }

  async #confirm(connection: Connection): Promise<void> {
    const [{ version }] = await Promise.all([
      connection.call(`GET ${this.driver.versionRoute}`, z.object({ version: z.string() })),
      connection.subscribe(this.driver.eventRoute, this.driver.parseEvent),
    ]).catch((error: Error) => {
      throw new HarnessError(`OpenCode ${this.binary.version} did not become ready. ${error.message}`);
    });
    if (version !== this.binary.version) {
      throw new HarnessError(`The host says that it is ${version}, but ${this.binary.version} was asked for.`);
    }
  }

  #lastWords(): string {
    const lines = `${this.output.read("stdout")}${this.output.read("stderr")}`.trim().split("\n").slice(-8);
    return lines[0] ? ` Its last output:\n${lines.map((line) => line.slice(0, 400)).join("\n")}` : "";
  }
}

/** Sends SIGINT to a program alone, and not to what it has started. */
function interrupt(launched: Launched): void {
  const all = launched.processes();
  for (const { pid, parent } of all) if (!all.some((other) => other.pid === parent)) signal(pid, "SIGINT");
}
