import { join } from "node:path";
import { CaseRun, currentCase, GuardError } from "../../driver/case-run.js";
import { createFixtures, type Fixtures } from "../../driver/fixtures.js";
import { type Attempt, Journal, type JournalEntry } from "../../driver/journal.js";
import { HarnessError } from "../../hosts/errors.js";
import type { CaseEvent } from "../../ledger/events.js";

/** Work on hosts that was done once, for several cases to judge. It is plain data if `value` is. */
export interface Recording<Value> {
  value: Value;
  /** By the text of each path or id that differs from run to run: what stands for it in the ledger. */
  placeholders: Record<string, string>;
  /** @internal */
  entries: JournalEntry[];
  /** @internal */
  guards: Attempt;
}

export interface AttachOptions {
  heading?: string;
  /** Chooses the events that this case judges. The default is all. */
  only?(event: CaseEvent): boolean;
}

class MemoryJournal extends Journal {
  readonly entries: JournalEntry[] = [];

  override write(entry: JournalEntry): void {
    this.entries.push(entry);
  }
}

/**
 * Runs `body` with fixtures of its own, under the guards of a case, and closes what it opened. Call it inside a case.
 * Its evidence reaches the ledger through `attach`, or through the calling case if `body` throws.
 */
export async function record<Value>(body: (fixtures: Fixtures) => Promise<Value>): Promise<Recording<Value>> {
  const caller = runningCase("record");
  const journal = new MemoryJournal(join(caller.context.sandboxing.root, "journals", "recording"), 1);
  const run = new CaseRun(caller.context, journal, []);
  // The cases that attach it do the asserting.
  run.assertions = 1;
  const { entries } = journal;
  const [ended] = await Promise.allSettled([currentCase.run(run, () => body(createFixtures(run, true)))]);
  await run.cleanUp();
  if (ended.status === "rejected") {
    for (const entry of entries) caller.journal.write(entry);
    throw ended.reason instanceof GuardError ? new Error(ended.reason.message) : ended.reason;
  }
  const named = entries.flatMap((entry) => (entry.type === "placeholder" ? [[entry.text, entry.name]] : []));
  return { value: ended.value, placeholders: Object.fromEntries(named), entries, guards: run.judge(false) };
}

/** Makes a recording the evidence of this case, which then fails for any guard that the recording tripped. */
export function attach({ entries, guards }: Recording<unknown>, { heading, only }: AttachOptions = {}): void {
  const caseRun = runningCase("attach");
  const { journal } = caseRun;
  caseRun.usedHost = true;
  const kept = entries.filter((entry) =>
    entry.type === "event" ? (only?.(entry.event) ?? true) : entry.type !== "host-started",
  );
  const times = kept.flatMap((entry) => (entry.type === "event" ? entry.ms : []));
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  if (heading && times.length > 0) {
    journal.write({
      type: "event",
      attempt: journal.attempt,
      ms: 0,
      event: { kind: "action", title: heading, heading: true },
    });
  }
  for (const entry of kept) {
    journal.write("ms" in entry ? { ...entry, attempt: journal.attempt, ms: Math.max(0, entry.ms - first) } : entry);
  }
  caseRun.recordedMs = Math.max(caseRun.recordedMs ?? 0, last - first);
  for (const reason of guards.simulated ?? []) caseRun.simulated.add(reason);
  if (guards.outcome === "error") throw new HarnessError(guards.reason ?? "");
  if (guards.failure) caseRun.trip(guards.failure.guard ?? "host", guards.failure.message);
}

function runningCase(name: string): CaseRun {
  const caseRun = currentCase.getStore();
  if (!caseRun) throw new Error(`${name}() was called outside a case. Call it in the function that test() takes.`);
  return caseRun;
}
