import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { packageRoot } from "../../package.js";
import { layerForRun } from "../../sandbox/isolation.js";
import { hasOuterLayer, type Isolation, type Mounts, NOBODY } from "../../sandbox/namespaces.js";
import { endAll, findOwned, OWNER_VARIABLE } from "../../sandbox/processes.js";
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
export async function launchJob(job: Job, options: LaunchOptions, started?: RunProcess): Promise<string[]> {
  if (job.cells.every(({ files }) => files.length === 0)) {
    options.onReport({ type: "done", stragglers: [], survivors: [] });
    return [];
  }
  const vitest = started ?? new RunProcess(job, options);
  await vitest.run(job, options).finally(() => vitest.end());
  return findOwned(basename(job.scratch)).map(({ command }) => command);
}

/** The process that runs vitest, or plays a check, inside the run's namespace. In watch mode it takes one job after another. */
export class RunProcess {
  hasEnded = false;
  readonly #owner: string;
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  readonly #dismissWatchdog?: () => void;

  constructor(
    job: Pick<Job, "root" | "scratch">,
    { isolation, env, mounts }: Omit<LaunchOptions, "signal" | "onReport">,
    program = "dist/harness/cases/runner/child.js",
  ) {
    this.#owner = basename(job.scratch);
    const tmp = join(job.scratch, "tmp");
    mkdirSync(tmp, { recursive: true });
    if (mounts && hasOuterLayer(isolation) && process.getuid?.() === 0) handToNobody(job);
    this.#dismissWatchdog = hasOuterLayer(isolation) ? undefined : startWatchdog(this.#owner);
    const layer = layerForRun(isolation, mounts);
    const [command = "", ...args] = [...layer, process.execPath, join(packageRoot, program)];
    // Whatever a case prints goes to standard error, so that standard output stays the command's own.
    this.#child = spawn(command, args, {
      cwd: job.root,
      env: { ...env, TMPDIR: tmp, [OWNER_VARIABLE]: this.#owner },
      stdio: ["ignore", 2, 2, "ipc"],
      serialization: "advanced",
      detached: true,
    });
    this.#closed = once(this.#child, "close").finally(() => {
      this.hasEnded = true;
    });
    // `run` reports a failed start.
    this.#closed.catch(() => {});
  }

  /** Returns when the job is done, the process has ended or `signal` aborts. */
  run<Message extends { type: string }>(
    job: object,
    { signal, onReport }: { signal: AbortSignal; onReport(report: Message): void },
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#child.on("message", (report: Message) => {
        try {
          onReport(report);
          if (report.type === "done") resolve(undefined);
        } catch (error) {
          reject(error);
        }
      });
      signal.addEventListener("abort", resolve, { once: true });
      if (signal.aborted) resolve(undefined);
      this.#closed.then(resolve, reject);
      this.send(job);
    }).finally(() => this.#child.removeAllListeners("message"));
  }

  // If the process is gone, its end says more than a failed send.
  send(message: object): void {
    this.#child.send(message, () => {});
  }

  async end(): Promise<void> {
    await endAll(() => findOwned(this.#owner));
    this.#dismissWatchdog?.();
  }
}

function handToNobody({ root, scratch }: Pick<Job, "root" | "scratch">): void {
  for (const name of ["", ...readdirSync(scratch)]) chownSync(join(scratch, name), NOBODY, NOBODY);
  chmodSync(root, 0o755);
}

/** Without namespaces, nothing else would end the hosts of a harness that is killed. Returns its dismissal. */
function startWatchdog(owner: string): () => void {
  const program = join(packageRoot, "dist/harness/sandbox/watchdog.js");
  const watchdog = spawn(process.execPath, [program, owner], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  return () => watchdog.kill();
}
