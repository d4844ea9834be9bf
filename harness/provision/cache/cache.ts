import { existsSync, rmSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import envPaths from "env-paths";
import { AssayError, ExitCode } from "../../errors.js";
import { hashText } from "../digest.js";
import type { Progress } from "../types.js";

const PREFIX = "assay-work-";
// A holder refreshes its lock every two seconds, so only a dead run's lock gets this old.
const lockOptions = { realpath: false, stale: 12_000, update: 2_000 };

export const cacheFolder = (): string => resolve(process.env.ASSAY_CACHE || envPaths("assay", { suffix: "" }).cache);

export const cachePath = (...parts: string[]): string => join(cacheFolder(), ...parts);

/**
 * Does the work named by `key` in a scratch folder, while no other run does the same work. The folder is gone
 * afterwards, however the work ends; what a run leaves by being killed outright, the next one removes.
 */
export async function exclusively<Result>(
  key: string,
  { within = cachePath("work"), ...waiting }: { title: string; progress: Progress; within?: string },
  work: (scratch: string) => Promise<Result>,
): Promise<Result> {
  const { onExit } = await import("signal-exit");
  const name = join(within, `${PREFIX}${hashText(key).slice(0, 16)}`);
  const release = await acquire(name, waiting).catch(explainUnwritable);
  try {
    await sweep(name);
    const scratch = await mkdtemp(`${name}.${process.pid}.`);
    const remove = () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    // proper-lockfile's own hook, from an older signal-exit, does not always get its turn after a signal.
    const forget = onExit(
      () => {
        remove();
        rmSync(`${name}.lock`, { recursive: true, force: true });
      },
      { alwaysLast: true },
    );
    return await work(scratch).finally(() => {
      forget();
      remove();
    });
  } finally {
    await release().catch(() => {});
  }
}

/** Moves a finished file or folder to its place in one step, so that nobody sees it half-written. */
export async function publish(finished: string, place: string): Promise<void> {
  await mkdir(dirname(place), { recursive: true });
  await rename(finished, place).catch((error: NodeJS.ErrnoException) => {
    if (!["ENOTEMPTY", "EEXIST"].includes(error.code ?? "") || !existsSync(place)) throw error;
  });
}

async function acquire(name: string, { title, progress }: { title: string; progress: Progress }) {
  const { lock } = await import("proper-lockfile");
  await mkdir(dirname(name), { recursive: true });
  let step: ReturnType<Progress["step"]> | undefined;
  try {
    for (;;) {
      try {
        // The lock only saves work: every result is published by a rename, so losing it spoils nothing.
        return await lock(name, { ...lockOptions, onCompromised: () => {} });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      }
      step ??= progress.step(`Waiting for another run that is ${title}`);
      await sleep(100);
    }
  } finally {
    step?.done();
  }
}

/** Removes the scratch folders of runs that no longer hold their lock. */
async function sweep(own: string): Promise<void> {
  const { check } = await import("proper-lockfile");
  for (const entry of await readdir(dirname(own))) {
    const [key = "", suffix] = entry.split(".");
    const name = join(dirname(own), key);
    if (!key.startsWith(PREFIX) || suffix === "lock") continue;
    if (name !== own && (await check(name, lockOptions))) continue;
    await rm(join(dirname(own), entry), { recursive: true, force: true }).catch(() => {});
  }
}

function explainUnwritable(cause: NodeJS.ErrnoException): never {
  if (!["EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST", "ENOENT"].includes(cause.code ?? "")) throw cause;
  throw new AssayError(`The cache at ${cacheFolder()} cannot be written to (${cause.code}).`, {
    cause,
    exitCode: ExitCode.usage,
    remedy: "Point ASSAY_CACHE at a folder that you can write to.",
  });
}
