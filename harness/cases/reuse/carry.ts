import { join } from "node:path";
import { listFields } from "../../ledger/fields.js";
import { BLOBS } from "../../ledger/layout.js";
import { readRecords } from "../../ledger/read.js";
import { ledgerRecord } from "../../ledger/records.js";
import type { LedgerWriter } from "../../ledger/writer.js";
import type { ResultDraft } from "../runner/results.js";

/** Copies the events of these results from a verified ledger, and hands over each result with the mark of its origin. */
export function carryEvidence(
  writer: LedgerWriter,
  from: { ledger: string; head: string; ids: Set<string> },
  onResult: (result: ResultDraft) => void,
): void {
  const copied = new Set<string>();
  for (const record of readRecords(from.ledger, (id) => from.ids.has(id))) {
    if ((record.type !== "event" && record.type !== "result") || !from.ids.has(record.id)) continue;
    const { texts, files } = listFields(ledgerRecord, record);
    for (const blob of [...files, ...texts.flatMap((text) => (typeof text === "string" ? [] : text.blobs))]) {
      if (!copied.has(blob)) writer.putFile(join(from.ledger, BLOBS, blob));
      copied.add(blob);
    }
    const { seq: _seq, prev: _prev, ...draft } = record;
    if (draft.type === "event") writer.append(draft);
    else onResult({ ...draft, reusedFrom: draft.reusedFrom ?? from.head });
  }
}
