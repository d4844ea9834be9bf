import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../errors.js";
import { HarnessError, HostError } from "../hosts/errors.js";
import type { Failure } from "../ledger/records.js";
import type { KnownFailure, Outcome } from "../ledger/values.js";
import type { CellContext } from "./context.js";
import type { Attempt, Depth, Journal } from "./journal.js";

/** Ends a case that cannot be judged on this cell. */
export class Unjudged extends Error {
  constructor(
    readonly outcome: "blocked" | "not-applicable",
    reason: string,
  ) {
    super(reason);
  }
}

/** Ends a case whose guard has tripped. Catching it changes nothing. */
export class GuardError extends Error {}

/** Tells what a case reads through a program: the further paths that a sandbox is shown, or a path that it names. */
export const indirectReads = new EventEmitter<{ sandbox: [readable: string[] | undefined]; path: [Depth, string] }>();

export const currentCase = new AsyncLocalStorage<CaseRun>();

/** One run of one case: what it has asserted, what it has to clean up, and which guards it has tripped. */
export class CaseRun {
  assertions = 0;
  /** Set by a case that judges what a host did for an earlier case of its file. */
  usedHost = false;
  /** The time that the recordings span which it has attached. */
  recordedMs?: number;
  readonly simulated = new Set<string>();
  /** The entries whose assertion failed as they say. */
  readonly confirmed = new Set<KnownFailure>();
  /** Whether it took `open` or looked at the cell's host. */
  askedForHost = false;
  /** How many calls of its body and hooks have not returned. After a time-out one never does. */
  callsUnderWay = 0;
  /** Set once its body and hooks have returned. An assertion that still runs then was not awaited. */
  hasReturned = false;
  /** The errors of assertions that failed without throwing. */
  readonly softFailures: unknown[] = [];
  /** The calls of `expect` that no matcher has followed. */
  readonly withoutMatcher = new Set<{ at: string | undefined }>();
  /** Said beside a pass. */
  note?: string;
  /** Said beside a failure of the case's own, which it may explain. */
  likelyCause?: string;
  /** Set once it is judged. */
  outcome?: Outcome;
  /** What the case's body or a hook threw. */
  thrown?: unknown;
  readonly pending: Promise<void>[] = [];
  readonly #tripped: Failure[] = [];
  readonly #broken: string[] = [];
  readonly #cleanups: (() => Promise<unknown>)[] = [];
  #over = false;

  constructor(
    readonly context: CellContext,
    readonly journal: Journal,
    readonly knownFailures: KnownFailure[],
    readonly name = "",
  ) {}

  /** Whether it is already certain to fail. */
  get hasTripped(): boolean {
    return this.#tripped.length > 0;
  }

  /** Clean-ups run last to first. */
  defer(cleanup: () => Promise<unknown>): void {
    this.assertRunning();
    this.#cleanups.push(cleanup);
  }

  assertRunning(): void {
    if (this.#over) throw this.endedError();
  }

  endedError(): Error {
    return new Error(
      `The case "${this.name}" has ended, and its projects with it. Await all that a case starts, and open a project in each case.`,
    );
  }

  /** Fails the case, whatever it does next. */
  trip(guard: string, message: string, seen: Pick<Failure, "expected" | "observed"> = {}): GuardError {
    this.#tripped.push({ guard, message, ...seen });
    return new GuardError(message);
  }

  /** The case does not end before this assertion has, even if it forgets to await it. */
  track(assertion: Promise<void>): Promise<void> {
    this.pending.push(assertion);
    assertion.catch(() => {});
    return assertion;
  }

  /** Resolves a fixture's path, and records that the result depends on it. */
  input(path: string | URL): string {
    const full = path instanceof URL ? fileURLToPath(path) : resolve(this.context.root, path);
    this.journal.write({ type: "input", path: full });
    return full;
  }

  async cleanUp(): Promise<void> {
    this.#over = true;
    for (const cleanup of this.#cleanups.reverse()) {
      await cleanup().catch((error) => {
        if (error instanceof HostError) this.trip("host", error.message);
        else this.#broken.push(messageOf(error));
      });
    }
  }

  /** `failedOtherwise` covers what only vitest sees: a time-out, a soft assertion, a promise left unawaited. */
  judge(failedOtherwise: boolean): Attempt {
    const result = this.#outcome(failedOtherwise);
    this.outcome = result.outcome;
    const simulated = this.simulated.size > 0 ? [...this.simulated] : undefined;
    return { ...result, simulated, ...(this.recordedMs !== undefined && { durationMs: this.recordedMs }) };
  }

  #outcome(failedOtherwise: boolean): Attempt {
    const { thrown } = this;
    const [guard] = this.#tripped;
    if (thrown instanceof HarnessError) return { outcome: "error", reason: thrown.message };
    // What a case asserts after its own service has thrown only follows from that.
    const service = this.#tripped.find((each) => each.guard === "service");
    if (service) return { outcome: "failed", reason: service.message, failure: service };
    // The reporter words these, since it has their place in the source.
    const ownFailure = failedOtherwise && !(thrown instanceof GuardError);
    const cause = this.#tripped.find((each) => each.guard === "host" || each.guard === "no-service");
    if (ownFailure) return { outcome: "failed", reason: cause?.message ?? this.likelyCause ?? null };
    if (guard) return { outcome: "failed", reason: guard.message, failure: guard };
    for (const message of this.softFailures.map(messageOf))
      return { outcome: "failed", reason: message, failure: { message } };
    if (this.#broken[0]) return { outcome: "error", reason: `The clean-up failed: ${this.#broken[0]}` };
    if (thrown instanceof Unjudged) return { outcome: thrown.outcome, reason: thrown.message };
    if (this.assertions === 0) {
      const message = "The case asserted nothing: expected at least one `expect(…)` with a matcher, and saw none.";
      return { outcome: "failed", reason: message, failure: { guard: "no-assertion", message } };
    }
    for (const { at } of this.withoutMatcher) {
      const message = `\`expect(…)\`${at ? ` at ${at}` : ""} has no matcher, so it checks nothing. Add one, such as \`.toBe(…)\`.`;
      return { outcome: "failed", reason: message, failure: { guard: "no-matcher", message, at } };
    }
    const { knownFailures } = this;
    const stale = knownFailures.find((entry) => !this.confirmed.has(entry));
    if (stale) {
      const reason = `Expected "${stale.assertion}" to fail as a known failure, and it did not. Remove or narrow the entry.`;
      return { outcome: "unexpected-pass", reason, knownFailures };
    }
    if (knownFailures.length === 0) return { outcome: "passed", reason: this.note ?? null };
    return { outcome: "known-failure", reason: knownFailures.map(({ reason }) => reason).join(" "), knownFailures };
  }
}
