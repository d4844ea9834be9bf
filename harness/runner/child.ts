// A program: runs jobs with vitest, inside the run's namespace. They come, and its reports go, over its IPC channel.
import { on } from "node:events";
import { basename } from "node:path";
import type { Vitest } from "vitest/node";
import { messageOf } from "../errors.js";
import { awaitGone, endAll, findOwned, type Process } from "../sandbox/processes.js";
import type { Job, Report } from "./job.js";
import { CaseReporter } from "./reporter.js";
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
  await send({ type: "done", ...(job.watch ? { stragglers: [], survivors: [] } : await sweep(job)) });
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

/** Warm hosts are ended here. Anything else that is still running was started by a case, outside any sandbox. */
async function sweep(job: Job): Promise<{ stragglers: string[]; survivors: string[] }> {
  const owner = basename(job.scratch);
  const ancestors = new Set([1, process.ppid]);
  const all = (): Process[] => findOwned(owner).filter(({ pid }) => !ancestors.has(pid));
  // Before Vite 8, which a project's own vitest 3 can bring in, this process keeps an esbuild service running.
  const isEsbuild = ({ parent, command }: Process) => parent === process.pid && /esbuild\S* --service=/.test(command);
  await endAll(() => [...findOwned(`${owner}/hosts`), ...all().filter(isEsbuild)]);
  const stragglers = await awaitGone(all, 2000);
  const commands = (found: Process[]): string[] => found.map(({ command }) => command);
  return { stragglers: commands(stragglers), survivors: commands(await endAll(all)) };
}
