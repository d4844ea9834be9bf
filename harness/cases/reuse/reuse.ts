import { relative } from "node:path";
import type { CellContext } from "../../driver/context.js";
import type { Input } from "../../driver/journal.js";
import { withLedger } from "../../ledger/read.js";
import type { Draft, RecordOf } from "../../ledger/records.js";
import { summarize } from "../../ledger/summary.js";
import type { Job, Report } from "../runner/job.js";
import { type Folded, holds, type ResultDraft } from "../runner/results.js";
import { digestOf, harnessDigest, measure, projectInputs } from "./inputs.js";
import { type CachedFile, deleteCached, readCached, writeCached } from "./store.js";

/** What this run has learned of one case file on one cell. */
interface FileRun {
  key: string;
  /** The entry of earlier runs, if all its inputs are unchanged. */
  cached?: CachedFile;
  cases?: CachedFile["cases"];
  imports?: CachedFile["imports"];
  /** Only then are all its inputs known. */
  hasEnded: boolean;
  fixtures: Set<string>;
  inputs: Set<Input>;
  /** The results that this run has earned, by title. */
  results: Map<string, ResultDraft>;
}

const REUSABLE = ["passed", "known-failure", "not-applicable"];
const FAILED = ["failed", "flaky", "unexpected-pass"];

/** Decides which results of earlier runs are reused, and caches this run's for later ones. */
export class Reuse {
  readonly #files = new Map<string, FileRun>();
  readonly #globImporters = new Set<string>();
  /** Inputs of every file, since Vite does not say which of them failed to import from these. */
  readonly #searchedFolders = new Set<Input>();
  readonly #started = Date.now();

  constructor(
    private readonly job: Job,
    { platform, node, isolation, lock, requirements, knownFailures, optional, policy }: Draft<RecordOf<"run">>,
    /** `folder` is this run's ledger. */
    private readonly run: { folder: string; cwd: string; fresh?: boolean },
  ) {
    const config = [lock, requirements, knownFailures, optional, policy];
    const common = [job.root, harnessDigest(), platform, node, isolation, config];
    const digests = new Map<string, string>();
    const isUnchanged = ([input, digest]: [string, string]): boolean =>
      digest === (digests.get(input) ?? digests.set(input, measure(input as Input).digest).get(input));
    for (const [cell, { files, context }] of job.cells.entries()) {
      if (context.live || context.blocked || context.hostBlocked) continue;
      const shared = digestOf([common, identify(context), process.env.ASSAY_HOST_DEADLINE]);
      for (const file of files) {
        const key = digestOf([shared, file]);
        const found = readCached(key);
        const cached = found && Object.entries(found.inputs).every(isUnchanged) ? found : undefined;
        const learned = { hasEnded: false, fixtures: new Set<string>(), inputs: new Set<Input>(), results: new Map() };
        this.#files.set(`${cell}:${file}`, { key, cached, ...learned });
      }
    }
  }

  /** Tells the cells which cases not to run. A file with none left is taken out of the job, and reported from the cache. */
  async apply(): Promise<Report[]> {
    const intact = await this.#intactLedgers();
    const isWhole = !this.job.shard && this.job.namePattern === undefined;
    return this.job.cells.flatMap((entry, cell) =>
      [...entry.files].flatMap((file): Report[] => {
        const cached = this.#files.get(`${cell}:${file}`)?.cached;
        if (!cached) return [];
        const reused = Object.keys(cached.results).filter((name) => intact.has(cached.results[name]?.head ?? ""));
        entry.context.reused[file] = reused;
        const due = cached.cases.filter(({ needsHost }) => needsHost || entry.context.runsHostless);
        if (!isWhole || !due.every(({ name }) => reused.includes(name))) return [];
        entry.files = entry.files.filter((other) => other !== file);
        const finished = { type: "finished", cell, file, state: "skipped", durationMs: 0, failures: [] as [] } as const;
        return [
          { type: "collected", cell, file, cases: cached.cases },
          ...due.map(({ name, ...meta }): Report => ({ ...finished, name, meta: { ...meta, omitted: "reused" } })),
          { type: "imports", cell, file, ...cached.imports },
        ];
      }),
    );
  }

  /** Where a reused result's evidence is, and the fixtures that its file used. */
  locate(cell: number, file: string, name: string): { ledger: string; head: string; fixtures: string[] } | undefined {
    const cached = this.#files.get(`${cell}:${file}`)?.cached;
    const found = cached?.results[name];
    return cached && found && { ...found, fixtures: cached.fixtures };
  }

  /** A case that holds where it failed on the same inputs is flaky. */
  withEarlierFailure(cell: number, file: string, name: string, folded: Folded): Folded {
    const failures = this.#files.get(`${cell}:${file}`)?.cached?.failures ?? {};
    const earlier = Object.hasOwn(failures, name) ? failures[name] : undefined;
    if (!earlier || this.run.fresh || !holds(folded)) return folded;
    const reason =
      `The case passed now, and failed on the same inputs in ${relative(this.run.cwd, earlier.ledger)}: ` +
      `${earlier.reason}\nIf the machine was at fault and is fixed, run with --fresh to judge the case anew.`;
    return { ...folded, outcome: "flaky", reason };
  }

  noteReport(report: Report): void {
    if (report.type === "glob-import") this.#globImporters.add(report.path);
    if (report.type === "missing-import")
      for (const each of report.folders) this.#searchedFolders.add(`content:${each}`);
    const fileRun = "file" in report ? this.#files.get(`${report.cell}:${report.file}`) : undefined;
    if (fileRun && report.type === "imports") fileRun.imports = { paths: report.paths, packages: report.packages };
    if (fileRun && report.type === "collected") {
      fileRun.cases = report.cases.map(({ name, proves, needsHost }) => ({ name, proves, needsHost }));
    }
  }

  noteInputs(cell: number, file: string, inputs: Input[], fixtures: string[]): void {
    const fileRun = this.#files.get(`${cell}:${file}`);
    for (const input of inputs) fileRun?.inputs.add(input);
    for (const fixture of fixtures) fileRun?.fixtures.add(fixture);
  }

  noteFileEnded(cell: number, file: string): void {
    const fileRun = this.#files.get(`${cell}:${file}`);
    if (fileRun) fileRun.hasEnded = true;
  }

  /** A failure is cached at once, so that no way of ending this run can lose it. */
  noteResult(cell: number, result: ResultDraft): void {
    const fileRun = this.#files.get(`${cell}:${result.file}`);
    if (!fileRun || result.reusedFrom) return;
    fileRun.results.set(result.case, result);
    if (!REUSABLE.includes(result.outcome)) this.#save(fileRun, undefined);
  }

  /** For a run that has ended with no problem. */
  savePasses(head: string): void {
    for (const fileRun of this.#files.values()) if (fileRun.results.size > 0) this.#save(fileRun, head);
  }

  #save({ key, cached, cases, imports, hasEnded, fixtures, inputs, results }: FileRun, head: string | undefined): void {
    const digests = this.#measure(inputs);
    if (!cases || !digests) {
      deleteCached(key);
      return;
    }
    const ledger = this.run.folder;
    const [reusable, failures] = [
      new Map(Object.entries(cached?.results ?? {})),
      new Map(Object.entries(cached?.failures ?? {})),
    ];
    for (const [name, { outcome, reason }] of results) {
      reusable.delete(name);
      if (FAILED.includes(outcome) && !failures.has(name)) failures.set(name, { ledger, reason: reason ?? outcome });
      if (!REUSABLE.includes(outcome) || !head || !hasEnded) continue;
      if (this.run.fresh) failures.delete(name);
      if (!failures.has(name)) reusable.set(name, { ledger, head });
    }
    writeCached(key, {
      format: 2,
      inputs: { ...digests, ...cached?.inputs },
      imports: imports ?? cached?.imports ?? { paths: [], packages: [] },
      fixtures: [...new Set([...fixtures, ...(cached?.fixtures ?? [])])],
      cases,
      results: Object.fromEntries(reusable),
      failures: Object.fromEntries(failures),
    });
  }

  /** Gives nothing where the inputs are not all known, or one was saved during the run and may not be what ran. */
  #measure(inputs: Set<Input>): Record<string, string> | undefined {
    const isUnobserved = [...this.#globImporters].some((path) => inputs.has(`content:${path}`));
    if (inputs.size === 0 || isUnobserved || [...inputs].some((input) => input.startsWith("unknown:")))
      return undefined;
    const measured = [...inputs, ...this.#searchedFolders, ...projectInputs(this.job.root)].map((input) => ({
      input,
      ...measure(input),
    }));
    if (measured.some(({ changedMs }) => changedMs >= this.#started)) return undefined;
    return Object.fromEntries(measured.map(({ input, digest }) => [input, digest]));
  }

  async #intactLedgers(): Promise<Set<string>> {
    const results = [...this.#files.values()].flatMap(({ cached }) => Object.values(cached?.results ?? {}));
    const intact = new Set<string>();
    for (const [head, ledger] of new Map(results.map((result) => [result.head, result.ledger]))) {
      const summary = await withLedger(ledger, summarize).catch(() => undefined);
      if (summary?.head === head) intact.add(head);
    }
    return intact;
  }
}

function identify({ suite, cell, host, bd, subject, options, params }: CellContext): unknown {
  const dependencies = subject?.dependencies && measure(`content:${subject.dependencies}`).digest;
  return [suite, cell, host?.sha256, bd?.sha256, subject?.sha256, dependencies, options, params];
}
