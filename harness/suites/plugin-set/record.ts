import { join } from "node:path";
import { caseId } from "../../api/journal.js";
import { parseConfig } from "../../config/load.js";
import { copyPieces } from "../../ledger/join.js";
import type { Draft, RecordOf } from "../../ledger/records.js";
import { secretsInEnvironment } from "../../ledger/secrets.js";
import { createRunFolder, LedgerWriter } from "../../ledger/writer.js";
import type { Lock } from "../../provision/index.js";
import { planSuites } from "../../runner/matrix.js";
import { placeholdersFor } from "../../runner/privacy.js";
import { chooseIsolation } from "../../runner/run.js";
import { describeRun } from "../../runner/run-record.js";
import type { Stage } from "../plugin/check.js";
import type { Omission } from "./plan.js";
import type { Rounds, Task } from "./rounds.js";
import type { Reductions } from "./together.js";

type Run = RecordOf<"run">;

/** A suite of the joined ledger. */
export interface Declared extends Task {
  row: Run["suites"][number]["row"];
  /** The name of its plugin. */
  subject?: string;
}

export interface NotRun extends Omission {
  suite: string;
  host: string;
}

export interface Findings {
  declared: Declared[];
  notRun: NotRun[];
  reductions: Reductions;
  shard?: string;
  setup?: Run["setup"];
  /** The values and the texts of files that the user's set-up gives its plugins. */
  supplied: unknown[];
}

/** Joins the rounds into the one ledger that the user gets, in `ledgers/` of `cwd`. */
export async function recordAll(
  findings: Findings,
  rounds: Rounds,
  stage: Stage,
  { cwd, lock, scratch }: { cwd: string; lock: Lock; scratch: string },
) {
  const { root, secrets = [], progress } = stage.run;

  const { declared } = findings;
  const config = parseConfig({
    suites: Object.fromEntries(declared.map(({ name, suite }) => [name, suite])),
    knownFailures: stage.knownFailures,
  });
  const request = { ...stage.run, cwd, config, selection: { shard: findings.shard } };
  const run = await describeRun(
    request,
    planSuites(root, config, {}, []),
    chooseIsolation(progress, true),
    lock.digest,
  );
  const byName = new Map(declared.map((suite) => [suite.name, suite]));
  const folder = createRunFolder(join(cwd, "ledgers"));
  const writer = new LedgerWriter(folder, {
    placeholders: placeholdersFor(scratch, root, cwd),
    secrets: [...secretsInEnvironment(), ...secrets],
    supplied: findings.setup && findings.supplied,
  });
  const suites = run.suites.map((suite) => ({ ...suite, row: byName.get(suite.name)?.row }));
  writer.append({ ...run, suites, startedAt: rounds.startedAt, setup: findings.setup });
  for (const each of findings.notRun)
    for (const draft of recordsOf(each, stage.suite.files, byName.get(each.suite)?.subject)) writer.append(draft);
  copyPieces(writer, rounds.pieces, (result) => {
    const { subjects, tried = [] } = findings.reductions.get(result.id) ?? {};
    const event = { kind: "action", title: "try smaller sets", detail: tried.join("\n") } as const;
    const steps: Draft[] =
      tried.length > 0 ? [{ type: "event", id: result.id, attempt: 1, ms: result.durationMs, event }] : [];
    return [...steps, { ...result, subject: byName.get(result.suite)?.subject, subjects }];
  });
  if (rounds.pieces.every(({ reused }) => reused))
    writer.append({ type: "cleanup", hostsStarted: 0, stragglers: [], survivors: [] });
  return { folder, head: writer.seal() };
}

function recordsOf({ suite, host, outcome, reason, isSilent }: NotRun, file: string, subject?: string): Draft[] {
  const cell = { host, bd: null, dialect: "chat" } as const;
  const id = caseId(suite, cell, file, "loads");
  const skipped: Draft = {
    type: "event",
    id,
    attempt: 1,
    ms: 0,
    event: { kind: "figure", name: "load", value: "skipped" },
  };
  const failure = outcome === "failed" ? { message: reason } : undefined;
  return [
    { type: "plan", suite, file, ...cell, cases: [{ case: "loads", proves: [], needsHost: true }] },
    ...(isSilent ? [skipped] : []),
    {
      type: "result",
      id,
      suite,
      file,
      case: "loads",
      ...cell,
      subject,
      outcome,
      reason,
      failure,
      proves: [],
      durationMs: 0,
    },
  ];
}
