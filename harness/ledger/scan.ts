import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { listFields } from "./fields.js";
import { BLOBS, limits } from "./layout.js";
import { readRecords, readText } from "./read.js";
import { type LedgerRecord, ledgerRecord } from "./records.js";
import { StreamJoiner } from "./secrets.js";

/** Says where a run's folder holds a secret in any of its forms, whole or in pieces. */
export function findSecret(folder: string, forms: string[]): string | undefined {
  if (forms.length === 0) return undefined;
  // A host passes a model's stream on as one event for each piece, so a case's events are joined too.
  let stream = new StreamJoiner();
  for (const record of readRecords(folder)) {
    const strings = listFields(ledgerRecord, record).texts.map((value) => readText(folder, value));
    const file = findSecretInFiles(folder, record, forms);
    if (file) return file;
    if (strings.some((value) => holds(value, forms))) return `record ${record.seq} (${record.type})`;
    if (record.type === "event") for (const value of strings) stream.add(value);
    else if (stream.holds(forms)) return `the events before record ${record.seq}, in pieces`;
    else stream = new StreamJoiner();
  }
  if (stream.holds(forms)) return "the last events, in pieces";
  const blob = readdirSync(join(folder, BLOBS)).find((name) => blobHolds(folder, name, forms));
  return blob && `the blob ${blob}`;
}

/** Names the case's file or the subject that a record keeps, if it holds a secret. These are stored byte for byte. */
export function findSecretInFiles(folder: string, record: LedgerRecord, forms: string[]): string | undefined {
  if (forms.length === 0 || (record.type !== "source" && record.type !== "subject")) return undefined;
  if (!listFields(ledgerRecord, record).files.some((name) => blobHolds(folder, name, forms))) return undefined;
  return record.type === "source" ? `the file ${record.path}` : `the subject ${record.name}`;
}

const holds = (content: string | Buffer, forms: string[]) => forms.some((form) => content.includes(form));

const blobHolds = (folder: string, name: string, forms: string[]) =>
  contentsOf(readFileSync(join(folder, BLOBS, name))).some((content) => holds(content, forms));

/** The bytes, and what is inside them if they are packed. */
export function contentsOf(bytes: Buffer): Buffer[] {
  try {
    return [bytes, gunzipSync(bytes, { maxOutputLength: limits.archiveBytes })];
  } catch {
    return [bytes];
  }
}
