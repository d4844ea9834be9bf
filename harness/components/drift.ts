import { ORPHAN_REMEDY } from "./build.js";
import { fingerprint } from "./content.js";
import type { BuildPlan, FileChange } from "./plan.js";

export interface Drift {
  path: string;
  state: "edited" | "missing" | "stale";
  /** The cause and the remedy. */
  message: string;
}

const REBUILD = "Run `assay components build`.";

/** Every way in which the files on disk are not what a build would leave. Line endings are git's, and do not count. */
export function findDrift({ changes, editedOrphans }: BuildPlan): Drift[] {
  return [
    ...changes.filter(matters).map(describe),
    ...editedOrphans.map((path): Drift => ({ path, state: "edited", message: `Its source is gone. ${ORPHAN_REMEDY}` })),
  ];
}

const matters = ({ before, after }: FileChange) =>
  !before || !after || before.executable !== after.executable || fingerprint(before) !== fingerprint(after);

function describe({ path, before, after, origin }: FileChange): Drift {
  if (!before) return { path, state: "missing", message: REBUILD };
  if (!after) return { path, state: "stale", message: `Its source is gone. ${REBUILD}` };
  if (origin === "built") return { path, state: "stale", message: `It differs from what the sources give. ${REBUILD}` };
  return { path, state: "edited", message: `Move the edit into its source under content/. ${REBUILD}` };
}
