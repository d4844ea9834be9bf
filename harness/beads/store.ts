import { existsSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { Binary } from "../provision/types.js";
import { COLLECTOR } from "./collector.js";

/** The prefix of every id in a prepared store. */
export const PREFIX = "p";
export const INIT_ARGV = `init --prefix ${PREFIX} --non-interactive --skip-hooks --skip-agents --sandbox`.split(" ");

/** An environment with nothing of the user's but PATH, in which bd reports no usage. */
export const bdEnvironment = (home: string): Record<string, string> => ({
  ...COLLECTOR,
  PATH: process.env.PATH ?? "",
  HOME: home,
  TMPDIR: tmpdir(),
  DO_NOT_TRACK: "1",
  BD_DISABLE_METRICS: "1",
  BD_DISABLE_EVENT_FLUSH: "1",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "assay",
  GIT_AUTHOR_EMAIL: "assay@example.invalid",
  GIT_COMMITTER_NAME: "assay",
  GIT_COMMITTER_EMAIL: "assay@example.invalid",
});

/** The path of an empty `.beads` that this bd made. `bd init` takes seconds and a copy milliseconds, so a run makes one. */
export async function preparedStore(bd: Binary, scratch: string): Promise<string> {
  const store = join(scratch, `beads-${bd.sha256}`);
  if (existsSync(store)) return store;

  const work = await mkdtemp(join(scratch, "bd-init-"));
  const repository = join(work, "repository");
  const inWork = execa({ env: bdEnvironment(work), extendEnv: false, stdin: "ignore" });
  await inWork("git", ["init", "--quiet", repository]);
  await inWork(bd.path, INIT_ARGV, { cwd: repository });
  await rename(join(repository, ".beads"), store).catch((error) => {
    // Another worker was quicker.
    if (!existsSync(store)) throw error;
  });
  await rm(work, { recursive: true });
  return store;
}
