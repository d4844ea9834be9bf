import { join } from "node:path";
import type { Tracker } from "../beads/tracker.js";
import type { BdWatch } from "../beads/watch.js";
import { HarnessError } from "../hosts/errors.js";
import type { Binary } from "../provision/types.js";
import type { Trial } from "./trial.js";

// Both are loaded on demand, since most suites name no bd.

export async function trackerIn(trial: Trial, directory: string, init: boolean): Promise<Tracker> {
  const { createTracker } = await import("../beads/tracker.js");
  const scratch = join(trial.context.site.root, "beads");
  const tracker = createTracker({ bd: bdOf(trial), directory, scratch, record: trial.journal.record });
  trial.defer(() => tracker.close());
  if (init) await tracker.init();
  return tracker;
}

export async function watchIn(trial: Trial, bin: string): Promise<BdWatch> {
  const { watchBd } = await import("../beads/watch.js");
  return watchBd({ bd: bdOf(trial), bin, record: trial.journal.record });
}

export function bdOf({ context }: Trial): Binary {
  if (context.bd) return context.bd;
  throw new HarnessError(`The suite "${context.suite}" names no bd. Give it \`bd: ["1.0.5"]\`, or pass --bd.`);
}
