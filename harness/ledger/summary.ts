import { notALedger } from "./errors.js";
import { type Lifted, liftEvents } from "./lifted.js";
import type { Ledger } from "./read.js";
import type { LedgerRecord, RecordOf, Result } from "./records.js";
import { verifyLedger } from "./verify.js";

/** A verified ledger without its events, but for what `Lifted` keeps of them. */
export interface Summary extends Lifted {
  run: RecordOf<"run">;
  /** Of a ledger with no seal, the digest of its last whole line. */
  head: string;
  sealed: boolean;
  endedAt: string | undefined;
  /** Each blob, with the first record that names it, in that order. */
  blobs: Map<string, number>;
  binaries: RecordOf<"binary">[];
  subjects: RecordOf<"subject">[];
  sources: RecordOf<"source">[];
  packages: RecordOf<"package">[];
  plans: RecordOf<"plan">[];
  results: Result[];
  shards: RecordOf<"shard">[];
  problems: RecordOf<"problem">[];
  /** All clean-up records as one. */
  cleanup: Pick<RecordOf<"cleanup">, "hostsStarted" | "stragglers" | "survivors"> | undefined;
}

/** Verifies a ledger, and reads everything in it but the events. */
export async function summarize(ledger: Ledger): Promise<Summary> {
  const { head, sealed, blobs } = await verifyLedger(ledger);
  const { records, lifted } = liftEvents(ledger.folder);
  const all = <Type extends LedgerRecord["type"]>(type: Type) =>
    records.filter((record): record is RecordOf<Type> => record.type === type);
  const [run, ...otherRuns] = all("run");
  if (run?.seq !== 0 || otherRuns.length > 0) throw notALedger(`${ledger.path} does not open with its one run record.`);
  const cleanups = all("cleanup");
  return {
    run,
    head,
    sealed,
    blobs,
    ...lifted,
    endedAt: all("end").at(-1)?.endedAt,
    binaries: all("binary"),
    subjects: all("subject"),
    sources: all("source"),
    packages: all("package"),
    plans: all("plan"),
    results: all("result"),
    shards: all("shard"),
    problems: all("problem"),
    cleanup: cleanups[0] && {
      hostsStarted: cleanups.reduce((sum, { hostsStarted }) => sum + hostsStarted, 0),
      stragglers: cleanups.flatMap(({ stragglers }) => stragglers),
      survivors: cleanups.flatMap(({ survivors }) => survivors),
    },
  };
}
