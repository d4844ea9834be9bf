import { relative } from "node:path";
import { inject, type TestContext, TestRunner, test as vitestTest } from "vitest";
import { z } from "zod";
import { type Feature, features, whyLacking } from "../hosts/features.js";
import { CaseRun, currentCase, Unjudged } from "./case-run.js";
import type { CaseMeta, CellContext, Trials } from "./context.js";
import { createFixtures, type Fixtures } from "./fixtures.js";
import { caseId, Journal, journalPath } from "./journal.js";
import { keepAlive } from "./keep.js";
import { hasLeased } from "./lease.js";
import { type Depth, reads } from "./reads.js";

export interface CaseOptions {
  /** The ids of the requirements that it proves. */
  proves?: string[];
  /** On a host that lacks one of these, the case is `not-applicable`. */
  needs?: Feature[];
  /** In milliseconds. */
  timeout?: number;
  /** In a live suite: how often it runs, and how many of those runs have to pass. */
  trials?: Trials;
}

export type CaseBody = (fixtures: Fixtures) => unknown;

export interface Test {
  (title: string, body: CaseBody): void;
  (title: string, options: CaseOptions, body: CaseBody): void;
}

const caseOptions = z.strictObject({
  proves: z.array(z.string()).default([]),
  needs: z.array(z.enum(features)).default([]),
  timeout: z.number().positive().optional(),
  trials: z
    .strictObject({ runs: z.int().positive(), passes: z.int().positive() })
    .refine(({ runs, passes }) => passes <= runs, "More passes than runs")
    .optional(),
});

const declare: Test = (title: string, ...rest: [CaseBody] | [CaseOptions, CaseBody]): void => {
  const [given, body] = typeof rest[0] === "function" ? [{}, rest[0]] : (rest as [CaseOptions, CaseBody]);
  const parsed = caseOptions.safeParse(given);
  if (!parsed.success) {
    refuse(title, `The options of this case are refused: ${z.prettifyError(parsed.error)}`);
    return;
  }
  const { proves, needs, timeout, trials } = parsed.data;
  const context = inject("assay");
  if (!context) throw new Error("Cases run through `assay run`, which provides their hosts.");
  if (trials && !context.live) {
    refuse(title, "`trials` is refused outside a live suite: with a scripted model, every run has to pass.");
    return;
  }
  const meta: CaseMeta = { proves, trials, needsHost: needs.length > 0 || asksForHost(body) };
  meta.omitted = whyOmitted(context, title, meta);
  const repetition = trials && { repeats: trials.runs - 1, retry: 0 };
  const options = { timeout, ...repetition, skip: meta.omitted !== undefined, meta: { assay: meta } as object };
  vitestTest(title, options, (context) => runCase(context, meta, needs, body));
};

const refusals = ["skip", "only", "fails", "todo", "skipIf", "runIf"].map((modifier) => {
  const reason = `test.${modifier} is refused: a case that does not run as written proves nothing. Use \`needs\`, a known failure or \`assay run -t\`.`;
  const refused = (title: string): void => refuse(title, reason);
  return [modifier, modifier.endsWith("If") ? () => refused : refused];
});

/** Declares a case. One that does not take the `open` fixture needs no host. */
export const test: Test = Object.assign(declare, Object.fromEntries(refusals));

function refuse(title: string, reason: string): void {
  declare(title, () => {
    throw currentCase.getStore()?.trip("refused", reason);
  });
}

// Fixtures are asked for by name, as in vitest. A parameter that is not a plain list of names may ask for anything.
function asksForHost(body: CaseBody): boolean {
  const names = /^[^({]*\(\s*\{([^}]*)\}/.exec(String(body))?.[1];
  return body.length > 0 && (names === undefined || /\bopen\b|\.\.\./.test(names));
}

function whyOmitted(context: CellContext, title: string, { needsHost }: CaseMeta): CaseMeta["omitted"] {
  if (!needsHost && !context.runsHostless) return "elsewhere";
  const { name, file } = TestRunner.getCurrentSuite();
  return name === "" && context.reused[relative(context.root, file?.filepath ?? "")]?.includes(title)
    ? "reused"
    : undefined;
}

async function runCase(
  { task, onTestFinished }: TestContext,
  meta: CaseMeta,
  needs: Feature[],
  body: CaseBody,
): Promise<void> {
  const context = inject("assay");
  const file = relative(context.root, task.file.filepath);
  const name = task.fullTestName;
  const path = journalPath(context.sandboxing.root, caseId(context.suite, context.cell, file, name));
  const journal = new Journal(path, (task.result?.retryCount ?? 0) + (task.result?.repeatCount ?? 0) + 1);
  const known = context.knownFailures.filter((entry) => entry.case === name && (entry.file ?? file) === file);
  const caseRun = new CaseRun(context, journal, known);
  const earlierErrors = task.result?.errors?.length ?? 0;

  // This runs after a time-out too.
  onTestFinished(
    async () => {
      const failed = (task.result?.errors?.length ?? 0) > earlierErrors;
      if (context.keep && (failed || caseRun.hasTripped)) await keepAlive(caseRun, name);
      await caseRun.cleanUp();
      for (const [depth, paths] of Object.entries(reads))
        journal.write({ type: "reads", depth: depth as Depth, paths: [...paths] });
      const attempt = caseRun.judge(failed);
      journal.write({ type: "attempt", firstError: earlierErrors, ...attempt });
      if (attempt.outcome === "failed" && !failed) throw new Error(attempt.reason ?? "A guard tripped.");
    },
    context.keep ? 0 : 300_000,
  );

  try {
    admit(caseRun, meta, needs);
    await currentCase.run(caseRun, () => body(createFixtures(caseRun, meta.needsHost)));
    await Promise.all(caseRun.pending);
    if (meta.needsHost && context.cell.host && !hasLeased(caseRun) && !caseRun.usedHost) {
      caseRun.trip("no-host", "The case takes `open` and opened no project, so it shows nothing about this host.");
    }
  } catch (error) {
    caseRun.thrown = error;
    if (!(error instanceof Unjudged)) throw error;
  }
}

function admit({ context }: CaseRun, { needsHost }: CaseMeta, needs: Feature[]): void {
  const { host } = context.cell;
  const lacking = host && needs.map((feature) => whyLacking(host, feature)).find(Boolean);
  if (lacking) throw new Unjudged("not-applicable", lacking);
  const blocked = context.blocked ?? (needsHost ? context.hostBlocked : undefined);
  if (blocked) throw new Unjudged("blocked", blocked);
}
