import { rmSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join } from "node:path";
import { keepSocket } from "../cases/context.js";
import { usageError } from "../errors.js";
import { STAGING_MARK } from "../hosts/staging.js";
import type { Placeholder } from "../ledger/scrub.js";
import { createRunFolder, LedgerWriter } from "../ledger/writer.js";
import { packageRoot } from "../package.js";
import { cacheFolder, loadLock, newestOfEachLine } from "../provision/index.js";
import { probeIsolation } from "../sandbox/namespaces.js";
import { createRoot } from "../sandbox/root.js";
import type { Site } from "../sandbox/sandbox.js";
import { createCells } from "./contexts.js";
import type { Job } from "./job.js";
import { Keeper } from "./keeper.js";
import { launchJob } from "./launch.js";
import { planSuites, type Selection } from "./matrix.js";
import { describeRun, recordSupplies } from "./opening.js";
import { Recorder } from "./recorder.js";
import type { RunRequest } from "./request.js";
import { gatherSupplies } from "./supplies.js";

export type { RunRequest };

let saidNoNamespaces = false;

/** Provisions, runs the selected cases and seals their ledger. Gives the run's folder, whatever the verdict. */
export async function runCases(request: RunRequest): Promise<string> {
  const { root, config, progress, selection = {}, cwd = process.cwd() } = request;
  const lock = request.lock ?? (await loadLock(request.command === "run" ? root : cwd));
  const plans = planSuites(root, config, selection, newestOfEachLine(lock));
  const { isolation, why } = probeIsolation();
  if (why && !saidNoNamespaces) {
    progress.note(`No namespaces (${why}). Hosts run as plain processes, which can reach your files and network.`);
    saidNoNamespaces = true;
  }
  const site: Site = { root: createRoot(), isolation };
  try {
    const [supplies, opening] = await Promise.all([
      gatherSupplies(plans, { root, lock, progress, subjects: request.subjects }),
      describeRun(request, plans, isolation, lock.digest),
    ]);
    const { keep = false, verbose = false, freshHosts = false } = request;
    const job = jobOf(request, site, createCells(plans, config, supplies, { root, site, keep, verbose, freshHosts }));
    const folder = createRunFolder(join(cwd, "ledgers"));
    const ledger = new LedgerWriter(folder, { placeholders: placeholdersFor(site, root, cwd) });
    ledger.append(opening);
    recordSupplies(ledger, plans, supplies);
    const recorder = new Recorder(ledger, job, request.onResult ?? (() => {}));
    await execute(job, site, recorder);
    ledger.seal();
    if (recorder.results + recorder.problems === 0 && selection.name !== undefined && !selection.shard) {
      rmSync(folder, { recursive: true });
      throw usageError(
        `No case matches "${selection.name}".`,
        "-t takes a part of a case's title, or a regular expression.",
      );
    }
    return folder;
  } finally {
    rmSync(site.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

function jobOf(request: RunRequest, site: Site, cells: Job["cells"]): Job {
  const { root, selection = {}, keep = false, retries = 0, shuffle } = request;
  const workers = keep ? 1 : (request.workers ?? Math.min(availableParallelism(), 8));
  const namePattern = patternOf(selection);
  return {
    root,
    scratch: site.root,
    cells,
    namePattern,
    shard: selection.shard,
    retries,
    workers,
    shuffle,
    bail: keep,
  };
}

/** Ctrl-C ends every host, and the ledger says that the run was interrupted. */
async function execute(job: Job, { isolation }: Site, recorder: Recorder): Promise<void> {
  const keeper = job.bail ? new Keeper(keepSocket(job.scratch)) : undefined;
  const interruption = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => void (keeper?.release() || interruption.abort(signal));
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, onSignal);
  try {
    const { signal } = interruption;
    const survivors = await launchJob(job, {
      isolation,
      env: process.env,
      signal,
      onReport: (report) => recorder.take(report),
    });
    if (signal.aborted) recorder.problem("interrupted", `The run was interrupted by ${signal.reason}.`);
    recorder.close(survivors, signal.aborted);
  } finally {
    keeper?.close();
    for (const signal of signals) process.off(signal, onSignal);
  }
}

// A pasted title matches itself, even where it is no regular expression or means something else as one.
function patternOf({ name, exact }: Selection): string | undefined {
  if (name === undefined) return undefined;
  const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" > ", " (?:> )?");
  if (exact) return `^${literal}$`;
  try {
    return new RegExp(`${literal}|${name}`).source;
  } catch {
    return literal;
  }
}

function placeholdersFor(site: Site, root: string, cwd: string): Placeholder[] {
  const paths = {
    [homedir()]: "<home>",
    [cacheFolder()]: "<cache>",
    [packageRoot]: "<assay>",
    [cwd]: "<root>",
    [root]: "<root>",
    [site.root]: "<run>",
  };
  return [
    ...Object.entries(paths)
      .filter(([path]) => path.length > 1)
      .sort(([one], [other]) => other.length - one.length),
    [STAGING_MARK, ""],
    [/(?<=127\.0\.0\.1:)\d+(\/[0-9a-f]{16}(?=\/v1))?/g, "<port>"],
  ];
}
