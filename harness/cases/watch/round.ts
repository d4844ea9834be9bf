import type { Sandboxing } from "../../sandbox/sandbox.js";
import type { Job } from "../runner/job.js";
import type { LaunchOptions } from "../runner/launch.js";
import type { Resources } from "../runner/resources.js";

/** What the rounds of watch mode share, and how one of them differs from a whole run. */
export interface WatchRound {
  sandboxing: Sandboxing;
  /** The folder that takes the place of `ledgers/`. */
  ledgers: string;
  /** What an earlier round has verified. */
  resources?: Resources;
  /** Leaves out what the edit did not touch. */
  narrow(job: Job): void;
  /** Runs the job on the vitest that is kept warm. */
  launch(job: Job, options: LaunchOptions): Promise<string[]>;
}
