// A program: runs jobs with vitest, inside the run's namespace. They come, and its reports go, over its IPC channel.
import { on } from "node:events";
import type { Vitest } from "vitest/node";
import { messageOf } from "../../errors.js";
import type { Job, Report } from "./job.js";
import { CaseReporter } from "./reporter.js";
import { sweep } from "./sweep.js";
import { createVitestFor, runAgain } from "./vitest.js";

const send = (report: Report): Promise<unknown> => new Promise((resolve) => process.send?.(report, resolve));
const reporter = new CaseReporter((report) => void send(report));
let vitest: Vitest | undefined;

for await (const [job] of on(process, "message") as AsyncIterable<[Job]>) {
  try {
    reporter.begin(job);
    await (job.watch ? runRound(job) : runOnce(job));
  } catch (error) {
    await send({ type: "problem", message: `The cases could not be run: ${messageOf(error)}` });
  }
  await send({ type: "done", ...(job.watch ? { stragglers: [], survivors: [] } : await sweep(job.scratch)) });
}

async function runOnce(job: Job): Promise<void> {
  vitest = await createVitestFor(job, reporter, send);
  await vitest.start();
  await vitest.close();
}

async function runRound(job: Job): Promise<void> {
  if (!vitest) {
    vitest = await createVitestFor(job, reporter, send);
    await vitest.standalone();
  }
  await runAgain(vitest, job);
}
