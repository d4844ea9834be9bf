import { realpathSync } from "node:fs";
import { usageError } from "../../errors.js";
import { chooseFiles, copyFiles } from "./copy.js";
import { demandCommit } from "./git.js";
import { takeInventory } from "./inventory.js";
import { hasOpenCodeFiles } from "./recognize.js";
import { runSuite, type SuiteOptions, type SuiteRun } from "./run.js";

/** Runs the repository checks on a disposable copy. With `commit`, the folder must be at that commit, and clean. */
export async function checkRepository(folder: string, options: SuiteOptions): Promise<SuiteRun> {
  if (!hasOpenCodeFiles(folder)) {
    throw usageError(
      `${folder} is not a folder with AGENTS.md, .opencode/ or .agents/skills/.`,
      "Name a repository's root. --commit and --live do not apply to a plugin.",
    );
  }
  const root = realpathSync(folder);
  const commit = options.commit === undefined ? undefined : await demandCommit(root, options.commit);
  const files = await chooseFiles(root, { committed: commit !== undefined });
  options.progress.note(`Checking a copy of ${files.length} files as a repository, not as a plugin.`);
  const fill = (copy: string) => {
    copyFiles(root, files, copy);
    return takeInventory(copy);
  };
  return runSuite("repository", fill, { ...options, commit });
}
