import { mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { AssayError, ExitCode, messageOf } from "../errors.js";
import type { FileChange } from "./plan.js";

const STAGE = ".assay-build.tmp";

/** Makes all of the changes, or none. The caller holds the project's lock. */
export function applyChanges(root: string, changes: FileChange[]): void {
  if (changes.length === 0) return;
  const stage = join(root, STAGE);
  const undo: (() => void)[] = [];
  const move = (from: string, to: string) => {
    renameSync(from, to);
    undo.push(() => renameSync(to, from));
  };
  rmSync(stage, { recursive: true, force: true });
  try {
    // Everything is written aside first, so that a full disk shows before anything has changed.
    mkdirSync(stage);
    for (const [index, { after }] of changes.entries()) {
      if (after) writeFileSync(join(stage, `${index}.new`), after.bytes, { mode: after.executable ? 0o777 : 0o666 });
    }
    for (const [index, { path, before, after }] of changes.entries()) {
      const target = join(root, path);
      if (before) setAside(() => move(target, join(stage, `${index}.old`)));
      if (!after) continue;
      const created = mkdirSync(dirname(target), { recursive: true });
      if (created) undo.push(() => rmSync(created, { recursive: true }));
      move(join(stage, `${index}.new`), target);
    }
  } catch (cause) {
    for (const step of undo.reverse()) step();
    rmSync(stage, { recursive: true, force: true });
    throw new AssayError(`The build could not write its output, and has changed nothing: ${messageOf(cause)}`, {
      cause,
      exitCode: ExitCode.undecided,
      remedy: "Check the free space and the permissions of that path, and build again.",
    });
  }
  rmSync(stage, { recursive: true });
  for (const { path, after } of changes) if (!after) pruneFolders(root, posix.dirname(path));
}

// After a rename in case only, the file has already gone under its other spelling.
function setAside(move: () => void): void {
  try {
    move();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}

function pruneFolders(root: string, start: string): void {
  try {
    for (let folder = start; folder !== "."; folder = posix.dirname(folder)) rmdirSync(join(root, folder));
  } catch {
    // The first folder that still holds something stays, and so do those above it.
  }
}
