import { join } from "node:path";
import { listFields } from "./fields.js";
import { BLOBS } from "./layout.js";
import { readRecords } from "./read.js";
import { type Draft, type LedgerRecord, ledgerRecord, type RecordOf } from "./records.js";
import type { Summary } from "./summary.js";
import type { LedgerWriter } from "./writer.js";

/** A verified ledger, and the suites and hosts whose results are wanted of it. */
export interface Piece {
  folder: string;
  summary: Summary;
  wants(suite: string, host: string | null): boolean;
  /** From an earlier command: its results are marked so, and how that run ended does not matter here. */
  reused?: boolean;
}

type ResultDraft = Draft<RecordOf<"result">>;

/**
 * Copies the results of several runs into one ledger, each with its plan and evidence. Unlike shards, these runs declared
 * different suites. `amend` gives the records to write in place of a result.
 */
export function copyPieces(writer: LedgerWriter, pieces: Piece[], amend: (result: ResultDraft) => Draft[]): void {
  const written = new Set<string>();
  for (const piece of pieces) {
    const { folder, summary, wants, reused } = piece;
    const results = summary.results.filter(({ suite, host }) => wants(suite, host));
    const ids = new Set(results.map(({ id }) => id));
    const isWanted = (record: LedgerRecord): boolean => {
      if (record.type === "event" || record.type === "result") return ids.has(record.id);
      if (record.type === "plan") return wants(record.suite, record.host);
      if (record.type === "subject") return results.some(({ suite }) => record.suites.includes(suite));
      if (record.type === "binary")
        return record.name !== "opencode" || results.some(({ host }) => host === record.version);
      return (
        record.type === "source" ||
        record.type === "package" ||
        (!reused && ["problem", "cleanup"].includes(record.type))
      );
    };
    const copied = new Set<string>();
    for (const record of readRecords(folder, (id) => ids.has(id))) {
      if (!isWanted(record)) continue;
      const { seq: _seq, prev: _prev, ...draft } = record;
      if (["binary", "subject", "source", "package"].includes(draft.type)) {
        if (written.has(JSON.stringify(draft))) continue;
        written.add(JSON.stringify(draft));
      }
      for (const blob of blobsOf(record).filter((each) => !copied.has(each))) {
        copied.add(writer.putFile(join(folder, BLOBS, blob)).blob);
      }
      if (draft.type !== "result") writer.append(draft);
      else
        for (const each of amend(reused ? { ...draft, reusedFrom: draft.reusedFrom ?? summary.head } : draft))
          writer.append(each);
    }
  }
}

export function blobsOf(record: LedgerRecord): string[] {
  const { texts, files } = listFields(ledgerRecord, record);
  return [...files, ...texts.flatMap((text) => (typeof text === "string" ? [] : text.blobs))];
}
