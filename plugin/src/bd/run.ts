import { type ChildProcess, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { clip } from "../values.js";

export interface Run {
  /** `exit` is a process that ended by itself, and `signal` one that something other than the plugin killed. */
  end: "exit" | "signal" | "timeout" | "overflow" | "cancelled";
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd: string;
  timeout: number;
  signal: AbortSignal;
}

export const timeouts = { probe: 10_000, operation: 10_000, prime: 15_000, sync: 120_000 };

const outputLimit = 16 * 1024 * 1024;
const pipeGrace = 1000;

/** Rejects only if no process started. Once one has, its effect is unknown, and every ending is a `Run`. */
export async function runBd(executable: string, argv: string[], options: RunOptions): Promise<Run> {
  options.signal.throwIfAborted();
  const child = spawn(executable, argv, {
    cwd: options.cwd,
    env: { ...process.env, BD_JSON_ENVELOPE: "0" },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  return supervise(child, options);
}

export function succeeded(run: Run): boolean {
  return run.end === "exit" && run.code === 0;
}

/** How the process ended, in the plugin's words alone. */
export function describeEnd(run: Run): string {
  return {
    exit: `exited with code ${run.code}`,
    signal: "was killed",
    timeout: "timed out",
    overflow: "printed more than 16 MiB",
    cancelled: "was cancelled",
  }[run.end];
}

/** bd's own diagnostic from both streams, behind an optional remark. */
export function diagnosticOf(run: Run, remark = ""): string {
  const output = [run.stderr.trim(), run.stdout.trim()].filter(Boolean);
  const ending = run.end === "exit" && output.length > 0 ? "" : `bd ${describeEnd(run)}.`;
  return clip([ending, remark, ...output].filter(Boolean).join("\n"), 2000);
}

function supervise(child: ChildProcess, { timeout, signal }: RunOptions): Promise<Run> {
  return new Promise((resolve, reject) => {
    let stopped: Run["end"] | undefined;
    let exited = false;
    let timer = setTimeout(() => stop("timeout"), timeout);
    const cancel = () => stop("cancelled");
    const stdout = collect(child.stdout, () => stop("overflow"));
    const stderr = collect(child.stderr, () => stop("overflow"));

    function stop(reason: Run["end"]): void {
      // A server that bd left behind may hold the pipes, and is not the plugin's to kill.
      if (stopped || (exited && reason !== "overflow")) return;
      stopped = reason;
      if (exited) return;
      killGroup(child);
      finishWithin(pipeGrace);
    }

    function finishWithin(delay: number): void {
      clearTimeout(timer);
      timer = setTimeout(finish, delay);
    }

    function release(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
      child.stdout?.destroy();
      child.stderr?.destroy();
    }

    function finish(): void {
      release();
      const end = stopped ?? (child.exitCode === null ? "signal" : "exit");
      resolve({ end, code: child.exitCode, stdout: stdout(), stderr: stderr() });
    }

    signal.addEventListener("abort", cancel);
    child.on("close", finish);
    child.on("exit", () => {
      exited = true;
      if (stopped === "cancelled") finish();
      else if (!stopped) finishWithin(pipeGrace);
    });
    child.on("error", (cause) => {
      release();
      reject(new Error(`bd could not be started: ${cause.message}`, { cause }));
    });
  });
}

function collect(stream: Readable | null, onOverflow: () => void): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > outputLimit) onOverflow();
    else chunks.push(chunk);
  });
  return () => Buffer.concat(chunks).toString("utf8");
}

function killGroup(child: ChildProcess): void {
  if (child.pid === undefined) return;
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is gone already, or the platform has none.
    child.kill("SIGKILL");
  }
}
