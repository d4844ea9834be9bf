import type { Attempt } from "../cases/journal.js";
import type { Failure } from "../ledger/records.js";
import type { Report } from "./job.js";

type Finished = Extract<Report, { type: "finished" }>;
export type Folded = Attempt & { attempts?: Pick<Attempt, "outcome" | "reason">[] };

const REASON_LIMIT = 2000;

/** One outcome from what the worker recorded and what vitest saw. A failure from either side stands. */
export function foldAttempts(recorded: Attempt[], report: Finished): Folded {
  const [seen] = report.failures;
  if (!report.meta) return refused('This case does not use the `test` of "opencode-assay", so no guard watched it.');
  if (recorded.length === 0) {
    if (report.state === "skipped") return refused("The case was skipped, which is refused: it would prove nothing.");
    return seen
      ? withFailure({ outcome: "failed", reason: null }, seen)
      : { outcome: "error", reason: "The case left no record." };
  }
  const attempts = recorded.map((each) =>
    each.outcome === "failed" && !each.failure ? withFailure(each, seen) : each,
  );
  const last = attempts.at(-1) as Attempt;
  const failed = attempts.find(({ outcome }) => outcome === "failed");
  if (!failed && report.state === "failed" && last.outcome !== "error")
    return withFailure({ outcome: "failed", reason: null }, seen);
  if (attempts.length === 1) return last;
  const history = attempts.map(({ outcome, reason }) => ({ outcome, reason }));
  const held = last.outcome === "passed" || last.outcome === "known-failure";
  if (!failed)
    return { ...last, outcome: held ? "flaky" : last.outcome, reason: attempts[0]?.reason ?? null, attempts: history };
  return { ...failed, outcome: held ? "flaky" : "failed", attempts: history };
}

export function refused(message: string): Attempt {
  return { outcome: "failed", reason: message, failure: { guard: "refused", message } };
}

function withFailure(attempt: Attempt, failure: Failure = { message: "The case failed." }): Attempt {
  const { message, expected, observed } = failure;
  // vitest's message has both values, unless it had to shorten them.
  const isShortened = expected !== undefined && (/…|\b(Array|Object)\(/.test(message) || !/expected/i.test(message));
  const values = isShortened ? `; expected ${squeeze(expected)}, and saw ${squeeze(observed)}` : "";
  const cause = attempt.reason && !message.includes(attempt.reason.slice(0, 30)) ? ` ${attempt.reason}` : "";
  const short = message.length > REASON_LIMIT ? `${message.slice(0, REASON_LIMIT)}…` : message;
  return { ...attempt, reason: `${short}${values}${cause}`, failure: { ...failure, message: short } };
}

function squeeze(value: Failure["observed"]): string {
  const text = String(value).replace(/\s+/g, " ");
  return text.length > REASON_LIMIT / 4 ? `${text.slice(0, REASON_LIMIT / 4)}…` : text;
}
