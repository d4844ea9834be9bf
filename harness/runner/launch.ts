import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packageRoot } from "../package.js";
import { layerForRun } from "../sandbox/isolation.js";
import { hasOuterLayer, type Isolation, type Mounts, NOBODY } from "../sandbox/namespaces.js";
import { endAll, findOwned, OWNER_VARIABLE } from "../sandbox/processes.js";
import type { Job, Report } from "./job.js";

export interface LaunchOptions {
  isolation: Isolation;
  env: NodeJS.ProcessEnv;
  /** Hides the rest of the machine from the cases themselves. */
  mounts?: Mounts;
  signal: AbortSignal;
  onReport(report: Report): void;
}

/** Runs a job to its end, or until `signal`. Gives the processes of the run that could not be ended. */
export async function launchJob(
  job: Job,
  { isolation, env, mounts, signal, onReport }: LaunchOptions,
): Promise<string[]> {
  if (job.cells.every(({ files }) => files.length === 0)) {
    onReport({ type: "done", stragglers: [], survivors: [] });
    return [];
  }
  const owner = basename(job.scratch);
  const file = join(job.scratch, "job.json");
  writeFileSync(file, JSON.stringify(job));
  const tmp = join(job.scratch, "tmp");
  mkdirSync(tmp);
  if (mounts && hasOuterLayer(isolation) && process.getuid?.() === 0) handToNobody(job);
  const watchdog = hasOuterLayer(isolation) ? undefined : startWatchdog(owner);
  const layer = layerForRun(isolation, mounts);
  const [command = "", ...args] = [...layer, process.execPath, join(packageRoot, "dist/harness/runner/child.js"), file];
  // Whatever a case prints goes to standard error, so that standard output stays the command's own.
  const child = spawn(command, args, {
    cwd: job.root,
    env: { ...env, TMPDIR: tmp, [OWNER_VARIABLE]: owner },
    stdio: ["ignore", 2, 2, "ipc"],
    detached: true,
  });
  try {
    await new Promise((resolve, reject) => {
      child.on("message", (report: Report) => {
        try {
          onReport(report);
        } catch (error) {
          reject(error);
        }
      });
      signal.addEventListener("abort", resolve);
      if (signal.aborted) resolve(undefined);
      once(child, "close").then(resolve, reject);
    });
  } finally {
    child.removeAllListeners("message");
    await endAll(() => findOwned(owner));
    watchdog?.();
  }
  return findOwned(owner).map(({ command }) => command);
}

function handToNobody({ root, scratch }: Job): void {
  for (const name of ["", ...readdirSync(scratch)]) chownSync(join(scratch, name), NOBODY, NOBODY);
  chmodSync(root, 0o755);
}

/** Without namespaces, nothing else would end the hosts of a harness that is killed. Returns its dismissal. */
function startWatchdog(owner: string): () => void {
  const program = join(packageRoot, "dist/harness/sandbox/watchdog.js");
  const watchdog = spawn(process.execPath, [program, owner], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  return () => watchdog.kill();
}
