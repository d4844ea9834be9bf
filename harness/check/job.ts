// Has a recording made by a process of its own, inside a namespace of its own.
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { RunProcess } from "../cases/runner/launch.js";
import { environmentFor, mountsFor } from "../cases/runner/privacy.js";
import type { RunRequest } from "../cases/runner/request.js";
import type { CellContext } from "../driver/context.js";
import type { Settings } from "../hosts/setup/plugin-settings.js";
import type { Recording } from "../record/recording.js";
import { findOwned } from "../sandbox/processes.js";
import { createRoot } from "../sandbox/root.js";
import type { Params } from "./params.js";

/** What is played for one plugin, or for none, on one host. */
export interface Job {
  context: CellContext;
  params: Params;
  /** The files and variables of a set-up's plugins. */
  own?: Settings;
  hasPlugin: boolean;
  /** Plays nothing but the first conversation. */
  isBrief?: boolean;
  /** Plays only these scenarios of the main host, once. */
  only?: string[];
}

export type PlayerReport =
  | { type: "needs-baseline" }
  | { type: "explored"; histories: number }
  | { type: "recorded"; recordings: Recording[] }
  | { type: "problem"; message: string }
  | { type: "done"; stragglers: string[]; survivors: string[] };

export interface JobResult {
  recordings: Recording[];
  /** Why there are none. */
  problem?: string;
  stragglers: string[];
  survivors: string[];
}

export interface JobOptions extends Pick<RunRequest, "progress" | "coverage" | "confine"> {
  signal: AbortSignal;
  baseline(): Promise<Recording>;
}

export async function runJob(job: Job, { progress, coverage, signal, ...options }: JobOptions): Promise<JobResult> {
  const scratch = createRoot();
  const { root, subject, plugins = [], sandboxing, cell } = job.context;
  const { isolation } = sandboxing;
  const subjects = [subject ?? [], plugins.map(({ installed }) => installed)].flat();
  const instrumented = job.hasPlugin ? coverage?.instrument(subjects, scratch, progress) : undefined;
  const context = { ...job.context, instrumented, sandboxing: { ...sandboxing, root: scratch } };
  const confine = options.confine === true || isolation === "outer-layer";
  const mounts = confine ? mountsFor({ root, scratch, cells: [{ files: [], context }] }) : undefined;
  const env = environmentFor(scratch, undefined, confine);
  const player = new RunProcess({ root, scratch }, { isolation, env, mounts }, "dist/harness/check/player.js");
  const result: JobResult = { recordings: [], stragglers: [], survivors: [] };
  const givenUp = new AbortController();
  const onReport = (report: PlayerReport): void => {
    if (report.type === "needs-baseline") {
      options.baseline().then(
        (baseline) => player.send(baseline),
        (error: Error) => {
          result.problem = error.message;
          givenUp.abort();
        },
      );
    }
    if (report.type === "explored") progress.note(`Explored ${report.histories} histories on opencode ${cell.host}`);
    if (report.type === "recorded") result.recordings = report.recordings;
    if (report.type === "problem") result.problem = report.message.replaceAll(scratch, "<run>");
    if (report.type === "done") Object.assign(result, report);
  };
  try {
    await player.run({ ...job, context }, { signal: AbortSignal.any([signal, givenUp.signal]), onReport });
    if (instrumented) await coverage?.collect(scratch);
  } finally {
    await player.end();
    result.survivors.push(...findOwned(basename(scratch)).map(({ command }) => command));
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
  if (result.recordings.length === 0)
    result.problem ??= "The process that played the scenarios ended before its work did.";
  return result;
}
