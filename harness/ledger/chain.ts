import { LedgerError, notALedger } from "./errors.js";
import { digestOf, READABLE_FORMATS } from "./layout.js";
import { type Line, readLines } from "./lines.js";

export interface Chain {
  /** The digest of the last whole line. */
  head: string;
  records: number;
  sealed: boolean;
  /** Each blob that a record names, with the first such record, in order of first use. */
  blobs: Map<string, number>;
  shards: { seq: number; head: string; blob: string }[];
  /** The first record that is wrong. Nothing after it was read. */
  fault?: { seq: number; message: string };
}

interface Link {
  seq?: unknown;
  type?: unknown;
  prev?: unknown;
  format?: unknown;
  head?: unknown;
  ledger?: { blob?: unknown };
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
    if (isPlainNext(line, chain)) noteBlobs(line, chain);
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

const PLAIN_START = /\{"seq":\d+,"type":"(?!seal"|shard")[\w-]+","prev":"(?=.{64}")/y;

// Parsing costs several times what hashing does, so a record as the writer lays it out is recognised unparsed.
function isPlainNext({ latin1, ended }: Line, { records, head, sealed }: Chain): boolean {
  PLAIN_START.lastIndex = 0;
  if (sealed || !ended || records === 0 || !latin1.endsWith("}") || !PLAIN_START.test(latin1)) return false;
  const prev = latin1.slice(PLAIN_START.lastIndex, PLAIN_START.lastIndex + 64);
  return prev === head && Number.parseInt(latin1.slice(7, 19), 10) === records;
}

// A quote inside a JSON string is escaped, so these keys cannot be imitated by what a case recorded.
function noteBlobs({ bytes, latin1 }: Omit<Line, "ended">, { blobs, records }: Chain): void {
  if (!latin1.includes('{"blob')) return;
  for (const { index, 0: found } of latin1.matchAll(/\{"blob":"|\{"blobs":\["[^\]]*/g)) {
    const first = index + found.indexOf('"', 8) + 1;
    for (let at = first; at <= index + found.length; at += 67) {
      const blob = bytes.toString("latin1", at, at + 64);
      if (!blobs.has(blob)) blobs.set(blob, records);
    }
  }
}

function noteRecord(link: Link, chain: Chain): void {
  chain.sealed = link.type === "seal";
  if (link.type === "shard")
    chain.shards.push({ seq: chain.records, head: String(link.head), blob: String(link.ledger?.blob) });
  // The run record names no blob, and holds the user's options, which may have any keys.
  if (chain.records === 0) return;
  const bytes = Buffer.from(JSON.stringify(link));
  noteBlobs({ bytes, latin1: bytes.toString("latin1") }, chain);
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
  if (seq === 0 && !hasReadableFormat(link)) checkIsLedger(link, digest, next());
  if (!link) return fault(seq, "was changed: it is not a JSON object");
  const follows = link.prev === (chain.head || null);
  if (link.seq !== seq) {
    if (follows) return fault(seq, `was changed: it is numbered ${JSON.stringify(link.seq)}`);
    return fault(seq, `was dropped or moved: record ${JSON.stringify(link.seq)} stands in its place`);
  }
  if (seq === 0 && (!follows || !hasReadableFormat(link))) return fault(seq, "was changed");
  if (follows) {
    if (link.type === "seal" && Object.keys(link).length !== 3) return fault(seq, "was changed: a seal holds no data");
    return undefined;
  }
  const after = next();
  if (after?.prev === digest) return fault(seq - 1, `was changed: its digest is not the one that record ${seq} holds`);
  if (after) return fault(seq, "was changed: it fits neither the record before it nor the one after");
  return fault(seq - 1, `was changed, or else the digest of it in record ${seq}, the last, was`);
}

const hasReadableFormat = (link: Link | undefined) => READABLE_FORMATS.some((format) => format === link?.format);

/** Tells a file that never was a ledger, or is one of another format, from a ledger whose first line is damaged. */
function checkIsLedger(first: Link | undefined, digest: string, second: Link | undefined): void {
  const intact = !second || second.prev === digest;
  if (typeof first?.format === "number" && intact) {
    const message = `The ledger has format ${first.format}, and this assay reads formats ${READABLE_FORMATS.join(" and ")}.`;
    throw new LedgerError("not-a-ledger", message, "Read it with the version of assay that wrote it.");
  }
  if (typeof second?.seq !== "number" || !("prev" in second)) {
    throw notALedger('This is not a ledger: its first line is not a UTF-8 JSON object with a "format".');
  }
}
