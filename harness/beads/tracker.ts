import { once } from "node:events";
import { mkdirSync, mkdtempSync } from "node:fs";
import { chmod, cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import type { CaseEvent } from "../ledger/events.js";
import type { Binary } from "../provision/types.js";
import { type BdReply, bdEvent } from "./calls.js";
import { bdEnvironment, INIT_ARGV, PREFIX, preparedStore } from "./store.js";

export interface TrackerOptions {
  bd: Binary;
  /** An existing git repository. */
  directory: string;
  /** A folder of this run that all workers share. */
  scratch: string;
  record(event: CaseEvent): void;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

/** An issue as bd prints it. bd leaves out what is empty. */
export interface Issue {
  id: string;
  title: string;
  status: string;
  priority: number;
  issue_type: string;
  assignee?: string;
  created_by?: string;
  notes?: string;
  labels?: string[];
  [field: string]: unknown;
}

/** An issue to seed. `needs` maps the id of each issue that it depends on to the type of the edge. */
export type Seed = Partial<Issue> & { id: string; needs?: Record<string, string> };

export const createTracker = (options: TrackerOptions): Tracker => new Tracker(options);

/** The real bd in one repository, run by the case itself: to prepare issues, and to read back what really happened. */
export class Tracker {
  readonly directory: string;
  readonly version: string;
  /** The path of `.beads`. */
  readonly workspace: string;
  readonly #options: TrackerOptions;
  readonly #env: Record<string, string>;
  readonly #locks: (() => Promise<void>)[] = [];

  constructor(options: TrackerOptions) {
    this.#options = options;
    this.directory = options.directory;
    this.version = options.bd.version;
    this.workspace = join(options.directory, ".beads");
    mkdirSync(options.scratch, { recursive: true });
    this.#env = bdEnvironment(mkdtempSync(join(options.scratch, "bd-home-")));
  }

  /** Gives the repository an empty store, whose ids begin with `p-`. */
  async init(): Promise<void> {
    this.#note(`copy in the store that \`bd ${INIT_ARGV.join(" ")}\` made`);
    await cp(await preparedStore(this.#options.bd, this.#options.scratch), this.workspace, { recursive: true });
    // Without these two, every command warns.
    await chmod(this.workspace, 0o700);
    await this.git("config", "beads.role", "maintainer");
  }

  /** Runs bd, whatever its exit. */
  async run(argv: string[], { cwd = this.directory, env, input = "" }: RunOptions = {}): Promise<BdReply> {
    const options = { cwd, env: { ...this.#env, ...env }, extendEnv: false, input };
    const result = await execa(this.#options.bd.path, argv, { ...options, reject: false, stripFinalNewline: false });
    if (result.exitCode === undefined && !result.isTerminated) throw result;
    const reply = { stdout: result.stdout, stderr: result.stderr, exit: result.exitCode ?? null };
    this.#options.record(bdEvent("case", { argv, cwd, ...reply }));
    return reply;
  }

  /** Runs bd with `--json`, and returns what it printed. Throws unless it succeeds. */
  async json<Reply = unknown>(argv: string[], options?: RunOptions): Promise<Reply> {
    return JSON.parse(await this.#succeed(["--json", "--sandbox", ...argv], options));
  }

  create(title: string, ...flags: string[]): Promise<Issue> {
    return this.json(["create", "--title", title, ...flags]);
  }

  /** Adds any number of issues, under ids of the case's choice, in one call. Each defaults to an open task. */
  async seed(...seeds: (Seed | string)[]): Promise<void> {
    const lines = seeds.map((seed) => JSON.stringify(toRecord(typeof seed === "string" ? { id: seed } : seed)));
    await this.#succeed(["import", "--sandbox", "-"], { input: `${lines.join("\n")}\n` });
  }

  async show(id: string): Promise<Issue> {
    return (await this.json<[Issue]>(["show", id]))[0];
  }

  /** Every issue, closed ones too, by id. */
  async issues(): Promise<Record<string, Issue>> {
    const issues = await this.json<Issue[]>(["list", "--all", "--limit", "0"]);
    return Object.fromEntries(issues.map((issue) => [issue.id, issue]));
  }

  async memories(): Promise<Record<string, string>> {
    const { schema_version: _, ...memories } = await this.json<Record<string, string>>(["memories"]);
    return memories;
  }

  /** Runs git in the repository, in bd's environment. */
  async git(...argv: string[]): Promise<string> {
    return (await execa("git", argv, { cwd: this.directory, env: this.#env, extendEnv: false })).stdout;
  }

  /** The version of bd that last opened the store, or null where there is no marker. */
  marker(): Promise<string | null> {
    const read = readFile(join(this.workspace, ".local_version"), "utf8");
    return read.then((text) => text.trim()).catch(() => null);
  }

  /** An older version makes the store look due for migration. Most calls of bd, this tracker's too, rewrite it. */
  async setMarker(version: string | null): Promise<void> {
    this.#note(version === null ? "remove the store's version marker" : `mark the store as opened by bd ${version}`);
    const path = join(this.workspace, ".local_version");
    await (version === null ? rm(path) : writeFile(path, `${version}\n`));
  }

  /** Makes the store unreadable, and returns the function that repairs it. */
  async damage(): Promise<() => Promise<void>> {
    this.#note("damage the store");
    const manifest = this.#storeFile("manifest");
    const intact = await readFile(manifest);
    await writeFile(manifest, "junk");
    return () => writeFile(manifest, intact);
  }

  /** Takes the store's lock, as a busy bd does, and returns the function that releases it. */
  async lock(): Promise<() => Promise<void>> {
    this.#note("lock the store");
    // Node has no flock(2), and macOS no flock(1). The holder ends with its input, so it cannot outlive this process.
    const program = 'open(F, "+<", $ARGV[0]) && flock(F, 2) or die $!; syswrite STDOUT, "locked"; <STDIN>';
    const holder = execa("perl", ["-e", program, this.#storeFile("LOCK")]);
    const release = async (): Promise<void> => {
      holder.stdin.end();
      await holder;
    };
    await Promise.race([once(holder.stdout, "data"), holder]);
    this.#locks.push(release);
    return release;
  }

  /** Publishes the store to a new local `origin`, and leaves of `.beads` only what a fresh clone has. */
  async makeFreshClone(): Promise<void> {
    const remote = await mkdtemp(join(this.#options.scratch, "bd-remote-"));
    await this.git("init", "--quiet", "--bare", remote);
    await this.git("remote", "add", "origin", remote);
    await this.git("add", ".beads");
    await this.git("commit", "--quiet", "--allow-empty", "--message", "Track issues with Beads");
    await this.git("push", "--quiet", "origin", "HEAD");
    await this.#succeed(["dolt", "remote", "add", "origin", `git+file://${remote}`]);
    await this.#succeed(["dolt", "push"]);
    this.#note("remove from .beads all that git does not track");
    await this.git("clean", "-xdffq", ".beads");
  }

  /** Releases any lock that the case left. */
  async close(): Promise<void> {
    await Promise.all(this.#locks.splice(0).map((release) => release()));
  }

  async #succeed(argv: string[], options?: RunOptions): Promise<string> {
    const { stdout, stderr, exit } = await this.run(argv, options);
    if (exit !== 0) throw new Error(`bd ${argv.join(" ")} ended with ${exit}: ${`${stderr}${stdout}`.trim()}`);
    return stdout;
  }

  #storeFile(name: string): string {
    return join(this.workspace, "embeddeddolt", PREFIX, ".dolt", "noms", name);
  }

  #note(title: string): void {
    this.#options.record({ kind: "action", title });
  }
}

function toRecord({ needs = {}, ...issue }: Seed): object {
  const dependencies = Object.entries(needs).map(([id, type]) => ({ issue_id: issue.id, depends_on_id: id, type }));
  return { title: `Issue ${issue.id}`, status: "open", priority: 2, issue_type: "task", dependencies, ...issue };
}
