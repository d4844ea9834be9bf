import { existsSync, readFileSync, watch } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { ModelRequest, Step, Traffic } from "../../providers/index.js";
import type { Tracker } from "../beads/tracker.js";
import type { BdWatch } from "../beads/watch.js";
import { logsIn } from "../hosts/logs.js";
import { snapshotProject } from "../hosts/project-files.js";
import type { Credential, SignInMethod } from "../hosts/providers.js";
import type { Trace } from "../hosts/tracing/types.js";
import type {
  AgentInfo,
  CliOptions,
  Grant,
  LogEntry,
  OfferedTool,
  PermissionRequest,
  PluginState,
  SessionOptions,
  SkillInfo,
  Toast,
} from "../hosts/types.js";
import { STREAMS } from "../sandbox/output.js";
import { type Change, compareSnapshots, type Files, type Snapshot, writeFiles } from "../sandbox/tree.js";
import { type Additions, additionsOfRequest } from "./additions.js";
import { bdOf } from "./beads.js";
import { type CliRun, listModels, runCli } from "./cli.js";
import { qualifyModel, type Settings, sessionOptions, whyInvalid } from "./options.js";
import { CONFIG_FILE, type ProjectState } from "./project-state.js";
import { hasClock, type RestOptions, rest } from "./rest.js";
import { Session } from "./session.js";
import { type SignedIn, type SignInOptions, signIn } from "./sign-in.js";
import { traceOf } from "./trace.js";

/** A git project on a host. */
export class Project {
  readonly directory: string;
  /** A folder outside the project that the host can write to. */
  readonly outside: string;
  readonly #state: ProjectState;
  readonly #tracker?: Tracker;
  readonly #before: Snapshot;

  /** @internal */
  constructor(state: ProjectState, tracker: Tracker | undefined) {
    this.#state = state;
    this.#tracker = tracker;
    this.directory = state.directory;
    this.outside = join(dirname(state.directory), "outside");
    writeFiles(this.outside, { ".keep": "" });
    this.#before = this.#snapshot();
  }

  /** Every request that the model was sent, titles included. */
  get requests(): ModelRequest[] {
    return this.#state.provider.requests;
  }

  /** Every request that left the host, in order, but for its own: its housekeeping and those in `requests`. */
  get traffic(): Traffic[] {
    return this.#state.world.traffic;
  }

  /** Whether `traffic` also has the requests of clients that ignore the proxy. That depends on the sandbox. */
  get seesAllTraffic(): boolean {
    return this.#state.world.seesAllTraffic;
  }

  /** Every permission request so far. */
  get permissions(): PermissionRequest[] {
    return this.#state.asked;
  }

  /** The names of the plugins that have a TUI part on this host. */
  get tuiPlugins(): string[] {
    return this.#state.tuiPlugins().map(({ name }) => name);
  }

  /** The toasts that plugins have shown. */
  get toasts(): Toast[] {
    return this.#state.toasts;
  }

  /** What plugins have logged on this host during the case: standard output first, then standard error. */
  get logs(): LogEntry[] {
    return STREAMS.flatMap((stream) => logsIn(stream, this.#state.lease.host.output.read(stream)));
  }

  /** What the subject has registered and run in this project. It needs `open({ trace: true })`. */
  get trace(): Trace {
    return traceOf(this.#state.lease, this.directory);
  }

  /** The home folder of the host. */
  get home(): string {
    return this.#state.lease.host.sandbox.home;
  }

  /** @internal */
  get privateTmp(): string | undefined {
    return this.#state.lease.host.privateTmp;
  }

  /** Whether `shutdown()` could have missed a process, as it can only without namespaces. */
  get mayHideProcess(): boolean {
    return this.#state.lease.host.mayHideProcess;
  }

  /** The parts of the config that the host refused or ignored. */
  get ignoredConfig(): string[] {
    return this.#state.ignoredConfig;
  }

  /** The real bd in this project, for the case's own use. */
  get tracker(): Tracker {
    bdOf(this.#state.caseRun);
    return this.#tracker as Tracker;
  }

  /** The `bd` on the host's PATH. */
  get bd(): BdWatch {
    bdOf(this.#state.caseRun);
    return this.#state.lease.bd as BdWatch;
  }

  async session(options: SessionOptions = {}): Promise<Session> {
    const invalid = whyInvalid(options, sessionOptions);
    if (invalid) throw this.#state.caseRun.trip("config", `The options of session() are not valid: ${invalid}`);
    const { title = "A case", model } = options;
    const id = await this.#state.workspace.sessions.create({ ...options, title, model: model && qualifyModel(model) });
    return new Session(this.#state, id);
  }

  /** Runs `opencode run` in the project, with its input closed. */
  cli(input: string | { command: string; args?: string }, steps: Step[], options: CliOptions = {}): Promise<CliRun> {
    return runCli(this.#state, typeof input === "string" ? { text: input } : { args: "", ...input }, steps, options);
  }

  /** From now on a request that no step answers gets a plain answer. So does, with `malformed`, one that is refused. */
  tolerate(options?: { malformed?: boolean }): void {
    this.#state.provider.tolerate(options);
  }

  /** The files that differ from when the project was opened, ignored by git or not. With `folders`, folders too. */
  async changes({ folders = false } = {}): Promise<Change[]> {
    const keep = (tree: Snapshot) => new Map([...tree].filter(([, state]) => folders || !state.startsWith("folder")));
    const changes = compareSnapshots(keep(this.#before), keep(this.#snapshot(this.#before)));
    this.#state.journal.record({ kind: "changes", changes });
    return changes;
  }

  async write(files: Files): Promise<void> {
    this.#state.caseRun.assertRunning();
    this.#state.journal.action("write files", Object.keys(files));
    writeFiles(this.directory, files);
  }

  async read(path: string): Promise<string> {
    return readFileSync(resolve(this.directory, path), "utf8");
  }

  async exists(path: string): Promise<boolean> {
    return existsSync(resolve(this.directory, path));
  }

  /** Waits until a file exists, which is how a case learns that a command has started. Its folder must exist. */
  untilExists(path: string): Promise<void> {
    const file = resolve(this.directory, path);
    const appears = (signal: AbortSignal): Promise<void> =>
      new Promise((found) => {
        const look = (): void => void (existsSync(file) && found());
        watch(dirname(file), { signal }, look);
        look();
      });
    return this.#state.lease.host.connection.within(`create ${path}`, undefined, appears);
  }

  /** What the host has printed during this case. */
  output(): { stdout: string; stderr: string } {
    const { output } = this.#state.lease.host;
    return { stdout: output.read("stdout"), stderr: output.read("stderr") };
  }

  /** The subject, the case's plugins and then the project's own, as the last start found them. */
  async plugins(): Promise<PluginState[]> {
    return this.#state.plugins;
  }

  /** The tools that a request offered the model, those of code mode included. By default the latest turn's. */
  async tools(request = this.requests.findLast(({ purpose }) => purpose === "turn")): Promise<OfferedTool[]> {
    if (!request) throw new Error("project.tools() reads a model request, and there is none yet. Send a prompt first.");
    return this.#state.workspace.tools.offeredIn(request);
  }

  /** What the plugins add to a request, by default the latest turn's. It opens the project again without them. */
  async additions(request = this.requests.findLast(({ purpose }) => purpose === "turn")): Promise<Additions> {
    const find = request && additionsOfRequest.get(request);
    if (!find)
      throw new Error("project.additions() reads a model request, and there is none yet. Send a prompt first.");
    return find();
  }

  commands(): Promise<{ name: string; description?: string }[]> {
    return this.#state.workspace.commands();
  }

  agents(): Promise<AgentInfo[]> {
    return this.#state.workspace.agents();
  }

  skills(): Promise<SkillInfo[]> {
    return this.#state.workspace.skills();
  }

  /** The names of the MCP servers that the host knows, connected or not. */
  mcpServers(): Promise<string[]> {
    return this.#state.workspace.mcpServers();
  }

  /** The models that the host offers, as `provider/name`. With `cli`, as `opencode models` prints them. */
  models({ cli = false } = {}): Promise<string[]> {
    return cli ? listModels(this.#state) : this.#state.workspace.providers.models();
  }

  /** The ids of the providers that the host knows, with or without a credential. */
  providers(): Promise<string[]> {
    return this.#state.workspace.providers.ids();
  }

  /** What the host's store holds now, by provider. */
  credentials(): Promise<Record<string, Credential>> {
    return this.#state.workspace.providers.stored();
  }

  /** The ways to sign in that the host lists: of one provider, or of all. */
  async signInMethods(provider?: string): Promise<SignInMethod[]> {
    const all = await this.#state.workspace.providers.signInMethods();
    return all.filter((method) => (provider ?? method.provider) === method.provider);
  }

  /** Signs in as a user would, and gives what the host stored. It throws if the method fails. */
  signIn(method: SignInMethod, options: SignInOptions = {}): Promise<SignedIn> {
    return signIn(this.#state, method, options);
  }

  /** The permission requests that the host lists as waiting. */
  pending(): Promise<PermissionRequest[]> {
    return this.#state.workspace.permissions.pending();
  }

  /** Waits until the host and the subject have no work left, and brings the subject's timers forward meanwhile. */
  async rest(): Promise<void> {
    const { lease, journal } = this.#state;
    if (!hasClock(lease))
      throw new Error("project.rest() needs to see the plugin's timers. Open with { clock: true }.");
    journal.action("let time pass");
    if (!(await this.tryToRest({}))) throw new Error("The project did not come to rest: a session was still at work.");
  }

  /** @internal */
  tryToRest(options: RestOptions): Promise<boolean> {
    return rest(this.#state, options);
  }

  /** The ids of the sessions that are at work. */
  running(): Promise<string[]> {
    return this.#state.workspace.sessions.running();
  }

  grants(): Promise<Grant[]> {
    return this.#state.workspace.permissions.grants();
  }

  revoke(grant: Grant): Promise<void> {
    this.#state.journal.action("revoke a grant", grant);
    return this.#state.workspace.permissions.revoke(grant);
  }

  /** Replaces these settings, and returns once the host has applied them. */
  reconfigure(settings: Settings): Promise<void> {
    return this.#state.reconfigure(settings);
  }

  /** Has the host let go of the project, which unloads its plugins. */
  unload(): Promise<void> {
    this.#state.journal.action("unload the project");
    return this.#state.release();
  }

  /** Ends the host, in order or by a signal. Gives the command lines of the processes that outlived it. */
  async shutdown(signal?: NodeJS.Signals): Promise<string[]> {
    const { lease, journal } = this.#state;
    journal.action(`end the host${signal ? ` with ${signal}` : ""}`);
    lease.inOrder = false;
    await lease.host.stop(signal);
    return lease.sweep();
  }

  /** Ends the host and starts it again on the same data. Sessions stay usable. */
  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.shutdown(signal);
    await this.#state.lease.restart();
    await this.#state.boot();
    this.#state.journal.action("start the host again");
  }

  #snapshot(earlier?: Snapshot): Snapshot {
    const isOurs = (path: string): boolean => path === CONFIG_FILE && !this.#state.isInline;
    const isStore = (path: string): boolean => path === ".beads/embeddeddolt" && this.#tracker !== undefined;
    return snapshotProject(this.directory, (path) => isOurs(path) || isStore(path), earlier);
  }
}
