import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { usageError } from "../errors.js";

export const ROOT_PREFIX = "assay-run-";

/** Holds the id of the process that owns a root, so that `assay clean` can tell a leftover from a running one. */
export const OWNER_FILE = "assay-owner";

// 2.x reads these from every ancestor of a project, past the git root, and runs the plugins that they name.
const HOST_CONFIG = ["opencode.json", "opencode.jsonc", ".opencode", ".claude/skills", ".agents/skills"];

export const sandboxParent = (): string => resolve(process.env.ASSAY_SANDBOX || tmpdir());

/** Makes the disposable folder of one run. */
export function createRoot(): string {
  mkdirSync(sandboxParent(), { recursive: true });
  const parent = realpathSync(sandboxParent());
  const found = findAncestorConfig(parent);
  if (found) {
    throw usageError(
      `Sandboxes cannot be made in ${parent}: every host there would load ${found}.`,
      "Set ASSAY_SANDBOX to a folder with no OpenCode config in it or above it.",
    );
  }
  const root = mkdtempSync(join(parent, ROOT_PREFIX));
  writeFileSync(join(root, OWNER_FILE), String(process.pid));
  return root;
}

export function findAncestorConfig(folder: string): string | undefined {
  const found = HOST_CONFIG.map((name) => join(folder, name)).find((path) => existsSync(path));
  return found ?? (dirname(folder) === folder ? undefined : findAncestorConfig(dirname(folder)));
}
