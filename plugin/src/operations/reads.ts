import { diagnosticOf, type Run, succeeded } from "../bd/run.js";
import { clip, isObject, type JsonObject, parseJson, withoutUndefined } from "../values.js";
import { mayFindClosed, rowsToAskFor } from "./argv.js";
import { defaultLimit, type Input } from "./inputs.js";
import { type Finding, type Issue, issueFor, issuesOf, replyOf } from "./replies.js";

const edgeLimit = 50;

export function readFind(input: Input<"find">, run: Run): Finding {
  const { view, limit = defaultLimit, ...scope } = input;
  const found = issuesOf(run);
  if (!found) return failure(run);
  const rows = mayFindClosed(input) ? found.filter(({ status }) => status !== "closed") : found;
  // An unknown parent gives the same empty answer as one without children.
  const provable = (view === "ready" || view === "list") && (rows.length > 0 || scope.parent === undefined);
  const complete = rows.length > limit || found.length >= rowsToAskFor(input) ? false : provable || null;
  return { status: "acknowledged", view, scope, limit, complete, records: rows.slice(0, limit).map(summarize) };
}

export function readGet(runs: [id: string, run: Run][]): Finding {
  const issues: Record<string, Issue> = {};
  const failed: { id: string; detail: string }[] = [];
  for (const [id, run] of runs) {
    const issue = issueFor(id, run);
    if (issue) issues[id] = issue;
    else failed.push({ id, detail: failure(run).detail });
  }
  if (failed.length === runs.length) {
    const detail = clip(failed.map((one) => `${one.id}: ${one.detail}`).join("\n"), 2000);
    return { status: "failed", detail, complete: false, failed, issues };
  }
  return { status: failed.length > 0 ? "partial" : "acknowledged", complete: failed.length === 0, failed, issues };
}

export function readEdges({ direction, ...scope }: Input<"edges">, run: Run): Finding {
  const rows = issuesOf(run);
  if (!rows?.every((row) => typeof row.dependency_type === "string")) return failure(run);
  const complete = rows.length > edgeLimit ? false : null;
  return { status: "acknowledged", direction, scope, complete, records: rows.slice(0, edgeLimit) };
}

export function readMemories(run: Run): Finding {
  const reply = replyOf(run);
  if (reply !== null && !isObject(reply)) return failure(run);
  const { schema_version: _, ...memories } = reply ?? {};
  const allText = Object.values(memories).every((value) => typeof value === "string");
  return allText ? { status: "found", memories } : failure(run);
}

export function readRecall({ key }: Input<"recall">, run: Run): Finding {
  const reply = parseJson(run.stdout);
  if (run.end !== "exit" || !isObject(reply) || reply.key !== key) return failure(run);
  const { found, value } = reply;
  if (found === false && value === "" && (run.code === 0 || run.code === 1))
    return { status: "missing", reference: key };
  if (found === true && typeof value === "string" && succeeded(run)) return { status: "found", reference: key, value };
  return failure(run);
}

function summarize({ id, title, status, priority, issue_type: type, assignee }: Issue): JsonObject {
  return withoutUndefined({ id, title, status, priority, type, assignee });
}

function failure(run: Run): Finding & { detail: string } {
  return {
    status: "failed",
    detail: diagnosticOf(run, succeeded(run) ? "bd's output does not answer this call." : ""),
  };
}
