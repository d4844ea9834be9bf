import type { Run } from "../bd/run.js";
import type { Session, Sessions } from "../context/sessions.js";
import { clip } from "../values.js";
import { type Call, isWrite, type Operation } from "./inputs.js";
import { readEdges, readFind, readGet, readMemories, readRecall } from "./reads.js";
import type { Finding } from "./replies.js";
import { readWrite } from "./writes.js";

export interface Result extends Finding {
  operation: Operation;
  target: string | object;
  actor?: string;
}

/** Reads the runs of a call, one for each argv. `status` comes first, so that it survives a host's cut of long output. */
export function resultOf(call: Call, actor: string, runs: [Run, ...Run[]]): Result {
  const { status, ...fields } = findingOf(call, actor, runs);
  return { status, operation: call.operation, target: targetOf(call), ...(isWrite(call) ? { actor } : {}), ...fields };
}

/** Updates references, gaps and the prime cache. A failure here changes nothing of what bd did, so the status stands. */
export function account(sessions: Sessions, session: Session, call: Call, result: Result): Result {
  try {
    session.engaged = true;
    if (isWrite(call)) accountWrite(sessions, session, call, result);
    for (const reference of referencesOf(result)) session.recovery.refer(reference);
    session.save();
    return result;
  } catch {
    const remark = "oc-beads could not record this result for later requests. Keep track of it yourself.";
    return { ...result, detail: clip([result.detail, remark].filter(Boolean).join("\n"), 2000) };
  }
}

function findingOf(call: Call, actor: string, runs: [Run, ...Run[]]): Finding {
  const [run] = runs;
  switch (call.operation) {
    case "find":
      return readFind(call.input, run);
    case "get":
      return readGet(runs.map((one, index) => [call.input.ids[index] ?? "", one]));
    case "edges":
      return readEdges(call.input, run);
    case "memories":
      return readMemories(run);
    case "recall":
      return readRecall(call.input, run);
    default:
      return readWrite(call, actor, run);
  }
}

function targetOf({ operation, input }: Call): string | object {
  if (operation === "find" || operation === "memories") return input;
  if (operation === "get") return input.ids;
  if (operation === "create") return { title: input.title, type: input.type, priority: input.priority };
  return "key" in input ? input.key : input.id;
}

function accountWrite(sessions: Sessions, session: Session, call: Call, result: Result): void {
  const { status, operation, actor, detail = "" } = result;
  if (status === "refused" || status === "not-claimed") return;
  sessions.dropPrimes();
  if (status === "acknowledged" && (operation === "note" || operation === "close")) session.recovery.recordCheckpoint();
  if (status !== "uncertain" && status !== "landed-uncommitted") return;
  const target = call.operation === "create" ? call.input.title : String(result.target);
  session.recovery.record({ operation, target, actor, status, detail });
}

// Only what a call named counts: one long listing would push out the issues that the session works on.
function referencesOf({ operation, status, reference, issues = {} }: Result): string[] {
  if (reference === undefined) return Object.values(issues).map(({ id }) => `task:${id}`);
  if (status === "missing") return [];
  return [`${operation === "recall" || operation === "remember" ? "memory" : "task"}:${reference}`];
}
