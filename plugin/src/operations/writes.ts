import { diagnosticOf, type Run, succeeded } from "../bd/run.js";
import { isObject } from "../values.js";
import type { Input, Write } from "./inputs.js";
import { findRefusal } from "./refusals.js";
import { type Finding, type Issue, isIssue, issueFor, replyOf } from "./replies.js";

/** A write is acknowledged on evidence and refused on a known error. All else is uncertain. */
export function readWrite(call: Write, actor: string, run: Run): Finding {
  const evidence = findEvidence(call, actor, run);
  if (evidence) return evidence;
  const refusal = findRefusal(run, textsOf(call.input));
  if (refusal) {
    return { status: call.operation === "claim" ? "not-claimed" : "refused", ...refusal, detail: diagnosticOf(run) };
  }
  const contradiction = succeeded(run) ? "bd's output does not prove the write. " : "";
  const check = call.operation === "create" ? "Search for the title" : "Read it back";
  const advice = `${contradiction}It may have landed. ${check} before you repeat it.`;
  return { status: "uncertain", detail: diagnosticOf(run, advice) };
}

function findEvidence({ operation, input }: Write, actor: string, run: Run): Finding | undefined {
  if (operation === "create") return created(input, run);
  if (operation === "remember") return remembered(input, run);
  const issue = issueFor(input.id, run);
  if (!issue) return undefined;
  switch (operation) {
    case "claim":
      return issue.assignee === actor && issue.status === "in_progress" ? acknowledge(issue) : undefined;
    case "note":
      return typeof issue.notes === "string" && issue.notes.endsWith(input.text) ? acknowledge(issue) : undefined;
    case "update":
      return shows(input.set, issue) ? acknowledge(issue) : undefined;
    case "close":
      // Closing a closed issue succeeds, and some versions of bd keep the first reason.
      return issue.status === "closed"
        ? acknowledge(issue, { reasonRecorded: issue.close_reason === input.reason })
        : undefined;
  }
}

function shows({ status, priority, addLabels = [], removeLabels = [] }: Input<"update">["set"], issue: Issue): boolean {
  // bd leaves the field out once the last label is gone.
  const labels = issue.labels ?? [];
  return (
    Array.isArray(labels) &&
    (status === undefined || issue.status === status) &&
    (priority === undefined || issue.priority === priority) &&
    addLabels.every((label) => labels.includes(label)) &&
    !removeLabels.some((label) => labels.includes(label))
  );
}

function created({ title, type, priority, discoveredFrom }: Input<"create">, run: Run): Finding | undefined {
  const issue = replyOf(run);
  if (!isIssue(issue) || issue.assignee) return undefined;
  if (issue.title !== title || issue.issue_type !== type || issue.priority !== priority) return undefined;
  if (discoveredFrom === undefined) return acknowledge(issue);
  if (run.stderr.includes("failed to add dependency")) {
    return acknowledge(issue, { linked: false, detail: diagnosticOf({ ...run, stdout: "" }) });
  }
  // bd gives no warning for a target whose prefix is missing or foreign.
  const prefix = issue.id.slice(0, issue.id.lastIndexOf("-") + 1);
  return acknowledge(issue, { linked: (prefix !== "" && discoveredFrom.startsWith(prefix)) || null });
}

function remembered({ key, text }: Input<"remember">, run: Run): Finding | undefined {
  const data = replyOf(run);
  if (!isObject(data) || data.key !== key || data.value !== text) return undefined;
  if (data.action !== "remembered" && data.action !== "updated") return undefined;
  const commitIndeterminate = data.commit_indeterminate === true;
  const inDoubt = data.committed === false || Boolean(data.commit_error) || commitIndeterminate;
  if (!inDoubt) return { status: "acknowledged", reference: key, commitIndeterminate, data };
  const stdout = String(data.commit_error ?? "");
  const detail = diagnosticOf({ ...run, stdout }, "The memory is stored, but its commit failed or is in doubt.");
  return { status: "landed-uncommitted", reference: key, commitIndeterminate, detail, data };
}

function acknowledge(issue: Issue, further: object = {}): Finding {
  return { status: "acknowledged", reference: issue.id, ...further, issue };
}

function textsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsOf) : [];
}
