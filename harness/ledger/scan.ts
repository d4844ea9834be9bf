import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { listFields } from "./fields.js";
import { BLOBS, limits } from "./layout.js";
import { readRecords, readText } from "./read.js";
import { ledgerRecord } from "./records.js";
import { StreamJoiner } from "./secrets.js";

/** Says where a run's folder holds a secret in any of its forms, whole or in pieces. */
export function findSecret(folder: string, forms: string[]): string | undefined {
  const holds = (content: string | Buffer) => forms.some((form) => content.includes(form));
  const blobHolds = (name: string) => contentsOf(readFileSync(join(folder, BLOBS, name))).some(holds);
  // A host passes a model's stream on as one event for each piece, so a case's events are joined too.
  let stream = new StreamJoiner();
  for (const record of readRecords(folder)) {
    const { texts, files } = listFields(ledgerRecord, record);
    const strings = texts.map((value) => readText(folder, value));
    if (record.type === "source" && files.some(blobHolds)) return `the file ${record.path}`;
    if (record.type === "subject" && files.some(blobHolds)) return `the subject ${record.name}`;
    if (strings.some(holds)) return `record ${record.seq} (${record.type})`;
    if (record.type === "event") for (const value of strings) stream.add(value);
    else if (stream.holds(forms)) return `the events before record ${record.seq}, in pieces`;
    else stream = new StreamJoiner();
  }
  if (stream.holds(forms)) return "the last events, in pieces";
  const blob = readdirSync(join(folder, BLOBS)).find(blobHolds);
  return blob && `the blob ${blob}`;
}

function contentsOf(bytes: Buffer): Buffer[] {
  try {
    return [bytes, gunzipSync(bytes, { maxOutputLength: limits.archiveBytes })];
  } catch {
    return [bytes];
  }
}
