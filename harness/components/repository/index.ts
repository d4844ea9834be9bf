import { realpathSync } from "node:fs";
import { type ExitCode, usageError } from "../../errors.js";
import type { ProofOptions } from "../proof/run.js";
import { hasOpenCodeFiles } from "./recognize.js";

export { isRepository } from "./recognize.js";

export interface RepositoryOptions extends ProofOptions {
  /** The exact, clean commit that the folder must be at. */
  commit?: string;
}

/** Runs the repository checks on a disposable copy, and prints their verdict. */
export async function checkRepository(folder: string, options: RepositoryOptions = {}): Promise<ExitCode> {
  if (!hasOpenCodeFiles(folder)) {
    throw usageError(
      `${folder} is no folder with AGENTS.md, .opencode/ or .agents/skills/.`,
      "Name a repository's root. --commit and --live do not apply to a plugin.",
    );
  }
  // Loaded here, because every check of a plugin imports this file too.
  const [{ chooseFiles, copyFiles }, { demandCommit }, { takeInventory }, { prove }] = await Promise.all([
    import("./copy.js"),
    import("./git.js"),
    import("./inventory.js"),
    import("../proof/run.js"),
  ]);
  const root = realpathSync(folder);
  const commit = options.commit === undefined ? undefined : await demandCommit(root, options.commit);
  const files = await chooseFiles(root, { committed: commit !== undefined });
  process.stderr.write(`Checking a copy of ${files.length} files as a repository, not as a plugin.\n`);
  const fill = (copy: string) => {
    copyFiles(root, files, copy);
    return takeInventory(copy);
  };
  return prove({ suite: "repository", fill, commit }, options);
}
