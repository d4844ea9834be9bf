// Joins one attempt of a vitest test to its CaseRun: from before its first hook until its outcome is in the journal.
import { relative } from "node:path";
import { inject, type RunnerTestCase } from "vitest";
import { CaseRun, currentCase, Unjudged } from "../../driver/case-run.js";
import { createFixtures, type Fixtures } from "../../driver/fixtures.js";
import type { Input } from "../../driver/journal.js";
import { caseId, Journal, type JournalEntry, journalPath } from "../../driver/journal.js";
import { hasLeased } from "../../driver/lease.js";
import { whyLacking } from "../../hosts/features.js";
import { expect } from "./expect.js";
import { FixtureScope, setUpFixtures } from "./extend.js";
import { keepAlive } from "./keep.js";
import type { Taken } from "./parameters.js";
import { type Declared, declaredCases } from "./plan.js";
import { describePluginErrors, isSignOfError } from "./plugin-errors.js";
import { finishUnawaited, forgetUnawaited, waitForUnawaited } from "./unawaited.js";

const FINISH_TIMEOUT_MS = 300_000;

interface Running {
  caseRun: CaseRun;
  declared: Declared;
  fixtures: Fixtures;
  scope: FixtureScope;
  pluginErrors?: string;
  needsExplaining?: boolean;
}

const running = new WeakMap<object, Running>();
const explainingAttempts = new WeakMap<object, number>();

/** Keeps a traced attempt out of the evidence: only what the subject threw is written. */
class ExplainingJournal extends Journal {
  override write(entry: JournalEntry): void {
    if (["plugin-error", "placeholder", "host-started"].includes(entry.type)) super.write(entry);
  }
}

/** Adds the attempt that explains a failure after the retries that the user asked for. */
export function planAttempts(task: RunnerTestCase): void {
  const { explain, subject } = inject("assay");
  if (!explain || !subject || !declaredCases.has(task)) return;
  const retries = (typeof task.retry === "object" ? task.retry.count : task.retry) ?? 0;
  const hasRetryLeft = (): boolean => (task.result?.retryCount ?? 0) < retries;
  explainingAttempts.set(task, retries + 2);
  task.retry = { count: retries + 1, condition: () => hasRetryLeft() || running.get(task)?.needsExplaining === true };
}

export function startAttempt(task: RunnerTestCase, attempt: number, inputs: () => Input[]): void {
  const declared = declaredCases.get(task);
  if (!declared) return;
  const explains = explainingAttempts.get(task) === attempt;
  const context = { ...inject("assay"), ...(explains && { trace: true, instrumented: undefined }) };
  const [file, name] = [relative(context.root, task.file.filepath), task.fullTestName];
  const path = journalPath(context.sandboxing.root, caseId(context.suite, context.cell, file, name));
  const known = context.knownFailures.filter((entry) => entry.case === name && (entry.file ?? file) === file);
  const caseRun = new CaseRun(context, new (explains ? ExplainingJournal : Journal)(path, attempt), known, name);
  const startedAt = performance.now();
  let hasSignOfError = false;
  caseRun.journal.onEvent = (event) => {
    hasSignOfError ||= isSignOfError(event);
  };
  const { signal, skip, annotate, onTestFailed, onTestFinished } = task.context;
  const ofVitest = { task, signal, skip, annotate, onTestFailed, onTestFinished, expect };
  const fixtures = Object.assign(createFixtures(caseRun, declared.meta.needsHost), ofVitest);
  const state: Running = { caseRun, declared, fixtures, scope: new FixtureScope() };
  running.set(task, state);
  caseRun.thrown = whyUnjudged(caseRun, declared);

  // This runs after every hook, and after a time-out too.
  const firstError = task.result?.errors?.length ?? 0;
  const hasFailed = (): boolean => (task.result?.errors?.length ?? 0) > firstError;
  onTestFinished(
    async () => {
      const errors = await finish(state, hasFailed());
      caseRun.journal.write({ type: "reads", inputs: inputs() });
      const result = caseRun.judge(hasFailed() || errors.length > 0);
      const text = result.outcome === "failed" || explains ? state.pluginErrors : undefined;
      if (text) caseRun.journal.write({ type: "plugin-error", text });
      // A case that timed out would only time out again.
      state.needsExplaining = hasSignOfError && !text && caseRun.callsUnderWay === 0 && result.outcome === "failed";
      const durationMs = explainingAttempts.has(task) ? Math.round(performance.now() - startedAt) : undefined;
      caseRun.journal.write({ type: "attempt", firstError, durationMs, ...result });
      if (explains) throw new Error("This attempt only looked for the plugin's error.");
      if (errors.length > 0) throw errors;
      if (result.outcome === "failed" && !hasFailed()) throw new Error(result.reason ?? "A guard tripped.");
    },
    context.keep ? 0 : FINISH_TIMEOUT_MS,
  );
}

export const hasHeld = (task: object): boolean => running.get(task)?.caseRun.outcome === "passed";

/** Calls the body or a hook of a case with the fixtures that it takes. A test of vitest's own gets vitest's context. */
export async function callInCase(
  task: RunnerTestCase,
  taken: Taken,
  fn: (fixtures: never) => unknown,
): Promise<unknown> {
  const state = running.get(task);
  if (!state) return fn(task.context as never);
  const { caseRun, declared, fixtures, scope } = state;
  if (caseRun.thrown instanceof Unjudged) return;
  caseRun.callsUnderWay++;
  try {
    return await currentCase.run(caseRun, async () => {
      await setUpFixtures(taken, declared.definitions, fixtures as never, scope);
      const result = await fn(fixtures as never);
      await Promise.all(caseRun.pending.splice(0));
      return result;
    });
  } catch (error) {
    caseRun.thrown ??= error;
    if (!(error instanceof Unjudged)) throw error;
  } finally {
    caseRun.callsUnderWay--;
  }
}

/** Gives the errors that vitest has not seen. */
async function finish(state: Running, hasFailed: boolean): Promise<unknown[]> {
  const { caseRun, declared, scope } = state;
  const { context } = caseRun;
  caseRun.hasReturned = true;
  if (!hasFailed) await waitForUnawaited(caseRun).then(() => Promise.allSettled(caseRun.pending));
  const errors = [...(await scope.tearDown()), ...caseRun.softFailures];
  const isJudged = !hasFailed && caseRun.thrown === undefined;
  if (isJudged && declared.meta.needsHost && context.cell.host && !hasLeased(caseRun) && !caseRun.usedHost) {
    if (caseRun.askedForHost || declared.needs.length > 0) {
      caseRun.trip("no-host", "The case takes `open` and opened no project, so it shows nothing about this host.");
    } else caseRun.note = "The case opened no project, so it shows nothing about this host.";
  }
  if (context.keep && (hasFailed || errors.length > 0 || caseRun.hasTripped)) await keepAlive(caseRun, caseRun.name);
  // The clean-up deletes the trace and the files that its stacks name.
  state.pluginErrors = describePluginErrors(caseRun);
  await caseRun.cleanUp();
  const endless = isJudged && (await finishUnawaited(caseRun));
  forgetUnawaited(caseRun);
  if (endless) {
    const remedy = "Await it, end it, or start it in `beforeAll` if cases share it.";
    caseRun.trip("pending-work", `The case left ${endless} running, so an assertion may be still to come. ${remedy}`);
  }
  return [...new Set([...errors, ...caseRun.softFailures])];
}

function whyUnjudged({ context }: CaseRun, { meta, needs }: Declared): Unjudged | undefined {
  const { host } = context.cell;
  const lacking = host && needs.map((feature) => whyLacking(host, feature)).find(Boolean);
  if (lacking) return new Unjudged("not-applicable", lacking);
  const blocked = context.blocked ?? (meta.needsHost ? context.hostBlocked : undefined);
  return blocked ? new Unjudged("blocked", blocked) : undefined;
}
