import { mkdirSync, mkdtempSync, readFileSync, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { writeFiles } from "../../sandbox/tree.js";
import { Connection } from "../connection.js";
import { HostError } from "../errors.js";
import type { Host } from "../host.js";
import type { PluginState } from "../types.js";
import { hasPromptBox } from "./layout.js";
import { openPty, type Size } from "./pty.js";
import { Terminal } from "./terminal.js";
import { REPORTS_FILE, type Report, report, type TuiSetup } from "./types.js";

const LOG = ".local/share/opencode/log/opencode.log";

/** One start of a host's TUI, in the host's sandbox and on its data. */
export class TuiProcess {
  readonly terminal: Terminal;
  readonly #setup: TuiSetup;
  readonly #reports: Report[] = [];
  readonly #logStart: number;
  readonly #closed = new AbortController();

  constructor(
    private readonly host: Host,
    setup: Omit<TuiSetup, "folder">,
    size: Size,
    private readonly onReport: (report: Report) => void,
  ) {
    const { sandbox, driver, binary } = host;
    const folder = mkdtempSync(join(sandbox.root, "tui-"));
    this.#setup = { ...setup, folder };
    const { args, env, files } = driver.tui.launch(this.#setup);
    writeFiles(folder, { ...files, [REPORTS_FILE]: "" });
    const log = join(sandbox.home, LOG);
    this.#logStart = statSync(log, { throwIfNoEntry: false })?.size ?? 0;
    const options = { cwd: setup.directory, env: { ...host.env, COLORTERM: "truecolor", ...env } };
    this.terminal = new Terminal(openPty(sandbox, [binary.path, ...args], size, options), size);
    const { signal } = this.#closed;
    watch(join(folder, REPORTS_FILE), { signal }, () => this.#readReports());
    mkdirSync(dirname(log), { recursive: true });
    watch(dirname(log), { signal }, this.terminal.notify);
  }

  /** Returns once the TUI has tried to load its plugins, and gives how each did. */
  async plugins(): Promise<PluginState[]> {
    const { driver, sandbox } = this.host;
    const log = (): string => readFileSync(join(sandbox.home, LOG), { flag: "a+" }).subarray(this.#logStart).toString();
    return this.terminal.until("load its plugins", () => driver.tui.pluginStates(this.#setup, this.#reports, log()));
  }

  async untilReady(): Promise<void> {
    await this.terminal.until("show its prompt", hasPromptBox);
  }

  /** The server that a TUI which runs alone has started. */
  async connect(): Promise<Connection> {
    const { url, authorization } = await this.terminal.until("start", () =>
      this.#reports.find((each) => each.type === "ready"),
    );
    const password = atob(authorization.replace(/^Basic /, "")).replace(/^opencode:/, "");
    const ended = new AbortController();
    void this.terminal.exited.then((code) => {
      ended.abort(new HostError("crashed", `The TUI exited with code ${code}. Its screen:\n${this.terminal.shown}`));
    });
    const connection = new Connection(url, password, ended.signal);
    await connection.subscribe(this.host.driver.eventRoute, this.host.driver.parseEvent);
    // The stream says that it is open a moment before it carries events.
    await connection.call(`GET ${this.host.driver.versionRoute}`, z.unknown());
    return connection;
  }

  /** Ends the TUI and all that it started. */
  async kill(): Promise<void> {
    this.#closed.abort();
    await this.terminal.pty.launched.end();
    this.#readReports();
  }

  #readReports(): void {
    const lines = readFileSync(join(this.#setup.folder, REPORTS_FILE), "utf8").split("\n").slice(0, -1);
    for (const line of lines.slice(this.#reports.length)) {
      const parsed = report.parse(JSON.parse(line));
      this.#reports.push(parsed);
      this.onReport(parsed);
    }
    this.terminal.notify();
  }
}
