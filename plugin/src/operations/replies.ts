import { type Run, succeeded } from "../bd/run.js";
import { isObject, type JsonObject, parseJson } from "../values.js";

export type Issue = JsonObject & { id: string };

export type Status =
  | "acknowledged"
  | "partial"
  | "found"
  | "missing"
  | "failed"
  | "not-claimed"
  | "refused"
  | "landed-uncommitted"
  | "uncertain";

/** What bd's output proves. `outputs.ts` lists the further fields of each status. */
export interface Finding extends JsonObject {
  status: Status;
  detail?: string;
  reference?: string;
  issues?: Record<string, Issue>;
  complete?: boolean | null;
}

/** The JSON that a successful run printed, whatever warnings stderr holds. */
export function replyOf(run: Run): unknown {
  return succeeded(run) ? parseJson(run.stdout) : undefined;
}

/** bd prints `null` for some empty lists. */
export function issuesOf(run: Run): Issue[] | undefined {
  const reply = replyOf(run);
  if (reply === null) return [];
  return Array.isArray(reply) && reply.every(isIssue) ? reply : undefined;
}

/** The one record that answers for `id`. bd accepts an id without its prefix or cut short, and prints the full one. */
export function issueFor(id: string, run: Run): Issue | undefined {
  const [issue, ...others] = issuesOf(run) ?? [];
  return others.length === 0 && issue?.id.includes(id.slice(id.lastIndexOf("-") + 1)) ? issue : undefined;
}

export function isIssue(value: unknown): value is Issue {
  return isObject(value) && typeof value.id === "string" && value.id !== "";
}
