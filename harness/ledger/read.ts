import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { damaged, LedgerError, notALedger } from "./errors.js";
import type { CaseEvent } from "./events.js";
import { BLOBS, LEDGER_FILE } from "./layout.js";
import { type Line, readLines } from "./lines.js";
import { type LedgerRecord, ledgerRecord, type RecordOf } from "./records.js";
import type { Text } from "./values.js";

/** Reading checks the shape of records and no digest: `summarize` or `verifyLedger` comes first. */
export interface Ledger {
  /** As the user named it. */
  path: string;
  folder: string;
  /** For an archive, the temporary folder that it was unpacked into, which `close` removes. */
  unpacked?: string;
  records(): AsyncIterable<LedgerRecord>;
  text(value: Text): string;
  blobPath(sha256: string): string;
  close(): void;
}

export type EventRecord<Event = CaseEvent> = Omit<RecordOf<"event">, "event"> & { event: Event };

/** Opens a run's folder, its `ledger.jsonl`, or a `.tgz` of the folder. */
export async function openLedger(path: string): Promise<Ledger> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw notALedger(`There is no ledger at ${path}: nothing has that name.`);
  if (found.isDirectory()) return ledgerIn(resolve(path), path);
  if (basename(path) === LEDGER_FILE) return ledgerIn(dirname(resolve(path)), path);
  const folder = mkdtempSync(join(tmpdir(), "assay-ledger-"));
  const close = () => rmSync(folder, { recursive: true, force: true });
  try {
    const { unpackLedger } = await import("./archive.js");
    return { ...ledgerIn(await unpackLedger(path, folder), path), unpacked: folder, close };
  } catch (error) {
    close();
    throw error;
  }
}

export async function withLedger<Value>(path: string, use: (ledger: Ledger) => Promise<Value> | Value): Promise<Value> {
  const ledger = await openLedger(path);
  try {
    return await use(ledger);
  } finally {
    ledger.close();
  }
}

/** Chooses events by the id of their case, before their shape is checked. */
type EventFilter = (id: string, event: Pick<CaseEvent, "kind">, attempt: number) => boolean;

/** The records in order, without the events that `wanted` refuses. */
export function* readRecords(folder: string, wanted: EventFilter = () => true): Generator<LedgerRecord> {
  let seq = 0;
  for (const line of readLines(join(folder, LEDGER_FILE))) {
    const record = line.bytes.length > 0 && parseRecord(line, seq, wanted);
    if (record) yield record;
    seq++;
  }
}

/** The events of the cases with these ids. */
export function readEvents({ folder }: Ledger, ids: string[]): Map<string, EventRecord[]> {
  const events = new Map(ids.map((id) => [id, [] as EventRecord[]]));
  if (ids.length === 0) return events;
  for (const record of readRecords(folder, (id) => events.has(id))) {
    if (record.type === "event") events.get(record.id)?.push(record);
  }
  return events;
}

export function readText(folder: string, value: Text): string {
  if (typeof value === "string") return value;
  return value.blobs.map((blob) => readFileSync(join(folder, BLOBS, blob), "utf8")).join("");
}

function ledgerIn(folder: string, path: string): Ledger {
  if (!statSync(join(folder, LEDGER_FILE), { throwIfNoEntry: false })?.isFile()) {
    throw notALedger(`${path} is not a ledger: it holds no ${LEDGER_FILE}.`);
  }
  return {
    path,
    folder,
    async *records() {
      yield* readRecords(folder);
    },
    text: (value) => readText(folder, value),
    blobPath: (sha256) => join(folder, BLOBS, sha256),
    close() {},
  };
}

function parseRecord({ bytes, ended }: Line, seq: number, wanted: EventFilter): LedgerRecord | undefined {
  let value: LedgerRecord | null;
  try {
    value = JSON.parse(bytes.toString());
  } catch {
    if (ended) throw damaged(`Record ${seq} (line ${seq + 1}) is not JSON.`);
    return undefined;
  }
  if (value?.type === "event" && value.event && !wanted(value.id, value.event, value.attempt)) return undefined;
  const parsed = ledgerRecord.safeParse(value);
  if (parsed.success) return parsed.data;
  const message = `Record ${seq} (line ${seq + 1}) is not one that this assay knows:\n${z.prettifyError(parsed.error)}`;
  throw new LedgerError("not-a-ledger", message, "Read the ledger with the version of assay that wrote it.");
}
