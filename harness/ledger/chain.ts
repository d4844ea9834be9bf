import { LedgerError, notALedger } from "./errors.js";
import { listFields } from "./fields.js";
import { digestOf } from "./layout.js";
import { readLines } from "./lines.js";
import { FORMAT, ledgerRecord, type RecordOf } from "./records.js";

export interface Chain {
  /** The digest of the last whole line. */
  head: string;
  records: number;
  sealed: boolean;
  /** Each blob that a record names, with the first such record, in order of first use. */
  blobs: Map<string, number>;
  shards: RecordOf<"shard">[];
  /** The first record that is wrong. Nothing after it was read. */
  fault?: { seq: number; message: string };
}

interface Link {
  seq?: unknown;
  type?: unknown;
  prev?: unknown;
  format?: unknown;
}

/** Follows the hash chain of a `ledger.jsonl`. */
export function followChain(path: string): Chain {
  const chain: Chain = { head: "", records: 0, sealed: false, blobs: new Map(), shards: [] };
  const lines = readLines(path);
  const nextLink = () => parseLink(lines.next().value?.bytes);
  for (const { bytes, ended } of lines) {
    if (chain.sealed && bytes.length === 0) continue;
    if (!chain.sealed && isNextEvent(bytes, chain) && ended) noteEventBlobs(bytes, chain);
    else {
      const link = parseLink(bytes);
      if (!link && !ended && !chain.sealed) break;
      chain.fault = findFault(link, digestOf(bytes), chain, nextLink);
      if (chain.fault || !link) return chain;
      noteRecord(link, chain);
    }
    chain.head = digestOf(bytes);
    chain.records++;
  }
  if (chain.records === 0) throw notALedger("This is not a ledger: it has no records.");
  return chain;
}

// Parsing costs several times what hashing does, so events as the writer lays them out are recognised unparsed.
function isNextEvent(bytes: Buffer, { records, head }: Chain): boolean {
  const start = `{"seq":${records},"type":"event","prev":"${head}",`;
  return records > 0 && bytes.toString("latin1", 0, start.length) === start;
}

// A quote inside a JSON string is escaped, so these keys cannot be imitated by what a case recorded.
function noteEventBlobs(bytes: Buffer, chain: Chain): void {
  for (let at = bytes.indexOf(BLOB_KEY); at !== -1; at = bytes.indexOf(BLOB_KEY, at + 1)) {
    const key = bytes.toString("latin1", at, at + 11);
    if (key !== '{"blobs":["' && !key.startsWith('{"blob":"')) continue;
    let start = at + (key[6] === "s" ? 11 : 9);
    for (; ; start += 67) {
      noteBlob(bytes.toString("latin1", start, start + 64), chain);
      if (key[6] !== "s" || bytes[start + 65] !== COMMA) break;
    }
  }
}

const BLOB_KEY = Buffer.from('{"blob');
const COMMA = 0x2c;

function noteRecord(link: Link, chain: Chain): void {
  chain.sealed = link.type === "seal";
  const record = ledgerRecord.safeParse(link).data;
  if (!record) return;
  const { texts, files } = listFields(ledgerRecord, record);
  for (const blob of [...files, ...texts.flatMap((text) => (typeof text === "string" ? [] : text.blobs))]) {
    noteBlob(blob, chain);
  }
  if (record.type === "shard") chain.shards.push(record);
}

function noteBlob(blob: string, { blobs, records }: Chain): void {
  if (!blobs.has(blob)) blobs.set(blob, records);
}

function parseLink(bytes: Buffer | undefined): Link | undefined {
  try {
    const value = JSON.parse(String(bytes));
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A broken link has two ends. The line after them tells which one was changed. */
function findFault(link: Link | undefined, digest: string, chain: Chain, next: () => Link | undefined): Chain["fault"] {
  const seq = chain.records;
  const fault = (at: number, what: string) => ({ seq: at, message: `Record ${at} (line ${at + 1}) ${what}.` });
  if (chain.sealed) return fault(seq, "was appended after the seal");
  if (seq === 0 && link?.format !== FORMAT) checkIsLedger(link, digest, next());
  if (!link) return fault(seq, "was changed: it is not a JSON object");
  const follows = link.prev === (chain.head || null);
  if (link.seq !== seq) {
    if (follows) return fault(seq, `was changed: it is numbered ${JSON.stringify(link.seq)}`);
    return fault(seq, `was dropped or moved: record ${JSON.stringify(link.seq)} stands in its place`);
  }
  if (seq === 0 && (!follows || link.format !== FORMAT)) return fault(seq, "was changed");
  if (follows) {
    if (link.type === "seal" && Object.keys(link).length !== 3) return fault(seq, "was changed: a seal holds no data");
    return undefined;
  }
  const after = next();
  if (after?.prev === digest) return fault(seq - 1, `was changed: its digest is not the one that record ${seq} holds`);
  if (after) return fault(seq, "was changed: it fits neither the record before it nor the one after");
  return fault(seq - 1, `was changed, or else the digest of it in record ${seq}, the last, was`);
}

/** Tells a file that never was a ledger, or is one of another format, from a ledger whose first line is damaged. */
function checkIsLedger(first: Link | undefined, digest: string, second: Link | undefined): void {
  const intact = !second || second.prev === digest;
  if (typeof first?.format === "number" && intact) {
    const message = `The ledger has format ${first.format}, and this assay reads format ${FORMAT}.`;
    throw new LedgerError("not-a-ledger", message, "Read it with the version of assay that wrote it.");
  }
  if (typeof second?.seq !== "number" || !("prev" in second)) {
    throw notALedger(`This is not a ledger: its first line is no UTF-8 JSON object with "format": ${FORMAT}.`);
  }
}
