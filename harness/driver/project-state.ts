import { EventEmitter } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Provider } from "../../providers/index.js";
import { messageOf } from "../errors.js";
import type { Connection } from "../hosts/connection.js";
import { partsOf } from "../hosts/entry.js";
import { HostError } from "../hosts/errors.js";
import { lineOf } from "../hosts/features.js";
import { findProjectPlugins, lacksPackage, type ProjectPlugins } from "../hosts/setup/project-plugins.js";
import { asConfigured } from "../hosts/staging.js";
import type { TuiPlugin } from "../hosts/tui/types.js";
import type {
  PermissionRequest,
  PluginState,
  ProjectConfig,
  QuestionRequest,
  StagedPlugin,
  Toast,
  Workspace,
} from "../hosts/types.js";
import type { CaseRun } from "./case-run.js";
import { checkProviders, storeCredentials } from "./credentials.js";
import type { Journal } from "./journal.js";
import type { Lease } from "./lease.js";
import type { ServedMcp } from "./mcp.js";
import { type Expectations, isFirst, type OpenOptions, type Settings, toConfig } from "./options.js";
import { traceIn } from "./trace.js";
import type { World } from "./world.js";

export const CONFIG_FILE = "opencode.json";

const OPTIONAL_MCP_MS = 10_000;

const OFFLINE = "The host has no network to install from. Make the plugin the suite's subject, which assay installs.";

/** The inside of an open project, which its sessions and turns share. It owns the guards on config, load and script. */
export class ProjectState {
  readonly journal: Journal;
  readonly expects: Expectations;
  /** Every permission request so far, of any session. */
  readonly asked: PermissionRequest[] = [];
  readonly prompts = new EventEmitter<{ asked: [PermissionRequest]; question: [QuestionRequest] }>().setMaxListeners(0);
  readonly toasts: Toast[] = [];
  /** What the case has typed. */
  readonly typed: string[] = [];
  mcp?: ServedMcp;
  /** The server of a TUI that runs alone. While it does, it serves the project in the host's place. */
  tuiServer?: Connection;
  /** The sessions that the case holds. */
  readonly sessions = new Set<string>();
  /** The messages of child sessions that a turn has shown, which one that resumes the child does not show again. */
  readonly childMessages = new Set<string>();
  /** What the last boot found. */
  ignoredConfig: string[] = [];
  plugins: PluginState[] = [];
  readonly #workspace: Workspace;
  #settings: Settings;
  #booted = false;
  /** The names of the plugins that have only a TUI part, until a TUI has tried to load them. */
  #awaitingTui: string[] = [];
  #deadlineMs?: number;

  constructor(
    readonly caseRun: CaseRun,
    readonly lease: Lease,
    readonly provider: Provider,
    readonly world: World,
    readonly directory: string,
    private readonly options: OpenOptions,
    /** Whether assay's config is in the host's environment, and not in the project. */
    readonly isInline: boolean,
  ) {
    const server = new Proxy(lease.host, {
      get: (host, key) => (key === "connection" && this.tuiServer) || Reflect.get(host, key),
    });
    this.#workspace = lease.host.driver.workspace(server, directory);
    this.journal = caseRun.journal;
    this.expects = options.expects ?? {};
    this.#settings = options;
    caseRun.defer(() => this.#end());
    lease.onEvent((event) => {
      const request = this.#workspace.permissions.askedIn(event);
      // 2.x names no project for a request that a plugin makes.
      if (!request || !(event.directory ? event.directory === directory : this.#knows(request.session))) return;
      const { session, tool, resources, save } = request;
      this.journal.record({ kind: "permission", session, tool, resources, save });
      this.asked.push(request);
      this.prompts.emit("asked", request);
    });
    lease.onEvent((event) => {
      if (event.directory !== directory) return;
      const questions = this.#workspace.questionsIn(event);
      if (questions) this.prompts.emit("question", questions);
      const toast = this.#workspace.toastIn?.(event);
      if (toast) this.addToast(toast);
    });
  }

  /** A host loads a project again at its next use, so whatever uses this one has it released at the end. */
  get workspace(): Workspace {
    this.#booted = true;
    this.world.use();
    return this.#workspace;
  }

  get hasSnapshots(): boolean {
    return this.#settings.snapshots !== undefined;
  }

  async start(): Promise<void> {
    const { written } = this.#write();
    const began = performance.now();
    await this.lease.ready();
    const { deadlineMs } = this.options;
    this.#deadlineMs = typeof deadlineMs === "function" ? deadlineMs(performance.now() - began) : deadlineMs;
    await storeCredentials(this.caseRun, this.workspace.providers, this.options.credentials ?? {});
    await this.boot();
    this.#awaitingTui = this.#staged().flatMap((plugin) => (this.#partsOf(plugin).server ? [] : plugin.name));
    await checkProviders(this.caseRun, this.workspace.providers, this.options);
    this.journal.action("open a project", written);
  }

  async boot(): Promise<void> {
    const { config, written } = this.#config();
    this.#booted = true;
    await this.#verify(config, await this.#workspace.boot(written, this.#deadlineMs));
  }

  async reconfigure(settings: Settings): Promise<void> {
    if (this.tuiServer) throw new Error("The config cannot change while a TUI runs alone. Quit the TUI first.");
    if (this.isInline) throw new Error("This project has its own opencode.json. Rewrite that file instead.");
    const before = this.#config().written;
    this.#settings = { ...this.#settings, ...settings };
    const { config, written } = this.#write();
    this.journal.action("change the config", written);
    // A host announces no reload for a project that it has let go of, or for a file that is the same.
    if (isDeepStrictEqual(before, written)) await this.release();
    if (!this.#booted) return this.boot();
    await this.#verify(config, await this.#workspace.reload(written));
  }

  async release(): Promise<void> {
    if (!this.#booted || !this.lease.host.isAlive) return;
    this.#booted = false;
    await this.#workspace.release(this.#deadlineMs);
  }

  /** The plugins that have a TUI part. */
  tuiPlugins(): TuiPlugin[] {
    return this.#staged().flatMap((plugin) => {
      const { tui } = this.#partsOf(plugin);
      return tui ? { ...plugin, entry: join(plugin.directory, tui) } : [];
    });
  }

  verifyTuiPlugins(states: PluginState[]): void {
    this.#awaitingTui = [];
    const unloaded = states.find(({ status }) => status !== "active");
    if (!unloaded || this.expects.loadFailure) return;
    const observed = unloaded.error ?? 'the TUI skipped it. Check exports["./tui"] and its default export.';
    const message = `The plugin ${unloaded.name} did not load in the TUI: ${observed}`;
    throw this.caseRun.trip("load", message, { expected: "active", observed });
  }

  async useTuiServer(connection: Connection): Promise<void> {
    this.tuiServer = connection;
    this.lease.follow(connection);
    await this.#awaitMcp();
  }

  /** The TUI's server unloads the project when it ends. */
  leaveTuiServer(): void {
    this.tuiServer = undefined;
    this.#booted = false;
  }

  addToast(toast: Toast): void {
    this.toasts.push(toast);
    this.journal.record({
      kind: "log",
      source: "toast",
      text: [toast.title, toast.message].filter(Boolean).join(": "),
    });
  }

  #knows(id: string): boolean {
    return this.sessions.has(id) || this.provider.requests.some(({ session }) => session === id);
  }

  #partsOf({ directory }: StagedPlugin): ReturnType<typeof partsOf> {
    return partsOf(directory, lineOf(this.lease.host.binary.version));
  }

  /** The subjects that the project has, and then the case's other plugins. */
  #staged(): StagedPlugin[] {
    const { lease } = this;
    const settings = this.#settings;
    const { subject: wanted = true } = settings;
    const subjects = (wanted ? lease.subjects : [])
      .filter(({ name }) => wanted === true || (wanted as string[]).includes(name))
      .map((staged) => ({
        ...staged,
        options: (staged.options || settings.options) && { ...staged.options, ...settings.options },
      }));
    const extras = (first: boolean) =>
      (settings.plugins ?? []).filter((each) => isFirst(each) === first).map((each) => lease.stage(each));
    return [...extras(true), ...subjects, ...extras(false)];
  }

  #config(): { config: ProjectConfig; written: Record<string, unknown> } {
    const { lease, caseRun } = this;
    const settings = this.#settings;
    const onServer = this.#staged().filter((plugin) => this.#partsOf(plugin).server);
    const subjects = onServer.filter(({ spec }) => lease.subjects.some((subject) => subject.spec === spec));
    const { trace, isExploring } = caseRun.context;
    const reports = !this.options.trace ? "nothing" : isExploring ? "catches and branches" : "catches";
    if (this.options.trace || trace) for (const subject of subjects) traceIn(lease, subject, reports);
    // Only a package is loaded through the wrapper that traces it.
    const plugins = this.options.trace ? onServer : onServer.map(asConfigured);
    const config = toConfig(settings, this.provider.url, caseRun.context.cell.dialect, plugins);
    config.hasOwnPlugins = this.#ownPlugins().tried.length > 0;
    config.builtInProviders = lease.host.hasBuiltInProviders;
    config.mcp = this.mcp?.urls;
    try {
      return {
        config,
        written: JSON.parse(JSON.stringify(lease.host.driver.formatConfig(config, lease.host.sandbox.root))),
      };
    } catch (error) {
      throw caseRun.trip("config", messageOf(error));
    }
  }

  /** The plugins that the project's files, or the case's `config`, name. */
  #ownPlugins(): ProjectPlugins & { unreadable?: string } {
    const { directory, lease } = this;
    if (lease.host.isPure) return { tried: [], overlooked: [] };
    const env = { ...lease.host.env, OPENCODE_CONFIG_CONTENT: JSON.stringify(this.#settings.config ?? {}) };
    const ours = this.isInline ? undefined : join(directory, CONFIG_FILE);
    try {
      return findProjectPlugins(lineOf(lease.host.binary.version), { directory, env }, ours);
    } catch (error) {
      return { tried: [], overlooked: [], unreadable: messageOf(error) };
    }
  }

  #write(): { config: ProjectConfig; written: Record<string, unknown> } {
    const formatted = this.#config();
    const text = JSON.stringify(formatted.written);
    if (this.isInline) this.lease.host.env.OPENCODE_CONFIG_CONTENT = text;
    else writeFileSync(join(this.directory, CONFIG_FILE), text);
    return formatted;
  }

  async #verify(config: ProjectConfig, refused: string[]): Promise<void> {
    const { tried, overlooked, unreadable } = this.#ownPlugins();
    // A host may drop a config that it cannot read, and its plugins with it, and report nothing.
    const ignored = refused.length === 0 && unreadable ? [unreadable] : refused;
    this.ignoredConfig = ignored;
    if (ignored.length > 0 && !this.expects.ignoredConfig) {
      throw this.caseRun.trip("config", `The host refused or ignored this part of the config: ${ignored.join("; ")}`);
    }
    const configured = [...config.plugins, ...tried];
    this.plugins = [...(configured.length > 0 ? await this.#workspace.plugins(configured) : []), ...overlooked];
    const unloaded = this.plugins.find(({ status }) => status !== "active");
    if (unloaded && !this.expects.loadFailure) {
      const observed = unloaded.error ?? "the host skipped it and reported no error. Check its entry and its exports.";
      const isOwn = this.plugins.indexOf(unloaded) >= config.plugins.length;
      const hint = isOwn && lacksPackage(unloaded) ? `\n${OFFLINE}` : "";
      const message = `The plugin ${unloaded.name} did not load: ${observed}${hint}`;
      throw this.caseRun.trip("load", message, { expected: "active", observed });
    }
    if (!unloaded) await this.#awaitMcp();
  }

  /** A case that expects config to be ignored may have a plugin that removes the tools, and goes on without them. */
  async #awaitMcp(): Promise<void> {
    const giveUpMs = this.expects.ignoredConfig ? OPTIONAL_MCP_MS : undefined;
    if (this.mcp) await this.#workspace.tools.awaitMcp(this.mcp.tools, giveUpMs);
  }

  async #end(): Promise<void> {
    const { lease, provider, caseRun } = this;
    this.world.use();
    try {
      // A host that has overrun a deadline would only overrun another.
      if (lease.host.isAlive && !lease.host.connection.overran) await this.release();
    } catch (error) {
      lease.inOrder = false;
      if (!(error instanceof HostError && this.expects.hostFailure)) throw error;
    } finally {
      this.world.close();
      await provider.close();
      for (const name of this.expects.loadFailure ? [] : this.#awaitingTui) {
        caseRun.trip("load", `The plugin ${name} never ran: it has only a TUI part. Open the TUI with session.tui().`);
      }
      for (const what of provider.declarations()) this.journal.record({ kind: "declared", what });
      for (const { guard, message } of provider.problems()) {
        if (!(guard === "unused-step" && this.expects.unusedSteps)) caseRun.trip(guard, message);
      }
    }
  }
}
