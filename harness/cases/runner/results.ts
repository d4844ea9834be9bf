import type { Trials } from "../../driver/context.js";
import type { Attempt, JournalEntry } from "../../driver/journal.js";
import type { Draft, Failure, RecordOf } from "../../ledger/records.js";
import type { Report } from "./job.js";

export type ResultDraft = Draft<RecordOf<"result">>;

type Finished = Extract<Report, { type: "finished" }>;
export type Recorded = Extract<JournalEntry, { type: "attempt" }>;
export type Folded = Attempt & { attempts?: Pick<Attempt, "outcome" | "reason">[] };

const REASON_LIMIT = 2000;

/** One outcome from what the worker recorded and what vitest saw. A failure from either side stands. */
export function foldAttempts(recorded: Recorded[], { meta, state, failures }: Finished): Folded {
  const failed: Attempt = withFailure({ outcome: "failed", reason: null }, failures[0]);
  if (!meta) return refused('This case does not use the `test` of "opencode-assay", so no guard watched it.');
  const attempts = recorded.map(({ type: _, firstError, ...attempt }) =>
    attempt.outcome === "failed" && !attempt.failure ? withFailure(attempt, failures[firstError]) : attempt,
  );
  const last = attempts.at(-1);
  if (state === "skipped") return refused("The case was skipped, which is refused: it would prove nothing.");
  if (!last) return failures[0] ? failed : { outcome: "error", reason: "The case left no record." };
  if (state === "failed" && attempts.every(holds)) return failed;
  if (attempts.every(({ outcome }) => outcome === "blocked" || outcome === "not-applicable")) return last;
  if (!meta.trials && attempts.length === 1) return last;
  const history = attempts.map(({ outcome, reason }) => ({ outcome, reason }));
  const simulated = [...new Set(attempts.flatMap((attempt) => attempt.simulated ?? []))];
  const folded = meta.trials ? foldTrials(attempts, meta.trials) : foldRetries(attempts, last);
  return { ...folded, attempts: history, simulated: simulated.length > 0 ? simulated : undefined };
}

export const holds = ({ outcome }: Attempt): boolean => outcome === "passed" || outcome === "known-failure";

function foldRetries(attempts: Attempt[], last: Attempt): Attempt {
  const first = attempts.find(({ outcome }) => outcome === "failed") ?? attempts.find((each) => !holds(each)) ?? last;
  return holds(last) ? { ...first, outcome: "flaky" } : first;
}

// A trial that could not be judged might have passed, so it can keep a case undecided and never fail it.
function foldTrials(attempts: Attempt[], { runs, passes }: Trials): Attempt {
  const held = attempts.filter(holds);
  const against = attempts.filter(({ outcome }) => outcome === "failed" || outcome === "unexpected-pass");
  const tally = `${held.length} of ${runs} trials passed, and ${passes} must.`;
  if (held[0] && held.length >= passes) return { ...held[0], reason: tally };
  const worst =
    runs - against.length < passes ? against[0] : attempts.find((each) => !holds(each) && !against.includes(each));
  return { ...worst, outcome: worst?.outcome ?? "error", reason: `${tally} ${worst?.reason ?? ""}`.trim() };
}

export function refused(message: string): Attempt {
  return { outcome: "failed", reason: message, failure: { guard: "refused", message } };
}

function withFailure(attempt: Attempt, failure: Failure = { message: "The case failed." }): Attempt {
  const { message, expected, observed } = failure;
  // vitest's message has both values, unless it had to shorten them.
  const isShortened = expected !== undefined && (/…|\b(Array|Object)\(/.test(message) || !/expected/i.test(message));
  const values = isShortened ? `; expected ${squeeze(expected)}, and saw ${squeeze(observed)}` : "";
  const cause = attempt.reason && !message.includes(attempt.reason.slice(0, 30)) ? `\n${attempt.reason}` : "";
  const short = message.length > REASON_LIMIT ? `${message.slice(0, REASON_LIMIT)}…` : message;
  return { ...attempt, reason: `${short}${values}${cause}`, failure: { ...failure, message: `${short}${cause}` } };
}

function squeeze(value: Failure["observed"]): string {
  const text = String(value).replace(/\s+/g, " ");
  return text.length > REASON_LIMIT / 4 ? `${text.slice(0, REASON_LIMIT / 4)}…` : text;
}
