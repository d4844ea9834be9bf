import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { usageError } from "../../errors.js";
import { chooseIsolation } from "../../hosts/isolation.js";
import { secretsInEnvironment } from "../../ledger/secrets.js";
import { createRunFolder, LedgerWriter } from "../../ledger/writer.js";
import { loadLock, newestOfEachLine } from "../../provision/index.js";
import { createRoot } from "../../sandbox/root.js";
import type { Sandboxing } from "../../sandbox/sandbox.js";
import { escapeRegExp } from "../../text.js";
import { Reuse } from "../reuse/reuse.js";
import { isCacheWritable } from "../reuse/store.js";
import { createCells } from "./contexts.js";
import { execute, startVitest } from "./execute.js";
import type { Job } from "./job.js";
import { endpointOf, whyNotLive, withLiveDialect } from "./live.js";
import { planSuites, type Selection } from "./matrix.js";
import { placeholdersFor } from "./privacy.js";
import { Recorder } from "./recorder.js";
import type { RunRequest } from "./request.js";
import { gatherResources } from "./resources.js";
import { describeRun, recordResources } from "./run-record.js";
import { pathForVite } from "./vite-path.js";

export type { RunRequest };

/** Provisions, runs the selected cases and seals their ledger. Gives the run's folder, whatever the verdict. */
export async function runCases(request: RunRequest): Promise<string> {
  const { root, progress, selection = {}, cwd = process.cwd(), watch, coverage } = request;
  const endpoint = endpointOf(request.config);
  const notLive = whyNotLive(request.live ?? false, endpoint);
  const config = request.recordings ? request.config : withLiveDialect(request.config, endpoint);
  const lock = request.lock ?? (await loadLock(request.command === "run" ? root : cwd));
  const plans = planSuites(root, config, selection, newestOfEachLine(lock));
  const hosts = new Set(plans.flatMap(({ selected }) => selected.cells.flatMap(({ host }) => host ?? [])));
  const sandboxing: Sandboxing = watch?.sandboxing ?? {
    isolation: await chooseIsolation(progress, request.confine || request.command === "check", [...hosts]),
    root: createRoot(),
  };
  const setting = { isolation: sandboxing.isolation, endpoint, request };
  const vitest = startVitest({ root: pathForVite(root), scratch: sandboxing.root }, setting);
  try {
    const [resources, runRecord] = await Promise.all([
      gatherResources(plans, {
        root,
        lock,
        progress,
        subjects: request.subjects,
        verified: watch?.resources,
        rememberDigest: watch && !request.fresh,
      }),
      describeRun(request, plans, sandboxing.isolation, lock.digest),
    ]);
    const instrumented = coverage?.instrument([...resources.subjects.values()], sandboxing.root, progress);
    const linked = { ...request, root: pathForVite(root) };
    const cells = createCells(plans, resources, { request: linked, sandboxing, notLive, instrumented });
    const job = jobOf(linked, sandboxing, cells);
    if (watch) watch.resources = resources;
    watch?.narrow(job);
    const folder = createRunFolder(watch?.ledgers ?? join(cwd, "ledgers"));
    const secrets = [...secretsInEnvironment([endpoint?.keyVariable]), ...(request.secrets ?? [])];
    const ledger = new LedgerWriter(folder, {
      placeholders: placeholdersFor(sandboxing.root, root, cwd),
      secrets,
      withheldFiles: request.withheldFiles,
    });
    ledger.append(runRecord);
    recordResources(ledger, plans, resources);
    const reuse =
      request.command === "run" && !runRecord.modes && isCacheWritable()
        ? new Reuse(job, runRecord, { folder, cwd, fresh: request.fresh })
        : undefined;
    const recorder = new Recorder(ledger, job, reuse, request.onResult);
    if (reuse && !request.fresh && !request.freshHosts) for (const report of await reuse.apply()) recorder.take(report);
    await execute(job, recorder, { ...setting, vitest });
    const head = ledger.seal();
    await coverage?.collect(sandboxing.root);
    if (recorder.problems === 0) reuse?.savePasses(head);
    if (recorder.results + recorder.problems === 0 && selection.name !== undefined && !selection.shard) {
      rmSync(folder, { recursive: true });
      throw usageError(
        `No case matches "${selection.name}".`,
        "-t takes a part of a case's title, or a regular expression.",
      );
    }
    return folder;
  } finally {
    await vitest?.end();
    if (!watch) rmSync(sandboxing.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

function jobOf(request: RunRequest, sandboxing: Sandboxing, cells: Job["cells"]): Job {
  const { root, selection = {}, keep = false, retries = 0, shuffle, update = false } = request;
  // Two cells would write one file of snapshots at the same time.
  const workers = keep || update ? 1 : (request.workers ?? Math.min(availableParallelism(), 8));
  const namePattern = patternOf(selection);
  return {
    root,
    scratch: sandboxing.root,
    cells,
    namePattern,
    shard: selection.shard,
    retries,
    workers,
    shuffle,
    bail: keep,
    update,
    watch: request.watch !== undefined,
  };
}

// A pasted title matches itself, even where it is no regular expression or means something else as one.
function patternOf({ name, exact }: Selection): string | undefined {
  if (name === undefined) return undefined;
  const literal = escapeRegExp(name).replaceAll(" > ", " (?:> )?");
  if (exact) return `^${literal}$`;
  try {
    return new RegExp(`${literal}|${name}`).source;
  } catch {
    return literal;
  }
}
