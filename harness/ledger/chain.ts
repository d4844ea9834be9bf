import { LedgerError, notALedger } from "./errors.js";
import { listFields } from "./fields.js";
import { digestOf } from "./layout.js";
import { type Line, readLines } from "./lines.js";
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

/** Follows the hash chain of a `ledger.jsonl` from its start, to its end or to an offset. */
export function followChain(path: string, to?: number): Chain {
  const chain = follow(readLines(path, 0, to), 0, "");
  if (chain.records === 0 && !chain.fault) throw notALedger("This is not a ledger: it has no records.");
  return chain;
}

/** Follows the chain from an offset, taking on trust the `seq` and `prev` of the first line there. */
export function followFrom(path: string, from: number): { seq: number; prev: string; chain: Chain } | undefined {
  const [first] = readLines(path, from);
  const { seq, prev } = parseLink(first?.bytes) ?? {};
  if (typeof seq !== "number" || typeof prev !== "string") return undefined;
  return { seq, prev, chain: follow(readLines(path, from), seq, prev) };
}

function follow(lines: Generator<Line>, records: number, head: string): Chain {
  const chain: Chain = { head, records, sealed: false, blobs: new Map(), shards: [] };
  const nextLink = () => parseLink(lines.next().value?.bytes);
  for (const line of lines) {
    const { bytes, ended } = line;
    if (chain.sealed && bytes.length === 0) continue;
    if (isNextEvent(line, chain)) noteEventBlobs(line, chain);
    else {
      const link = parseLink(bytes);
      if (!link && !ended && !chain.sealed) break;
      chain.fault = findFault(link, digestOf(bytes), chain, nextLink);
      if (chain.fault || !link) break;
      noteRecord(link, chain);
    }
    chain.head = digestOf(bytes);
    chain.records++;
  }
  return chain;
}

// Parsing costs several times what hashing does, so events as the writer lays them out are recognised unparsed.
function isNextEvent({ latin1, ended }: Line, { records, head, sealed }: Chain): boolean {
  const start = `{"seq":${records},"type":"event","prev":"${head}",`;
  return !sealed && ended && records > 0 && latin1.endsWith("}") && latin1.slice(0, start.length) === start;
}

// A quote inside a JSON string is escaped, so these keys cannot be imitated by what a case recorded.
function noteEventBlobs({ bytes, latin1 }: Line, chain: Chain): void {
  if (!latin1.includes('{"blob')) return;
  for (const { index, 0: found } of latin1.matchAll(/\{"blobs?":\[?"[^\]}]*/g)) {
    const first = index + found.indexOf('"', 8) + 1;
    const last = found[6] === "s" ? index + found.length : first + 1;
    for (let at = first; at < last; at += 67) noteBlob(bytes.toString("latin1", at, at + 64), chain);
  }
}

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
