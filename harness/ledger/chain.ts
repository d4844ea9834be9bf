import { LedgerError, notALedger } from "./errors.js";
import { digestOf, READABLE_FORMATS } from "./layout.js";
import { readLines } from "./lines.js";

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

/** Follows the hash chain of a `ledger.jsonl` to its end, or to the first record that is wrong. */
export function followChain(path: string): Chain {
  const chain: Chain = { head: "", records: 0, sealed: false, blobs: new Map(), shards: [] };
  const lines = readLines(path);
  const nextLink = () => parseLink(lines.next().value?.bytes);
  for (const { bytes, ended } of lines) {
    if (chain.sealed && bytes.length === 0) continue;
    const [link, digest] = [parseLink(bytes), digestOf(bytes)];
    if (!link && !ended && !chain.sealed) break;
    chain.fault = findFault(link, digest, chain, nextLink);
    if (chain.fault || !link) break;
    noteRecord(link, chain);
    chain.head = digest;
    chain.records++;
  }
  if (chain.records === 0 && !chain.fault) throw notALedger("This is not a ledger: it has no records.");
  return chain;
}

function noteRecord(link: Link, chain: Chain): void {
  chain.sealed = link.type === "seal";
  if (link.type === "shard")
    chain.shards.push({ seq: chain.records, head: String(link.head), blob: String(link.ledger?.blob) });
  // The run record names no blob, and holds the user's options, which may have any keys.
  if (chain.records === 0) return;
  for (const blob of blobsIn(link)) if (!chain.blobs.has(blob)) chain.blobs.set(blob, chain.records);
}

function blobsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const { blob, blobs = [blob], bytes, withheld } = value as Record<string, unknown>;
  if (withheld === true) return [];
  return typeof bytes === "number" && (blob !== undefined || "blobs" in value)
    ? [blobs].flat().map(String)
    : Object.values(value).flatMap(blobsIn);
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
    const message = `The ledger has format ${first.format}, and this assay reads formats ${READABLE_FORMATS.join(", ")}.`;
    throw new LedgerError("not-a-ledger", message, "Read it with the version of assay that wrote it.");
  }
  if (typeof second?.seq !== "number" || !("prev" in second)) {
    throw notALedger('This is not a ledger: its first line is not a UTF-8 JSON object with a "format".');
  }
}
