import { randomUUID } from "node:crypto";
import { lstatSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { BdWatch } from "../beads/watch.js";
import { type Connection, LOST_EVENTS } from "../hosts/connection.js";
import { HarnessError } from "../hosts/errors.js";
import { Host, type HostSetup } from "../hosts/host.js";
import { Pool } from "../hosts/pool.js";
import { stageConfigured, stagePath, stageSource, stageSubject } from "../hosts/staging.js";
import { COUNTS_VARIABLE } from "../hosts/tracing/counters.js";
import type { HostEvent, StagedPlugin } from "../hosts/types.js";
import { type Subject, subjectFolders } from "../provision/types.js";
import type { Stream } from "../sandbox/output.js";
import { writeFiles } from "../sandbox/tree.js";
import { watchIn } from "./beads.js";
import { type CaseRun, indirectReads } from "./case-run.js";
import { type CellContext, countsFolder } from "./context.js";
import type { Expectations, ExtraPlugin, OpenOptions } from "./options.js";

const leases = new WeakMap<CaseRun, Lease[]>();
/** By whether their hosts have their own providers. */
const pools = new Map<boolean, { pool: Pool; readable: string }>();

export const leasesOf = (caseRun: CaseRun): Lease[] => leases.get(caseRun) ?? [];
export const hasLeased = (caseRun: CaseRun): boolean => leasesOf(caseRun).length > 0;

/** The projects of a case share one pooled host. Each `own` gives a new one, which has yet to be started. */
export function leaseFor(caseRun: CaseRun, own: OpenOptions["host"], builtInProviders = false): Lease {
  const shared = own
    ? undefined
    : leasesOf(caseRun).find(({ isPooled, host }) => isPooled && host.hasBuiltInProviders === builtInProviders);
  if (shared) return shared;
  const lease = new Lease(caseRun, own, builtInProviders);
  leases.set(caseRun, [...leasesOf(caseRun), lease]);
  return lease;
}

/** A case's hold on a host: its log, its processes, the `bd` on its PATH and the plugins in its cache. */
export class Lease {
  /** It stops answering when the case ends, since the host may then belong to the next one. */
  readonly host: Host;
  readonly isPooled: boolean;
  readonly projects: string[] = [];
  readonly expects: Expectations = {};
  bd?: BdWatch;
  /** Set to false by whatever leaves the host in a state that the next case must not inherit. */
  inOrder = true;
  readonly #host: Host;
  readonly #pool: Pool | undefined;
  #hasEnded = false;
  #ready?: Promise<void>;
  #prepared?: Promise<void>;
  #subjects?: StagedPlugin[];
  readonly #extras = new Map<string, StagedPlugin>();
  readonly #folders: string[] = [];
  readonly #listeners = new Set<(event: HostEvent) => void>();

  constructor(
    private readonly caseRun: CaseRun,
    own: OpenOptions["host"],
    builtInProviders: boolean,
  ) {
    const { context, journal } = caseRun;
    caseRun.assertRunning();
    indirectReads.emit("sandbox", own?.readable);
    this.isPooled = !own;
    this.#pool = own ? undefined : poolFor(context, builtInProviders);
    const taken = this.#pool?.take() ?? { host: createHost(context, { ...own, builtInProviders }), ready: undefined };
    this.#host = taken.host;
    this.host = new Proxy(taken.host, {
      get: (host, key) => {
        if (this.#hasEnded && key === "isAlive") return false;
        if (this.#hasEnded) throw caseRun.endedError();
        const member = Reflect.get(host, key);
        return typeof member === "function" ? member.bind(host) : member;
      },
    });
    this.#ready = taken.ready;
    if (own?.bin) writeFiles(this.host.sandbox.bin, own.bin);
    if (!this.host.isAlive) journal.write({ type: "host-started" });
    journal.placeholder(this.host.sandbox.root, "<sandbox>");
    journal.placeholder(this.host.password, "<password>");
    if (context.verbose) this.host.output.on("data", echo);
    caseRun.defer(() => this.#end());
  }

  /** Resolves once the host is up and its events reach this case. */
  ready(): Promise<void> {
    this.#prepared ??= (async () => {
      if (this.caseRun.context.bd) this.bd = await watchIn(this.caseRun, this.host.sandbox.bin);
      await (this.#ready ?? this.host.start());
      this.host.connection.events.on("event", this.#onEvent);
    })();
    return this.#prepared;
  }

  /** Starts the host again on the same data. */
  async restart(): Promise<void> {
    this.inOrder = false;
    await this.host.kill();
    this.caseRun.journal.write({ type: "host-started" });
    await this.host.start();
    this.host.connection.events.on("event", this.#onEvent);
  }

  /** Takes the events of a further server, which a TUI has started, as those of the host. */
  follow(connection: Connection): void {
    connection.events.on("event", this.#onEvent);
  }

  onEvent(listener: (event: HostEvent) => void): void {
    this.#listeners.add(listener);
  }

  /** A new folder to hold a project. It lies in the host's TMPDIR, where bd accepts a workspace on every system. */
  newFolder(): string {
    const folder = mkdtempSync(join(this.host.sandbox.tmp, "case-"));
    this.#folders.push(folder);
    this.caseRun.journal.placeholder(folder, this.#folders.length > 1 ? `<case-${this.#folders.length}>` : "<case>");
    return folder;
  }

  /** The plugins under test, with their options. */
  get subjects(): StagedPlugin[] {
    const { subject, options, plugins, instrumented } = this.caseRun.context;
    const toRun = (one: Subject): Subject => ({ ...one, modules: instrumented?.[one.modules] ?? one.modules });
    this.#subjects ??= plugins
      ? stageConfigured(
          this.host,
          plugins.map((plugin) => ({ ...plugin, installed: toRun(plugin.installed) })),
        )
      : (subject ? [subject] : []).map((one) => ({ ...stageSubject(this.host, toRun(one)), options }));
    return this.#subjects;
  }

  stage(plugin: ExtraPlugin): StagedPlugin {
    const given = typeof plugin === "string" || plugin instanceof URL ? { path: plugin, options: undefined } : plugin;
    const key = "source" in given ? given.source : this.caseRun.input(given.path);
    const staged =
      this.#extras.get(key) ??
      ("source" in given
        ? stageSource(this.host, `probe-${this.#extras.size + 1}.js`, key)
        : stagePath(this.host, key));
    this.#extras.set(key, staged);
    return { ...staged, options: given.options };
  }

  /** Ends what has outlived the projects or the host, and fails the case for it unless that was expected. */
  async sweep(): Promise<string[]> {
    return this.account(await this.host.leftovers());
  }

  account(leftovers: string[]): string[] {
    this.caseRun.journal.record({ kind: "cleanup", leftovers });
    if (leftovers.length > 0) this.inOrder = false;
    if (leftovers.length > 0 && !this.expects.leftovers) {
      this.caseRun.trip(
        "leftover-process",
        `A process outlived the case: expected none, and saw ${leftovers.join("; ")}`,
      );
    }
    return leftovers;
  }

  readonly #onEvent = (event: HostEvent): void => {
    if (this.host.driver.isWorthRecording(event)) {
      this.caseRun.journal.record({ kind: "host-event", name: event.type, data: JSON.stringify(event.data) });
    }
    for (const listener of this.#listeners) listener(event);
  };

  /** Gives whether the next case is safe from this one's credentials and clients. */
  async #forgetWorld(): Promise<boolean> {
    const { host } = this;
    if (!host.isAlive || host.connection.overran || (await host.network()).hasStrayClients) return false;
    return host.driver.forgetCredentials(host).then(
      () => true,
      () => false,
    );
  }

  async #end(): Promise<void> {
    const [host, caseRun] = [this.#host, this.caseRun];
    try {
      await (this.#prepared ?? this.#ready)?.catch(() => {});
      if (host.crash && !this.expects.hostFailure) caseRun.trip("host", host.crash.message);
      if (host.isAlive && host.connection.lostEvents && !this.expects.hostFailure) caseRun.trip("host", LOST_EVENTS);
      await this.sweep();
      if (this.isPooled && this.inOrder) this.inOrder = await this.#forgetWorld();
      await this.bd?.close();
      for (const reason of this.bd?.simulated ?? []) caseRun.simulated.add(reason);
    } finally {
      this.#hasEnded = true;
      for (const stream of ["stdout", "stderr"] as const) {
        const text = host.output.read(stream);
        if (text) caseRun.journal.record({ kind: "log", source: `host ${stream}`, text });
      }
      if (caseRun.context.instrumented) keepCounts(host);
      host.output.off("data", echo);
      if (host.isAlive) host.connection.events.off("event", this.#onEvent);
      // A body that has timed out may be in the middle of a call to the host.
      const isReusable = this.inOrder && !caseRun.context.freshHosts && caseRun.callsUnderWay === 0;
      await (this.#pool?.give(host, isReusable) ?? host.destroy());
    }
  }
}

/** In watch mode an edit of the plugin's dependencies changes what a host must be able to read. */
function poolFor(context: CellContext, builtInProviders: boolean): Pool {
  const readable = readableFor(context).join("\0");
  const known = pools.get(builtInProviders);
  if (known?.readable === readable) return known.pool;
  void known?.pool.close();
  const pool = new Pool(() => createHost(context, { builtInProviders }), context.watch);
  pools.set(builtInProviders, { pool, readable });
  return pool;
}

function readableFor({ bd, subject, plugins = [], watch }: CellContext): string[] {
  // Each edit is installed beside the last, and a warm host has to see them all.
  const edits =
    subject && watch ? { ...subject, modules: join(subject.modules, "../.."), buildFolder: undefined } : subject;
  const folders = [edits, ...plugins.map(({ installed }) => installed)].flatMap(subjectFolders);
  return bd ? [bd.path, ...folders] : folders;
}

function createHost(context: CellContext, own: HostSetup & { readable?: string[] }): Host {
  const { host, sandboxing, suite } = context;
  if (!host) throw new HarnessError(`The suite "${suite}" has no hosts, so its cases cannot open a project.`);
  const created = new Host(host, sandboxing, [...readableFor(context), ...(own.readable ?? [])], own);
  if (context.instrumented) created.env[COUNTS_VARIABLE] = countsOf(created);
  return created;
}

const countsOf = ({ sandbox }: Host): string => join(sandbox.root, "counts.jsonl");

function keepCounts(host: Host): void {
  const kept = join(countsFolder(host.sandbox.sandboxing.root), randomUUID());
  if (lstatSync(countsOf(host), { throwIfNoEntry: false })?.isFile()) renameSync(countsOf(host), kept);
}

const echo = (_: Stream, chunk: string): void => void process.stderr.write(chunk);
