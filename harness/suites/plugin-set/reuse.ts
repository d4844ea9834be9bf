import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { groupBy } from "../../ledger/cells.js";
import type { Piece } from "../../ledger/join.js";
import { withLedger } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import { summarize } from "../../ledger/summary.js";
import type { Subject } from "../../provision/index.js";
import { digestOf } from "../../runner/cache/inputs.js";
import { isCacheWritable, resultsFolder } from "../../runner/cache/store.js";
import { isAmong, type Rounds, type Task } from "./rounds.js";

const memo = z.object({ ledger: z.string(), head: z.string() });

interface Slot {
  name: string;
  host: string;
  file: string;
}

/**
 * Reuses all the checks of a plugin on a host, or none, because they judge the same scenarios. Failures are reused too:
 * most plugins of a list have one.
 */
export class PluginReuse {
  readonly #slots: Slot[] = [];

  constructor(
    private readonly rounds: Rounds,
    /** All that results depend on, but for the suite, its subject and the host. */
    private readonly inputs: unknown,
    /** The digest of each host that could be had. */
    private readonly hosts: Map<string, string>,
    private readonly fresh: boolean,
  ) {}

  /** Adds what stands from earlier ledgers to the rounds, and gives what is left to run. */
  async apply(tasks: Task[]): Promise<Task[]> {
    if (!isCacheWritable()) return tasks;
    const slots = tasks.flatMap((task) =>
      task.hosts.filter((host) => this.hosts.has(host)).map((host) => this.#slot(task, host)),
    );
    this.#slots.push(...slots);
    const remembered = this.fresh
      ? []
      : slots.flatMap((slot) => readMemo(slot.file).map((found) => ({ ...slot, ...found })));
    for (const [head, same] of groupBy(remembered, (slot) => slot.head)) {
      const summary = await withLedger(same[0].ledger, summarize).catch(() => undefined);
      const cells = same.map(({ name, host }) => ({ name, hosts: [host] }));
      const wants: Piece["wants"] = (suite, host) => isAmong(cells, suite, host);
      if (summary?.head === head) this.rounds.pieces.push({ folder: same[0].ledger, summary, wants, reused: true });
    }
    return tasks.map((task) => ({
      ...task,
      hosts: task.hosts.filter((host) => this.rounds.results(task.name, host).length === 0),
    }));
  }

  /** The new ledger holds the reused evidence too, so from now on it is the only one that is needed. */
  save(ledger: string, head: string): void {
    for (const { name, host, file } of this.#slots) {
      const piece = this.rounds.pieces.find(({ wants }) => wants(name, host));
      const isSound = piece?.reused || piece?.summary.problems.length === 0;
      writeFileSync(
        file,
        isSound && isSettled(this.rounds.results(name, host)) ? JSON.stringify({ ledger, head }) : "",
      );
    }
  }

  #slot({ name, suite: { hosts: _, plugins, ...suite } }: Task, host: string): Slot {
    const configured = plugins?.filter((plugin) => plugin.host === host);
    const { sha256, dependencies } = this.rounds.subjects.get(configured?.[0]?.subject ?? name) as Subject;
    const subject = [sha256, dependencies && digestOf(readFileSync(dependencies))];
    const key = digestOf([this.inputs, name, suite, configured, subject, this.hosts.get(host)]);
    return { name, host, file: join(resultsFolder(), `check-${key}.json`) };
  }
}

/** An error, or a check that was blocked by anything but a failure, may go another way next time. */
export function isSettled(results: Pick<Result, "outcome">[]): boolean {
  const has = (outcome: Result["outcome"]) => results.some((result) => result.outcome === outcome);
  return results.length > 0 && !has("error") && (has("failed") || !has("blocked"));
}

/** A memo that is absent or damaged only costs a rerun. */
function readMemo(file: string): z.infer<typeof memo>[] {
  try {
    return [memo.parse(JSON.parse(readFileSync(file, "utf8")))];
  } catch {
    return [];
  }
}
