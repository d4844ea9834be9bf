// Hosts keep the stack of a plugin's error to themselves. It comes from a traced attempt, which decides no outcome.
import { join, relative } from "node:path";
import type { CaseRun } from "../../driver/case-run.js";
import { leasesOf } from "../../driver/lease.js";
import { traceOf } from "../../driver/trace.js";
import type { TracedCall } from "../../hosts/tracing/types.js";
import type { CaseEvent } from "../../ledger/events.js";

const MOST_ERRORS = 2;
const MOST_FRAMES = 4;

/** Whether an event suggests that the plugin threw. */
export const isSignOfError = (event: CaseEvent): boolean =>
  (event.kind === "call" && event.status === "error") ||
  (event.kind === "host-event" && /error|failed/.test(event.name)) ||
  (event.kind === "log" && /error|failed/i.test(String(event.text)));

/** The last errors that the subject threw in a traced case, each with its stack and what was logged before it. */
export function describePluginErrors(caseRun: CaseRun): string | undefined {
  const { root, subject } = caseRun.context;
  const calls = leasesOf(caseRun).flatMap((lease) => lease.projects.flatMap((each) => traceOf(lease, each).calls));
  const folder = relative(root, subject?.sourceFolder ?? root);
  const described = calls.filter(({ error }) => error).map((call) => describeCall(call, folder));
  // What was logged differs from one call to the next, so the error alone tells them apart.
  const distinct = new Map(described.map(({ thrown, logged }) => [thrown, `${thrown}${logged}`]));
  return [...distinct.values()].slice(-MOST_ERRORS).join("\n") || undefined;
}

function describeCall({ kind, name, error }: TracedCall, folder: string): { thrown: string; logged: string } {
  const { frames = [], logged = [] } = error ?? {};
  const stack = frames.slice(0, MOST_FRAMES).flatMap(({ method, file, line, column, source }, index) => {
    const place = `${join(folder, file)}:${line}:${column}`;
    const code = index === 0 && source ? [`     ${line} | ${source.trim().slice(0, 200)}`] : [];
    return [`  at ${method ? `${method} (${place})` : place}`, ...code];
  });
  const part = kind === "setup" ? `Its ${name}` : `The ${kind} "${name}"`;
  return {
    thrown: [`${part} threw ${error?.name}: ${error?.message}`, ...stack].join("\n"),
    logged: logged.map((line) => `\n  logged before: ${line}`).join(""),
  };
}
