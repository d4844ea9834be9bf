import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CHECKS_FILE, runChecks, SET_FILE } from "../../check/run.js";
import { usageError } from "../../errors.js";
import type { Evidence } from "../../gate/evidence.js";
import { SECRET } from "../../ledger/scrub.js";
import type { Summary } from "../../ledger/summary.js";
import { packageVersion } from "../../package.js";
import { loadLock, type Progress, prepareSubject, type Subject } from "../../provision/index.js";
import { oneLine } from "../../report/text.js";
import { probeIsolation } from "../../sandbox/isolation.js";
import { hasOuterLayer } from "../../sandbox/namespaces.js";
import { withScratchFolder } from "../../scratch.js";
import type { RunRequest } from "../runner/request.js";
import { runCases } from "../runner/run.js";
import { checkBinaries, withRecordedPins } from "./binaries.js";
import { configFor, selectionFor } from "./config.js";
import { restorePackages } from "./packages.js";
import { isLive, recordingsFor } from "./recordings.js";
import { findBuiltIn, restoreSources } from "./sources.js";
import { restoreSubject } from "./subjects.js";
import type { Target } from "./targets.js";

export interface RestoreOptions {
  /** A plugin in place of the recorded one. */
  subject?: string;
  /** Its notes say where the inputs are not the recorded ones. */
  progress: Progress;
}

/** Rebuilds from a ledger what a case needs, and gives `use` the request that runs it on these cells. */
export async function withRestored<Value>(
  evidence: Evidence,
  targets: Target[],
  options: RestoreOptions,
  use: (request: RunRequest) => Promise<Value>,
): Promise<Value> {
  return withScratchFolder("replay", async (scratch) => use(await restore(evidence, targets, options, scratch)));
}

const isPluginCheck = ({ run, subjects }: Summary): boolean =>
  run.command !== "run" &&
  subjects.length > 0 &&
  run.suites.every(({ files }) => [CHECKS_FILE, SET_FILE].includes(files[0] ?? ""));

/** What runs the cases of this ledger: the built-in checks of a plugin have no case file. */
export const runnerFor = (summary: Summary): typeof runCases => (isPluginCheck(summary) ? runChecks : runCases);

async function restore(evidence: Evidence, targets: Target[], options: RestoreOptions, scratch: string) {
  const { summary } = evidence;
  const { progress } = options;
  if (summary.run.private) {
    throw usageError(
      "The ledger of a set-up cannot be replayed: it holds none of your options or files.",
      "Run `assay check --setup` again.",
    );
  }
  const { version } = summary.run.harness;
  if (version !== packageVersion)
    progress.note(`assay ${oneLine(version)} wrote the ledger. This is ${packageVersion}.`);
  const root = await restoreRoot(evidence, targets, scratch, progress);
  const lock = withRecordedPins(await loadLock(process.cwd()), summary);
  await checkBinaries(summary, targets, lock, progress);
  const subjects = await restoreSubjects(evidence, targets, options, scratch);
  if (!hasOuterLayer((await probeIsolation({ canConfine: true })).isolation))
    progress.note("The ledger's cases run outside any sandbox, with your files and network.");
  const config = configFor(summary, targets, root, new Set(subjects.keys()));
  if (JSON.stringify(config.suites).includes(SECRET)) {
    progress.note("The case was given a secret, which no ledger holds. It now gets the text <secret> in its place.");
  }
  const retried = targets.filter(({ recorded }) => !isLive(summary, recorded.suite));
  return {
    command: "replay",
    root,
    config,
    selection: selectionFor(targets),
    retries: Math.max(0, ...retried.map(({ recorded }) => (recorded.attempts?.length ?? 1) - 1)),
    recordings: recordingsFor(evidence, targets),
    confine: true,
    replayOf: summary.head,
    ...{ lock, subjects, progress },
  } satisfies RunRequest;
}

async function restoreRoot(evidence: Evidence, targets: Target[], scratch: string, progress: Progress) {
  const files = [...new Set(targets.map(({ recorded }) => recorded.file))];
  if (evidence.summary.run.builtIn !== undefined) return findBuiltIn(evidence, files, progress.note);
  const [root, staging] = [join(scratch, "project"), join(scratch, "packages")];
  for (const folder of [root, staging]) mkdirSync(folder);
  restoreSources(evidence, files, root, progress.note, !isPluginCheck(evidence.summary));
  const packages = evidence.summary.packages.filter(({ usedBy }) => usedBy.some((file) => files.includes(file)));
  await restorePackages(packages, root, staging, progress);
  return root;
}

/** By the name of the suite. */
async function restoreSubjects(evidence: Evidence, targets: Target[], options: RestoreOptions, scratch: string) {
  const { subject, progress } = options;
  const given = subject && (await prepareSubject(subject, { cwd: process.cwd(), progress }));
  const subjects = new Map<string, Subject>();
  const own = targets.map(({ recorded }) => recorded.suite);
  // A set names each of its plugins by the suite that checked it alone.
  const members = evidence.summary.run.suites.flatMap(({ name, plugins = [] }) => (own.includes(name) ? plugins : []));
  for (const suite of new Set([...own, ...members.map((member) => member.subject)])) {
    const recorded = evidence.summary.subjects.find(({ suites }) => suites.includes(suite));
    if (given && own.includes(suite)) subjects.set(suite, given);
    else if (recorded) subjects.set(suite, await restoreSubject(evidence.ledger, recorded, scratch, progress));
  }
  return subjects;
}
