import { rmSync } from "node:fs";
import { parseConfig } from "../../config/load.js";
import type { ConfigInput } from "../../config/schema.js";
import type { Piece } from "../../ledger/join.js";
import { withLedger } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import { type Summary, summarize } from "../../ledger/summary.js";
import type { Subject } from "../../provision/index.js";
import { versionOf } from "../../runner/matrix.js";
import { runCases } from "../../runner/run.js";
import type { Stage } from "../plugin/check.js";

export type SuiteInput = NonNullable<ConfigInput["suites"]>[string];

/** A suite, and the versions of the hosts on which it is to run. */
export interface Task {
  name: string;
  suite: SuiteInput;
  hosts: string[];
}

/** vitest holds a project for each suite and host, so a long list is run in parts of this many suites. */
const SUITES_IN_A_RUN = 10;

/** The runs of one command. Each has a ledger of its own in `stage.run.cwd`, and they are joined at the end. */
export class Rounds {
  readonly pieces: Piece[] = [];
  /** By label. */
  readonly subjects = new Map<string, Subject>();
  readonly startedAt = new Date().toISOString();
  isInterrupted = false;

  constructor(private readonly stage: Stage) {}

  async run(tasks: Task[]): Promise<void> {
    const due = tasks.filter(({ hosts }) => hosts.length > 0);
    for (let start = 0; start < due.length && !this.isInterrupted; start += SUITES_IN_A_RUN) {
      const batch = due.slice(start, start + SUITES_IN_A_RUN);
      const { folder, summary } = await this.#runCases(batch, this.stage.run);
      this.pieces.push({ folder, summary, wants: (suite, host) => isAmong(batch, suite, host) });
    }
  }

  /** Runs a suite for their results alone. */
  async try(task: Task): Promise<Result[]> {
    if (this.isInterrupted) return [];
    const { folder, summary } = await this.#runCases([task], { ...this.stage.run, onResult: undefined });
    rmSync(folder, { recursive: true });
    return summary.results;
  }

  results(suite: string, host: string): Result[] {
    const piece = this.pieces.find(({ wants }) => wants(suite, host));
    return piece?.summary.results.filter((result) => result.suite === suite && result.host === host) ?? [];
  }

  async #runCases(tasks: Task[], run: Stage["run"]): Promise<{ folder: string; summary: Summary }> {
    const suites = Object.fromEntries(tasks.map((task) => [task.name, task.suite]));
    const folder = await runCases({
      ...run,
      config: parseConfig({ suites, knownFailures: this.stage.knownFailures }),
      subjects: this.subjects,
      selection: { keepsCell: (suite, { host }) => isAmong(tasks, suite, versionOf(host)) },
    });
    const summary = await withLedger(folder, summarize);
    this.isInterrupted ||= summary.problems.some(({ cause }) => cause === "interrupted");
    return { folder, summary };
  }
}

export const isAmong = (tasks: Omit<Task, "suite">[], suite: string, host: string | null): boolean =>
  tasks.some(({ name, hosts }) => name === suite && hosts.includes(host ?? ""));
