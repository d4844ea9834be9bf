// Gives the verdicts on one plugin on one host, from the cache of recordings or by playing.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../cases/reuse/inputs.js";
import type { RunRequest } from "../cases/runner/request.js";
import type { CellContext } from "../driver/context.js";
import { HarnessError } from "../hosts/errors.js";
import { lineOf } from "../hosts/features.js";
import type { Settings } from "../hosts/setup/plugin-settings.js";
import type { Profile, ReleaseChanges } from "../ledger/profile.js";
import { forgetRecording, keepRecording, pruneRecordings, readRecording, recordingKey } from "../record/cache.js";
import type { Recording } from "../record/recording.js";
import { type Job, runJob } from "./job.js";
import { judgeAll, needsBaseline, type Verdict } from "./judge.js";
import { excludingRange } from "./package.js";
import { paramsSchema } from "./params.js";
import { makeProfile } from "./profile/profile.js";
import { CHECKS } from "./registry.js";

/** The results for one suite on one host. */
export interface Checked {
  context: Pick<CellContext, "suite" | "cell" | "knownFailures">;
  verdicts: Verdict[];
  baseline?: Recording;
  profile?: Profile;
  release?: ReleaseChanges;
  /** Whether an earlier command played the baseline, and the ledger of one that played the plugin. */
  isBaselineReused?: boolean;
  reusedFrom?: string;
  /** Notes, beside the kept recordings, the ledger that has them. */
  keep?(head: string): void;
}

export interface CheckerOptions extends Pick<RunRequest, "progress" | "coverage" | "confine" | "fresh" | "secrets"> {
  signal: AbortSignal;
  own?: Settings;
  /** Whether the recordings of a plugin are kept and reused, as for a list. */
  reuses?: boolean;
}

export class Checker {
  readonly cleanup = { hostsStarted: 0, stragglers: [] as string[], survivors: [] as string[] };
  readonly #baselines = new Map<string, Promise<{ baseline: Recording; isReused: boolean }>>();

  readonly #outcomes = new Map<string, Verdict["outcome"]>();

  constructor(private readonly options: CheckerOptions) {
    pruneRecordings();
  }

  async check(context: CellContext): Promise<Checked> {
    const params = paramsSchema.parse(context.params);
    const unjudged = (outcome: Verdict["outcome"], reason: string): Checked => ({
      context,
      verdicts: CHECKS.map((check) => ({ check, outcome, reason, findings: [] })),
    });
    const range = params.hostsNamed
      ? undefined
      : excludingRange(context.subject?.manifest ?? {}, lineOf(context.cell.host ?? ""));
    const absent = params.bin.find(({ name }) => !statSync(join(context.root, "bin", name), { throwIfNoEntry: false }));
    if (context.hostBlocked) return unjudged("blocked", context.hostBlocked);
    if (range)
      return unjudged(
        "not-applicable",
        `The plugin's package.json declares OpenCode ${range} only. To port it, remove "engines.opencode".`,
      );
    if (absent)
      return unjudged(
        "blocked",
        `The program ${absent.name} (sha256 ${absent.sha256}) is too large for a ledger to hold.`,
      );
    try {
      const key =
        this.options.reuses && !context.plugins && this.#mayKeep(context) && !this.options.secrets?.length
          ? pluginKey(context)
          : undefined;
      const kept = key && !this.options.fresh ? readRecording(key) : undefined;
      const cached = kept?.head ? kept : undefined;
      const recordings = cached?.recordings ?? (await this.play(context));
      const [first] = recordings as [Recording];
      const { baseline, isReused } = recordings.some(needsBaseline)
        ? await this.baseline(context)
        : { baseline: first, isReused: false };
      const verdicts = judgeAll(recordings, baseline);
      for (const { check, outcome } of verdicts) this.#outcomes.set(outcomeKey(context, check.name), outcome);
      const profile = verdicts[0]?.outcome === "passed" ? makeProfile(recordings, baseline) : undefined;
      const checked = { context, verdicts, baseline, profile, isBaselineReused: isReused, reusedFrom: cached?.head };
      if (!key || cached) return checked;
      forgetRecording(key);
      return isSettled(recordings, verdicts) ? { ...checked, keep: keepRecording(key, recordings) } : checked;
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return unjudged("error", error.message);
    }
  }

  /** How a check ended for the same plugins, if this command has run it. */
  outcomeOf(context: CellContext, check: string): Verdict["outcome"] | undefined {
    return this.#outcomes.get(outcomeKey(context, check));
  }

  async play(context: CellContext, job: Partial<Job> = {}): Promise<Recording[]> {
    const { own, ...options } = this.options;
    const params = paramsSchema.parse(context.params);
    const baseline = async () => (await this.baseline(context)).baseline;
    const result = await runJob({ context, params, own, hasPlugin: true, ...job }, { ...options, baseline });
    for (const { hostsStarted } of result.recordings) this.cleanup.hostsStarted += hostsStarted;
    this.cleanup.stragglers.push(...result.stragglers);
    this.cleanup.survivors.push(...result.survivors);
    if (result.problem) throw new HarnessError(result.problem);
    return result.recordings;
  }

  /** It is the same for every plugin, and lasts for the day, because hosts put the date into the system text. */
  baseline(context: CellContext): Promise<{ baseline: Recording; isReused: boolean }> {
    const { host, sandboxing } = context;
    const key = recordingKey(["baseline", host?.sha256, sandboxing.isolation, new Date().toISOString().slice(0, 10)]);
    const provide = async () => {
      const mayKeep = this.#mayKeep(context);
      const [cached] = (mayKeep && !this.options.fresh && readRecording(key)?.recordings) || [];
      if (cached) return { baseline: cached, isReused: true };
      const bare = { ...context, subject: undefined, plugins: undefined, options: undefined };
      const [baseline] = (await this.play(bare, { hasPlugin: false })) as [Recording];
      requireSound(baseline);
      if (mayKeep) keepRecording(key, [baseline]);
      return { baseline, isReused: false };
    };
    if (!this.#baselines.has(key)) this.#baselines.set(key, provide());
    return this.#baselines.get(key) as ReturnType<typeof provide>;
  }

  // What the user supplies may be secret, and stays out of the cache.
  #mayKeep({ root, params }: CellContext): boolean {
    const { env, bin } = paramsSchema.parse(params);
    const own = Object.values(this.options.own ?? {}).flatMap(Object.keys);
    return own.length + bin.length + Object.keys(env).length === 0 && !existsSync(join(root, "project"));
  }
}

const outcomeKey = ({ cell, subject, plugins }: CellContext, check: string): string =>
  JSON.stringify([cell.host, check, plugins?.map(({ installed }) => installed.sha256) ?? [subject?.sha256]]);

function pluginKey({ host, node, sandboxing, subject, options, params }: CellContext): string {
  const dependencies = subject?.dependencies && digestOf(readFileSync(subject.dependencies));
  return recordingKey([
    host?.sha256,
    node,
    sandboxing.isolation,
    subject?.sha256,
    subject?.sourceFile,
    dependencies,
    options,
    params,
  ]);
}

/** A time-out, an error, or a check that was blocked by anything but a failure may go another way next time. */
export function isSettled(recordings: Recording[], verdicts: Verdict[]): boolean {
  const isRepeated = new Set(recordings.map(({ madeUp }) => madeUp.join())).size < recordings.length;
  const wasSlow = isRepeated || recordings.some(({ seen }) => (seen.offline?.outages.length ?? 0) > 1);
  return !wasSlow && verdicts.every(({ outcome, blockedBy }) => outcome !== "blocked" || blockedBy);
}

/** The baseline is the control of every check. Where it misbehaves, nothing can be said about the plugin. */
function requireSound({ main, scenarios, histories }: Recording): void {
  const { startError, plugins, ignoredConfig, loops, crash, endError } = main;
  const unloaded = plugins.find(({ status }) => status !== "active");
  const failed = [...Object.entries(scenarios).map(([name, each]) => ({ name, ...each })), ...histories].find(
    ({ failure }) => failure,
  );
  const problem = [
    startError?.message,
    unloaded && `the project's own plugin ${unloaded.name} did not load`,
    ignoredConfig.length > 0 && `the host ignored a part of its config: ${ignoredConfig.join("; ")}`,
    failed && `the scenario "${failed.name}" failed: ${failed.failure?.message}`,
    histories.length < 2 && "a plain turn failed",
    loops.length > 0 && "requests went on after a turn",
    crash ?? endError,
  ].find(Boolean);
  if (!problem) return;
  throw new HarnessError(`Even without the plugin, ${problem}. Look at what --project, --env and --bin supply.`);
}
