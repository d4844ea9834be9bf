import { rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { messageOf } from "../../errors.js";
import { isFault } from "../../gate/outcomes.js";
import { withLedger } from "../../ledger/read.js";
import { type Summary, summarize } from "../../ledger/summary.js";
import type { Progress } from "../../provision/types.js";
import type { Isolation } from "../../sandbox/namespaces.js";
import { createRoot } from "../../sandbox/root.js";
import { escapeRegExp } from "../../text.js";
import { digestOf, measure, projectInputs } from "../reuse/inputs.js";
import type { Job } from "../runner/job.js";
import { type LaunchOptions, RunProcess } from "../runner/launch.js";
import { planSuites } from "../runner/matrix.js";
import { type RunRequest, runCases } from "../runner/run.js";
import { WatchedSubject } from "./builds.js";
import { Edits } from "./edits.js";
import type { WatchRound } from "./round.js";

export interface WatchOptions {
  isolation: Isolation;
  progress: Progress;
  /** Reads the config, which an edit may have changed. */
  load(): Promise<RunRequest>;
  /** `edited` is empty for a round that a key asked for. */
  onStart(edited: string[]): void;
  /** The round's ledger stays until the next one starts. */
  onEnd(ledger: string): Promise<void>;
  onError(error: unknown): void;
}

/** Runs the cases, and again what each edit touches, until `quit()`. */
export class Watch {
  /** Parts of a title and of a path. */
  filter: { name?: string; file?: string } = {};
  /** By case file: the titles that failed when they last ran. A file that did not load has none. */
  readonly failures = new Map<string, Set<string>>();
  /** By the path of an import or a fixture: the case files that use it. */
  readonly #users = new Map<string, Set<string>>();
  readonly #subjects = new Map<string, WatchedSubject>();
  /** Case files that were touched, and have not run since. */
  readonly #due = new Set<string>();
  readonly #edits: Edits;
  readonly #round: WatchRound;
  #vitest?: { key: string; process: RunProcess };
  #request?: RunRequest;
  #asked?: "all" | "failed" = "all";
  #hasQuit = false;
  #wake = (): void => {};

  constructor(private readonly options: WatchOptions) {
    const sandboxing = { isolation: options.isolation, root: createRoot() };
    const ledgers = join(sandboxing.root, "ledgers");
    this.#round = { sandboxing, ledgers, narrow: () => {}, launch: (...args) => this.#launch(...args) };
    this.#edits = new Edits(
      () => this.#wake(),
      (error) => options.progress.note(`Some edits may go unseen: ${messageOf(error)}`),
    );
  }

  rerun(which: "all" | "failed"): void {
    this.#asked = which;
    this.#wake();
  }

  quit(): void {
    this.#hasQuit = true;
    void this.#vitest?.process.end();
    this.#wake();
  }

  /** What is wrong with the command or the config at the start ends the watch. Later it is shown, and the watch goes on. */
  async run(): Promise<void> {
    try {
      this.#request = await this.options.load();
      planSuites(this.#request.root, this.#request.config, this.#request.selection ?? {}, ["0.0.0"]);
      await this.#edits.watch(this.#request.root);
      while (!this.#hasQuit) {
        if (!this.#asked && this.#edits.isEmpty) await new Promise<void>((wake) => (this.#wake = wake));
        else await this.#runRound().catch((error) => this.#hasQuit || this.options.onError(error));
      }
    } finally {
      await Promise.all([this.#edits.close(), this.#vitest?.process.end()]);
      rmSync(this.#round.sandboxing.root, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async #runRound(): Promise<void> {
    const [asked, subjects] = [this.#asked, [...this.#subjects.values()]];
    this.#asked = undefined;
    const edits = this.#edits.take();
    if (!asked && edits.length === 0) return;
    const ofSubjects = edits.filter((path) => !/\.case\.[mc]?[jt]sx?$|\/__snapshots__\//.test(path));
    for (const subject of subjects) subject.noteEdits(ofSubjects);
    const isConfigEdited = edits.some((path) => /(^|[/.])(config\.[mc]?[jt]s|assay\.lock\.json)$/.test(path));
    if (isConfigEdited) this.#request = this.#round.resources = undefined;
    this.#request ??= await this.options.load();
    const request = this.#request;
    const edited = edits.map((path) => relative(request.root, path));
    await this.#findDue(request, edited, asked === "all" || isConfigEdited);

    const failed = asked === "failed" ? this.failures : undefined;
    const files = [...(failed?.keys() ?? this.#due)].filter((file) => file.includes(this.filter.file ?? ""));
    if (this.#hasQuit || (files.length === 0 && !asked)) return;
    this.#due.clear();
    this.#round.narrow = (job) => this.#narrow(job, files, failed !== undefined);
    rmSync(this.#round.ledgers, { recursive: true, force: true });
    this.options.onStart(edited);
    const ledger = await runCases({
      ...request,
      selection: { ...request.selection, name: this.filter.name },
      subjects: new Map([...this.#subjects].flatMap(([spec, { subject }]) => (subject ? [[spec, subject]] : []))),
      watch: this.#round,
    });
    if (this.#hasQuit) return;
    this.#learn(await withLedger(ledger, summarize), files, failed === undefined && !this.filter.name);
    await this.options.onEnd(ledger);
  }

  /** Builds the subjects that were edited, and adds the case files that the edits touch. */
  async #findDue({ root, config, selection = {} }: RunRequest, edited: string[], all: boolean): Promise<void> {
    const plans = planSuites(root, config, selection, ["0.0.0"]).filter(({ selected }) => selected.cells.length > 0);
    const cases = new Set(plans.flatMap(({ selected }) => selected.files));
    for (const file of this.failures.keys()) if (!cases.has(file)) this.failures.delete(file);
    const unloaded = [...this.failures].flatMap(([file, titles]) => (titles.size === 0 ? file : []));
    const touched = [...edited, ...edited.flatMap((path) => this.#usersOf(path)), ...unloaded];
    for (const file of all ? cases : touched.filter((each) => cases.has(each))) this.#due.add(file);

    const built = new Map<string, boolean>();
    for (const { suite, selected } of plans.filter((plan) => plan.selected.files.length > 0)) {
      if (!suite.subject) continue;
      const watched = this.#subjects.get(suite.subject) ?? new WatchedSubject(suite.subject, root);
      this.#subjects.set(suite.subject, watched);
      if (watched.path) await this.#edits.watch(folderOf(watched.path));
      if (!built.has(suite.subject)) built.set(suite.subject, await watched.update(this.options.progress));
      if (built.get(suite.subject)) for (const file of selected.files) this.#due.add(file);
    }
  }

  // A file that is new in a fixture's folder has the users of its neighbours.
  #usersOf(path: string): string[] {
    const known = this.#users.get(path);
    if (known || dirname(path) === ".") return [...(known ?? [])];
    const neighbours = [...this.#users].filter(
      ([other, users]) => dirname(other) === dirname(path) && !users.has(other),
    );
    return neighbours.flatMap(([, users]) => [...users]);
  }

  #narrow(job: Job, files: string[], onlyFailed: boolean): void {
    const failedBefore = Object.fromEntries([...this.failures].map(([file, titles]) => [file, [...titles]]));
    for (const cell of job.cells) {
      cell.context.failedBefore = failedBefore;
      cell.files = cell.files
        .filter((file) => files.includes(file))
        .sort((one, other) => Number(this.failures.has(other)) - Number(this.failures.has(one)));
    }
    const titles = Object.values(failedBefore);
    if (!onlyFailed || titles.some((each) => each.length === 0)) return;
    const patterns = titles.flat().map((title) => escapeRegExp(title).replaceAll(" > ", " (?:> )?"));
    job.namePattern = `^(${patterns.join("|")})$`;
  }

  #learn({ sources, plans, results }: Summary, files: string[], ranWhole: boolean): void {
    for (const { path, usedBy } of sources)
      this.#users.set(path, new Set([...(this.#users.get(path) ?? []), ...usedBy]));
    for (const file of files) {
      const own = results.filter((result) => result.file === file);
      const earlier = ranWhole ? [] : [...(this.failures.get(file) ?? [])];
      const titles = new Set([
        ...earlier.filter((title) => !own.some((result) => result.case === title)),
        ...own.flatMap((result) => (isFault(result.outcome) || result.outcome === "error" ? result.case : [])),
      ]);
      if (titles.size > 0 || !plans.some((plan) => plan.file === file)) this.failures.set(file, titles);
      else this.failures.delete(file);
    }
  }

  /** vitest starts anew when the matrix or the project's packages have changed, or when it has ended. */
  async #launch(job: Job, options: LaunchOptions): Promise<string[]> {
    const cells = job.cells.map(({ context: { suite, cell, host, bd } }) => [suite, cell, host?.sha256, bd?.sha256]);
    const key = digestOf([cells, projectInputs(job.root).map((input) => measure(input).digest)]);
    if (this.#vitest?.key !== key || this.#vitest.process.hasEnded) {
      await this.#vitest?.process.end();
      this.#vitest = { key, process: new RunProcess(job, options) };
    }
    if (!this.#hasQuit) await this.#vitest.process.run(job, options);
    return [];
  }
}

const folderOf = (path: string): string => (statSync(path).isDirectory() ? path : dirname(path));
