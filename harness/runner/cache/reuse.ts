import type { CellContext } from "../../api/context.js";
import { withLedger } from "../../ledger/read.js";
import type { Draft, RecordOf } from "../../ledger/records.js";
import { summarize } from "../../ledger/summary.js";
import type { Job, Report } from "../job.js";
import type { ResultDraft } from "../results.js";
import { digestOf, harnessDigest, type Input, inputsOfImports, measure } from "./inputs.js";
import { type CachedFile, deleteCached, readCached, writeCached } from "./store.js";

/** What this run has learned of one case file on one cell. */
interface Slot {
  key: string;
  /** The earlier memo, if all its inputs are unchanged. */
  memo?: CachedFile;
  cases?: CachedFile["cases"];
  imports?: CachedFile["imports"];
  fixtures: Set<string>;
  inputs: Set<Input>;
  stands: Map<string, boolean>;
}

const STANDING = ["passed", "known-failure", "not-applicable"];

/** Decides which results stand from earlier runs, and remembers this run's for later ones. */
export class Reuse {
  readonly #slots = new Map<string, Slot>();
  readonly #started = Date.now();

  constructor(
    private readonly job: Job,
    { platform, node, isolation, lock, requirements, knownFailures, optional, policy }: Draft<RecordOf<"run">>,
  ) {
    const common = [
      job.root,
      harnessDigest(),
      platform,
      node,
      isolation,
      lock,
      requirements,
      knownFailures,
      optional,
      policy,
    ];
    const digests = new Map<string, string>();
    const isUnchanged = ([input, digest]: [string, string]): boolean =>
      digest === (digests.get(input) ?? digests.set(input, measure(input as Input).digest).get(input));
    for (const [cell, { files, context }] of job.cells.entries()) {
      if (context.live || context.blocked || context.hostBlocked) continue;
      const shared = digestOf([common, identify(context)]);
      for (const file of files) {
        const key = digestOf([shared, file]);
        const memo = readCached(key);
        const valid = memo && Object.entries(memo.inputs).every(isUnchanged) ? memo : undefined;
        this.#slots.set(`${cell}:${file}`, {
          key,
          memo: valid,
          fixtures: new Set(),
          inputs: new Set(),
          stands: new Map(),
        });
      }
    }
  }

  /** Tells the cells which cases not to run. A file with none left is taken out of the job, and reported from memory. */
  async apply(): Promise<Report[]> {
    const intact = await this.#intactLedgers();
    const isWhole = !this.job.shard && this.job.namePattern === undefined;
    return this.job.cells.flatMap((entry, cell) =>
      [...entry.files].flatMap((file): Report[] => {
        const memo = this.#slots.get(`${cell}:${file}`)?.memo;
        if (!memo) return [];
        const standing = Object.keys(memo.results).filter((name) => intact.has(memo.results[name]?.head ?? ""));
        entry.context.reused[file] = standing;
        const due = memo.cases.filter(({ needsHost }) => needsHost || entry.context.runsHostless);
        if (!isWhole || !due.every(({ name }) => standing.includes(name))) return [];
        entry.files = entry.files.filter((other) => other !== file);
        const finished = { type: "finished", cell, file, state: "skipped", durationMs: 0, failures: [] as [] } as const;
        return [
          { type: "collected", cell, file, cases: memo.cases },
          ...due.map(({ name, ...meta }): Report => ({ ...finished, name, meta: { ...meta, omitted: "reused" } })),
          { type: "imports", cell, file, ...memo.imports },
        ];
      }),
    );
  }

  /** Where a standing result's evidence is, and the fixtures that its file used. */
  locate(cell: number, file: string, name: string): { ledger: string; head: string; fixtures: string[] } | undefined {
    const memo = this.#slots.get(`${cell}:${file}`)?.memo;
    const found = memo?.results[name];
    return memo && found && { ...found, fixtures: memo.fixtures };
  }

  noteReport(report: Report): void {
    const slot = "file" in report ? this.#slots.get(`${report.cell}:${report.file}`) : undefined;
    if (slot && report.type === "imports") slot.imports = { paths: report.paths, packages: report.packages };
    if (slot && report.type === "collected") {
      slot.cases = report.cases.map(({ name, proves, needsHost }) => ({ name, proves, needsHost }));
    }
  }

  noteInputs(cell: number, file: string, inputs: Input[], fixtures: string[]): void {
    const slot = this.#slots.get(`${cell}:${file}`);
    for (const input of inputs) slot?.inputs.add(input);
    for (const fixture of fixtures) slot?.fixtures.add(fixture);
  }

  /** A failure erases the memory at once, so that no way of ending this run can leave the old pass standing. */
  noteResult(cell: number, { file, case: name, outcome }: ResultDraft): void {
    const slot = this.#slots.get(`${cell}:${file}`);
    slot?.stands.set(name, STANDING.includes(outcome));
    if (slot && !STANDING.includes(outcome)) deleteCached(slot.key);
  }

  save(ledger: string, head: string): void {
    for (const { key, memo, cases, imports, fixtures, inputs, stands } of this.#slots.values()) {
      const imported = imports && inputsOfImports(this.job.root, imports.paths, imports.packages);
      if (!cases || !imports || !imported || stands.size === 0) continue;
      const measured = [...new Set([...imported, ...inputs])].map((input) => ({ input, ...measure(input) }));
      // What was saved during the run may not be what ran.
      if (measured.some(({ changedMs }) => changedMs >= this.#started)) continue;
      const earlier = Object.entries(memo?.results ?? {}).filter(([name]) => !stands.has(name));
      const earned = [...stands].filter(([, held]) => held).map(([name]) => [name, { ledger, head }] as const);
      writeCached(key, {
        format: 1,
        inputs: { ...Object.fromEntries(measured.map(({ input, digest }) => [input, digest])), ...memo?.inputs },
        imports,
        fixtures: [...new Set([...fixtures, ...(memo?.fixtures ?? [])])],
        cases,
        results: Object.fromEntries([...earlier, ...earned]),
      });
    }
  }

  async #intactLedgers(): Promise<Set<string>> {
    const results = [...this.#slots.values()].flatMap(({ memo }) => Object.values(memo?.results ?? {}));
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
