import type { LiveConfig } from "../../config/schema.js";
import { keepSocket } from "../../driver/context.js";
import type { Isolation } from "../../sandbox/namespaces.js";
import type { Job } from "./job.js";
import { KeptSandbox } from "./keep.js";
import { launchJob, RunProcess } from "./launch.js";
import { openRelay } from "./live.js";
import { environmentFor, mountsFor } from "./privacy.js";
import type { Recorder } from "./recorder.js";
import type { RunRequest } from "./request.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface Cause {
  cause: "interrupted" | "error";
  message: string;
}

interface Setting {
  isolation: Isolation;
  endpoint?: LiveConfig;
  request: RunRequest;
  vitest?: RunProcess;
}

const isConfined = ({ isolation, request }: Setting): boolean =>
  request.confine === true || isolation === "outer-layer";

/** Lets vitest load while binaries are verified and subjects are built. A confined run has to know those first. */
export function startVitest(place: Pick<Job, "root" | "scratch">, setting: Setting): RunProcess | undefined {
  const { isolation, endpoint, request } = setting;
  if (request.watch || isConfined(setting)) return undefined;
  return new RunProcess(place, { isolation, env: environmentFor(place.scratch, endpoint?.keyVariable, false) });
}

/** Runs a job. Ctrl-C or the relay can end it early: every host then ends too, and the ledger says why. */
export async function execute(
  job: Job,
  recorder: Recorder,
  { isolation, endpoint, request, vitest }: Setting,
): Promise<void> {
  const { progress } = request;
  const confine = isConfined({ isolation, request });
  const ending = new AbortController();
  const end = (cause: Cause): void => ending.abort(cause);
  const kept = request.keep ? new KeptSandbox(keepSocket(job.scratch)) : undefined;
  const onSignal = (signal: NodeJS.Signals): void => {
    if (!kept?.release()) end({ cause: "interrupted", message: `assay was stopped by ${signal}.` });
  };
  const isLive = endpoint && job.cells.some(({ context }) => context.live?.socket);
  const closeRelay = isLive
    ? await openRelay(endpoint, job.scratch, progress, ({ message, remedy }) =>
        end({ cause: "error", message: `${message} ${remedy}` }),
      )
    : undefined;
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const { signal } = ending;
    const survivors = await (request.watch?.launch ?? launchJob)(
      job,
      {
        isolation,
        env: environmentFor(job.scratch, endpoint?.keyVariable, confine),
        mounts: confine ? mountsFor(job) : undefined,
        signal,
        // What a case makes of the ending is not its subject's doing.
        onReport: (report) => signal.aborted || recorder.take(report),
      },
      vitest,
    );
    const cause: Cause | undefined = signal.reason;
    if (cause) recorder.problem(cause.cause, cause.message);
    recorder.close(survivors, cause?.message);
  } finally {
    kept?.close();
    await closeRelay?.();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
