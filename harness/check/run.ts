// One command's checks, from its suites to its sealed ledger.

import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pMap from "p-map";
import { createCells } from "../cases/runner/contexts.js";
import { planSuites, type Selection, type SuitePlan } from "../cases/runner/matrix.js";
import { placeholdersFor } from "../cases/runner/privacy.js";
import type { RunRequest } from "../cases/runner/request.js";
import { gatherResources, type Resources } from "../cases/runner/resources.js";
import { describeRun, recordResources } from "../cases/runner/run-record.js";
import { Sources } from "../cases/runner/sources.js";
import type { Config } from "../config/schema.js";
import type { CellContext } from "../driver/context.js";
import { chooseIsolation } from "../hosts/isolation.js";
import type { RecordOf } from "../ledger/records.js";
import { secretsInEnvironment } from "../ledger/secrets.js";
import { createRunFolder, LedgerWriter } from "../ledger/writer.js";
import { type Lock, loadLock, newestOfEachLine } from "../provision/index.js";
import { sandboxParent } from "../sandbox/root.js";
import { type Checked, Checker, type CheckerOptions } from "./checker.js";
import { type Against, Comparer, type Side } from "./comparer.js";
import { listInputs } from "./inputs.js";
import { writeChecked } from "./write.js";

/** What results give as their file. There is no such file: the names let the ledgers of all releases be compared. */
export const CHECKS_FILE = "checks.case.js";
export const SET_FILE = "together.case.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

type Run = RecordOf<"run">;

export interface CheckRunRequest extends RunRequest, Pick<CheckerOptions, "own" | "reuses"> {
  /** The plugins are a user's set-up, so the ledger is private. `supplied` is all that the user gave them. */
  setup?: Run["setup"] & { supplied: unknown[] };
  against?: Against;
}

/** In a check of many plugins: what a suite stands for. */
export interface Row {
  row: Run["suites"][number]["row"];
  subject?: string;
}

/** Runs the built-in checks on a request's suites, and gives the folder of their sealed ledger. */
export const runChecks = (request: CheckRunRequest): Promise<string> =>
  withCheckRun(request, async (run) => {
    const contexts = await run.declare(request.config, request.selection);
    await run.open();
    await run.checkAll(contexts);
  });

export async function withCheckRun(request: CheckRunRequest, use: (run: CheckRun) => Promise<void>): Promise<string> {
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const lock = request.lock ?? (await loadLock(request.cwd ?? process.cwd()));
  const run = new CheckRun(request, lock, ending.signal);
  const onSignal = (signal: NodeJS.Signals): void => ending.abort(`assay was stopped by ${signal}.`);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    await use(run);
    return await run.close();
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

export class CheckRun {
  readonly checker: Checker;
  readonly #plans: SuitePlan[] = [];
  readonly #rows = new Map<string, Row>();
  readonly #startedAt = new Date().toISOString();
  readonly #kept: NonNullable<Checked["keep"]>[] = [];
  /** What was checked before the ledger could be opened. */
  readonly #unwritten: Checked[] = [];
  #resources: Resources = { hosts: new Map(), bd: new Map(), subjects: new Map() };
  #ledger?: LedgerWriter;

  constructor(
    private readonly request: CheckRunRequest,
    private readonly lock: Lock,
    readonly signal: AbortSignal,
  ) {
    this.checker = new Checker({ ...request, signal });
  }

  /** Adds suites, and gives the context of each on each selected host. */
  async declare(config: Config, selection: Selection = {}, rows: Record<string, Row> = {}): Promise<CellContext[]> {
    const { request, lock } = this;
    const { root, progress, subjects, fresh } = request;
    const { keepsCell, ...rest } = selection;
    const plans = planSuites(root, config, { ...rest, files: undefined }, newestOfEachLine(lock), (files) => files).map(
      (plan) => ({
        ...plan,
        selected: {
          ...plan.selected,
          cells: plan.selected.cells.filter((cell) => keepsCell?.(plan.name, cell) ?? true),
        },
      }),
    );
    this.#plans.push(...plans);
    for (const [name, row] of Object.entries(rows)) this.#rows.set(name, row);
    const options = { root, lock, progress, subjects, node: true, verified: this.#resources, rememberDigest: !fresh };
    this.#resources = await gatherResources(this.#plans, options);
    const sandboxing = { isolation: await chooseIsolation(progress, true), root: sandboxParent() };
    const common = { request: { ...request, config }, sandboxing, notLive: undefined, instrumented: undefined };
    return createCells(plans, this.#resources, common).map(({ context }) => context);
  }

  /** Begins the ledger, once every suite is declared. From then on it has each row as soon as that is finished. */
  async open(): Promise<void> {
    const { request, lock } = this;
    const { root, cwd = process.cwd(), secrets = [], withheldFiles, progress } = request;
    const { supplied, ...setup } = request.setup ?? {};
    const run = await describeRun(request, this.#plans, await chooseIsolation(progress, true), lock.digest);
    const ledger = new LedgerWriter(createRunFolder(join(cwd, "ledgers")), {
      placeholders: placeholdersFor(root, root, cwd),
      secrets: [...secretsInEnvironment(), ...secrets],
      ...{ withheldFiles, supplied },
    });
    const suites = run.suites.map((suite) => ({ ...suite, row: this.#rows.get(suite.name)?.row }));
    ledger.append({ ...run, suites, startedAt: this.#startedAt, setup: request.setup && setup });
    recordResources(ledger, this.#plans, this.#resources);
    const sources = new Sources(root);
    for (const path of listInputs(root)) for (const file of [CHECKS_FILE, SET_FILE]) sources.addFixture(file, path);
    sources.write(ledger);
    this.#ledger = ledger;
    for (const checked of this.#unwritten.splice(0)) this.add(checked);
  }

  /** `onChecked` gets each before it is written, which lets go of its recordings. */
  async checkAll(contexts: CellContext[], onChecked?: (checked: Checked) => void): Promise<void> {
    const { against } = this.request;
    const comparer = new Comparer(this.checker);
    const waiting = new Map<string, Side[]>();
    const checkOne = async (context: CellContext): Promise<void> => {
      if (this.signal.aborted) return;
      const checked =
        this.#fileOf(context) === SET_FILE ? await this.#checkSet(context) : await this.checker.check(context);
      if (this.signal.aborted) return;
      if (against) await comparer.compareRelease({ context, checked }, against);
      // A plugin's lines are compared once it has been checked on its last host.
      const sides = [...(waiting.get(context.suite) ?? []), { context, checked }];
      waiting.set(context.suite, sides);
      if (sides.length < contexts.filter(({ suite }) => suite === context.suite).length) return;
      waiting.delete(context.suite);
      await comparer.compareLines(sides);
      for (const side of this.signal.aborted ? [] : sides) {
        onChecked?.(side.checked);
        this.add(side.checked);
      }
    };
    await pMap(contexts, checkOne, { concurrency: this.request.workers ?? Math.min(availableParallelism(), 8) });
    for (const { checked } of [...waiting.values()].flat()) this.add(checked);
  }

  add(checked: Checked): void {
    const { request } = this;
    if (!this.#ledger) return void this.#unwritten.push(checked);
    const origin = { file: this.#fileOf(checked.context), subject: this.#rows.get(checked.context.suite)?.subject };
    for (const result of writeChecked(this.#ledger, checked, origin, request.selection?.name))
      request.onResult?.(result);
    checked.keep?.(this.#ledger.head);
    if (checked.keep) this.#kept.push(checked.keep);
  }

  /** Gives the ledger's folder. */
  async close(): Promise<string> {
    if (!this.#ledger) await this.open();
    const ledger = this.#ledger as LedgerWriter;
    if (this.signal.aborted) ledger.append({ type: "problem", cause: "interrupted", message: this.signal.reason });
    ledger.append({ type: "cleanup", ...this.checker.cleanup });
    const head = ledger.seal();
    for (const keep of this.#kept) keep(head);
    return ledger.folder;
  }

  async #checkSet(context: CellContext): Promise<Checked> {
    const { checkSet } = await import("./many/together.js");
    return checkSet(context, this.checker, this.request.progress);
  }

  #fileOf({ suite }: Pick<CellContext, "suite">): string {
    return this.#plans.find(({ name }) => name === suite)?.declared.files[0] ?? CHECKS_FILE;
  }
}
