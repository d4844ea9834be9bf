import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { damaged, LedgerError, notALedger } from "./errors.js";
import type { CaseEvent } from "./events.js";
import { BLOBS, LEDGER_FILE } from "./layout.js";
import { type Line, readLines } from "./lines.js";
import { separateVisits } from "./migrate.js";
import { type LedgerRecord, ledgerRecord, type RecordOf, type Result } from "./records.js";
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

/** The events of the results with these ids. */
export function readEvents(ledger: Ledger, ids: string[]): Map<string, EventRecord[]> {
  const events = new Map(ids.map((id) => [id, [] as EventRecord[]]));
  if (ids.length === 0) return events;
  for (const [{ id }, own] of readCases(ledger, (each) => events.has(each))) events.set(id, own);
  return events;
}

/**
 * Each wanted result with its events, among which a `shows` has become a heading and the events that it stands for.
 * Only one case is held at a time, and a recording until the last case that shows it.
 */
export function* readCases({ folder }: Ledger, wanted = (_id: string) => true): Generator<[Result, EventRecord[]]> {
  const lastUse = findLastUses(folder, wanted);
  const held = new Map<string, EventRecord[]>();
  const hold = (record: EventRecord) => held.get(record.id)?.push(record) ?? held.set(record.id, [record]);
  for (const record of readRecords(folder, (id) => lastUse.has(id))) {
    if (record.type === "result" && wanted(record.id)) {
      yield [record, separateVisits(record, held.get(record.id) ?? [])];
      held.delete(record.id);
    }
    if (record.type !== "event") continue;
    const { event } = record;
    if (event.kind === "shows") {
      expandShows({ ...record, event }, held.get(event.recording) ?? []).forEach(hold);
      if (lastUse.get(event.recording) === record.seq) held.delete(event.recording);
    } else hold(record);
  }
}

export function readText(folder: string, value: Text): string {
  if (typeof value === "string") return value;
  return value.blobs.map((blob) => readFileSync(join(folder, BLOBS, blob), "utf8")).join("");
}

/** By the id of each wanted result, and of each recording that one shows: the last record that needs its events. */
function findLastUses(folder: string, wanted: (id: string) => boolean): Map<string, number> {
  const last = new Map<string, number>();
  for (const record of readRecords(folder, (id, { kind }) => kind === "shows" && wanted(id))) {
    if (record.type === "result" && wanted(record.id)) last.set(record.id, record.seq);
    if (record.type === "event" && record.event.kind === "shows") last.set(record.event.recording, record.seq);
  }
  return last;
}

function expandShows(
  shows: EventRecord<Extract<CaseEvent, { kind: "shows" }>>,
  recording: EventRecord[],
): EventRecord[] {
  const { heading, events: positions } = shows.event;
  if (positions.length === 0) return [];
  const shown = positions.flatMap((position) => recording[position] ?? []);
  const missing = positions.length - shown.length;
  const title = missing > 0 ? `${heading} (the ledger lacks ${missing} of these events)` : heading;
  const start = shown[0]?.ms ?? 0;
  return [
    { ...shows, ms: 0, event: { kind: "action", title, heading: true } },
    ...shown.map(({ event, ms }) => ({ ...shows, event, ms: Math.max(0, ms - start) })),
  ];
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
