import type { RecordedReply } from "../../../providers/index.js";
import type { Recording } from "../../driver/context.js";
import type { Evidence } from "../../gate/evidence.js";
import type { CaseEvent } from "../../ledger/events.js";
import { type EventRecord, type Ledger, readEvents } from "../../ledger/read.js";
import { cellOf } from "../runner/contexts.js";
import type { RunRequest } from "../runner/request.js";
import type { Target } from "./targets.js";

type Request = Extract<CaseEvent, { kind: "request" }>;

// Enough of a request's end to tell its last message from that of another session.
const ENDING = 2000;

/** What the live model said on each of these cells. A cell that was blocked has no recording, and is blocked again. */
export function recordingsFor({ ledger, summary }: Evidence, targets: Target[]): RunRequest["recordings"] {
  const live = targets.filter(({ recorded }) => isLive(summary, recorded.suite));
  const events = readEvents(
    ledger,
    live.map(({ recorded }) => recorded.id),
  );
  return ({ host, bd, dialect }) => {
    const alike = live.filter(({ cell }) => cellOf(cell).bd === bd && cell.dialect === dialect);
    const { recorded } = alike.find(({ cell }) => cellOf(cell).host === host) ?? alike[0] ?? {};
    if (!recorded || recorded.outcome === "blocked") return undefined;
    return recordingOf(ledger, events.get(recorded.id) ?? [], recorded.attempts?.length ?? 1);
  };
}

export const isLive = ({ run }: Evidence["summary"], suite: string): boolean =>
  run.suites.some(({ name, live }) => live && name === suite);

function recordingOf({ text }: Ledger, events: EventRecord[], trials: number): Recording {
  const replies = Array.from({ length: trials }, (): RecordedReply[] => []);
  const requests = new Map<number, Request>();
  for (const { attempt, event } of events) {
    if (event.kind === "request") requests.set(event.index, event);
    if (event.kind !== "reply" || !(event.live || (event.step === "live()" && event.status === 0))) continue;
    const { session = null, text: asked = "" } = requests.get(event.index) ?? {};
    const reply = { session, asked: text(asked).slice(-ENDING), status: event.status, raw: text(event.raw) };
    replies[attempt - 1]?.push(reply);
  }
  return replies;
}
