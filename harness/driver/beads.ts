import { join, resolve } from "node:path";
import type { Tracker } from "../beads/tracker.js";
import type { BdWatch } from "../beads/watch.js";
import { HarnessError } from "../hosts/errors.js";
import type { CaseEvent } from "../ledger/events.js";
import type { Binary } from "../provision/types.js";
import { type CaseRun, indirectReads } from "./case-run.js";

// Both are loaded on demand, since most suites name no bd.

export async function trackerIn(caseRun: CaseRun, directory: string, init: boolean): Promise<Tracker> {
  const { createTracker } = await import("../beads/tracker.js");
  const scratch = join(caseRun.context.sandboxing.root, "beads");
  const record = (event: CaseEvent): void => {
    if (event.kind === "bd") noteFilesIn(event.argv, event.cwd);
    caseRun.journal.record(event);
  };
  const tracker = createTracker({ bd: bdOf(caseRun), directory, scratch, record });
  caseRun.defer(() => tracker.close());
  if (init) await tracker.init();
  return tracker;
}

export async function watchIn(caseRun: CaseRun, bin: string): Promise<BdWatch> {
  const { watchBd } = await import("../beads/watch.js");
  return watchBd({ bd: bdOf(caseRun), bin, record: caseRun.journal.record });
}

/** The case's own bd runs outside any sandbox, and reads the files that its arguments name. */
function noteFilesIn(argv: unknown[], cwd: string): void {
  for (const word of argv.map(String).filter((each) => each.includes("/") && !/[\n\0]/.test(each))) {
    indirectReads.emit("path", "content", resolve(cwd, word.replace(/^-[\w-]+=|^@/, "")));
  }
  indirectReads.emit("path", "tree", cwd);
}

export function bdOf({ context }: CaseRun): Binary {
  if (context.bd) return context.bd;
  throw new HarnessError(`The suite "${context.suite}" names no bd. Give it \`bd: ["1.0.5"]\`, or pass --bd.`);
}
