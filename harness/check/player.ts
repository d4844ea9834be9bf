// A program: records one plugin, or none, on one host, inside the run's namespace. It talks over its IPC channel.

import { once } from "node:events";
import pMap from "p-map";
import { sweep } from "../cases/runner/sweep.js";
import { HarnessError } from "../hosts/errors.js";
import type { Sides } from "../record/check.js";
import { deedsOf } from "../record/crashes.js";
import { isLoaded, type Recording } from "../record/recording.js";
import { repeatSuspects } from "./explore/repeat.js";
import { playSession } from "./explore/session.js";
import type { Job, PlayerReport } from "./job.js";
import { judge, needsBaseline, restsOnTime, type Verdict } from "./judge.js";
import { CHECKS } from "./registry.js";
import { playScenarios, type Stage } from "./stage.js";
import { isFailure, suspectsIn } from "./suspects.js";

const KEY_NAME = /(KEY|TOKEN)$/;

const send = (report: PlayerReport): Promise<unknown> => new Promise((resolve) => process.send?.(report, resolve));

const [job] = (await once(process, "message")) as [Job];
let baseline: Promise<Recording> | undefined;
const stage: Stage = {
  ...job,
  madeUp: [],
  baseline() {
    if (!baseline) void send({ type: "needs-baseline" });
    baseline ??= once(process, "message").then(([recording]) => recording);
    return baseline;
  },
};

try {
  await send({ type: "recorded", recordings: await recordAll() });
} catch (error) {
  await send({
    type: "problem",
    message: error instanceof HarnessError ? error.message : String((error as Error).stack),
  });
}
await send({ type: "done", ...(await sweep(job.context.sandboxing.root)) });

async function recordAll(): Promise<Recording[]> {
  if (!job.hasPlugin || job.isBrief) return [await playScenarios(stage)];
  const record = job.only ? async (each: Stage) => [await playScenarios(each)] : recordTwiceIfSlow;
  const recordings = await record(stage);
  const calls = recordings.at(-1)?.main.trace.calls ?? [];
  const madeUp = [...new Set(calls.flatMap((call) => deedsOf(call, "unset")))].filter((name) => KEY_NAME.test(name));
  const woken = madeUp.length > 0 && isLoaded((recordings.at(-1) as Recording).main) ? { ...stage, madeUp } : undefined;
  if (woken) recordings.push(...(await record(woken)));
  if (job.only) return recordings;
  const awake = recordings.findLast(({ seen }) => "pairs of histories" in seen);
  const loaded = awake ?? recordings.findLast(({ main }) => isLoaded(main));
  if (loaded) await playSession({ ...stage, madeUp: loaded.madeUp }, loaded);
  if (awake && job.params.explore) {
    const { explore } = await import("./explore/explore.js");
    await explore({ ...stage, madeUp: awake.madeUp }, awake, (histories) => void send({ type: "explored", histories }));
  }
  return recordings;
}

async function recordTwiceIfSlow(stage: Stage): Promise<Recording[]> {
  const recordings = [await playScenarios(stage)];
  if (judge(await sidesOf(recordings)).some(restsOnTime)) recordings.push(await playScenarios(stage));
  const sides = await sidesOf(recordings);
  // A check that has failed for another cause needs no history to show it.
  const hasFailed = ({ findings }: Verdict) => findings.some((each) => isFailure(each) && !each.history);
  const failed = judge(sides)
    .filter(hasFailed)
    .map(({ check }) => check.name);
  const open = CHECKS.filter(({ name }) => !failed.includes(name));
  await pMap(open, (check) => repeatSuspects(stage, sides.plugin, check, suspectsIn(check, sides)), { concurrency: 2 });
  return recordings;
}

async function sidesOf(recordings: Recording[]): Promise<Sides> {
  const plugin = recordings.at(-1) as Recording;
  return { plugin, baseline: needsBaseline(plugin) ? await stage.baseline() : plugin };
}
