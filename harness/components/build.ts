import { join } from "node:path";
import { lock } from "proper-lockfile";
import { AssayError, ExitCode } from "../errors.js";
import { applyChanges } from "./apply.js";
import { MANIFEST } from "./manifest.js";
import { type BuildPlan, findProject, planBuild } from "./plan.js";

export const LOCK = ".assay-build.lock";

export const ORPHAN_REMEDY = `Delete it, restore its source, or keep it as your own by removing it from ${MANIFEST}.`;

export interface BuildOptions {
  strict?: boolean;
  dryRun?: boolean;
  /** The digest that a dry run printed. */
  approve?: string;
}

/** Builds a project's components. A plan that comes back with errors has written nothing. */
export async function buildComponents(folder: string, options: BuildOptions = {}): Promise<BuildPlan> {
  const root = findProject(folder);
  if (options.dryRun) return review(planBuild(root, options), options);
  const release = await lockProject(root);
  try {
    const plan = review(planBuild(root, options), options);
    if (plan.problems.errors > 0) return { ...plan, changes: [] };
    if (options.approve !== undefined && options.approve !== plan.digest) throw staleApproval(options.approve);
    applyChanges(root, plan.changes);
    return plan;
  } finally {
    await release();
  }
}

/** Reports the edits that the plan would lose. Replacing a file that no build made needs `--approve`. */
function review(plan: BuildPlan, { dryRun, approve }: BuildOptions): BuildPlan {
  for (const path of plan.editedOrphans) {
    plan.problems.about(path).warn(`Its source is gone, but it was edited, so this orphan is kept. ${ORPHAN_REMEDY}`);
  }
  for (const { path, origin } of plan.changes) {
    const report = plan.problems.about(path);
    if (origin === "edited")
      report.warn("This output was edited, and the build replaces it. Make edits in its source.");
    if (origin !== "foreign") continue;
    if (dryRun || approve !== undefined) report.warn("No build made this file, and this one replaces it.");
    else report.error("No build made this file. Move it away, or replace it with `--dry-run` and then `--approve`.");
  }
  return plan;
}

async function lockProject(root: string): Promise<() => Promise<void>> {
  try {
    return await lock(root, { lockfilePath: join(root, LOCK), stale: 60_000 });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ELOCKED") throw cause;
    throw new AssayError("Another build is running in this project.", {
      exitCode: ExitCode.undecided,
      remedy: `Wait for it to end. If it was killed, remove ${LOCK}, which otherwise expires after a minute.`,
    });
  }
}

const staleApproval = (approved: string) =>
  new AssayError("This digest does not name the build's plan: a source or a target has changed since the dry run.", {
    exitCode: ExitCode.notQualified,
    facts: { approved },
    remedy: "Nothing was written. Run `assay components build --dry-run` again, and approve the digest that it prints.",
  });
