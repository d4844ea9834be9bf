import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ancestors, statOf } from "../paths.js";
import { isObject, parseJson } from "../values.js";
import { findVersion } from "../versions.js";
import { type Run, succeeded } from "./run.js";

export interface Workspace {
  folder: string;
  embedded: boolean;
  /** Where a local store would lie. */
  stores: string[];
  /** The version of the bd that answered. */
  version: string | undefined;
}

const noWorkspace = "cannot resolve repo context: no .beads directory found";
const workspaceFiles = ["metadata.json", "config.yaml", "redirect", "embeddeddolt", "dolt"];

/** Reads the answer of `bd context --json`. Anything that is not known for certain gives `undefined`. */
export function readWorkspace(run: Run, directory: string): Workspace | "none" | undefined {
  const reply = parseJson(run.stdout);
  if (run.end !== "exit" || !isObject(reply)) return undefined;
  if (run.code === 1 && reply.schema_version === 1 && reply.error === noWorkspace) return "none";
  if (!succeeded(run) || typeof reply.beads_dir !== "string") return undefined;
  if (reply.beads_dir === "") return "none";
  const folder = resolve(directory, reply.beads_dir);
  const stores = ["embeddeddolt", "dolt", reply.data_dir, reply.proxied_dir];
  return {
    folder,
    embedded: reply.dolt_mode === "embedded",
    stores: stores.flatMap((store) => (typeof store === "string" && store !== "" ? [resolve(folder, store)] : [])),
    version: findVersion(String(reply.bd_version)),
  };
}

export function hasLocalStore(workspace: Workspace): boolean {
  return workspace.stores.some((store) => {
    try {
      return readdirSync(store).length > 0;
    } catch {
      return false;
    }
  });
}

/** The version of the bd that last opened the store, if that can be told. */
export function readMarker(workspace: Workspace): string | undefined {
  try {
    return /^v?(\d+\.\d+\.\d+)/.exec(readFileSync(join(workspace.folder, ".local_version"), "utf8").trim())?.[1];
  } catch {
    return undefined;
  }
}

/** Tells without bd whether this project might use Beads. Where it does not, a broken bd is none of its business. */
export function mayUseBeads(directory: string): boolean {
  if (process.env.BEADS_DIR) return true;
  return ancestors(directory).some((folder) => statOf(join(folder, ".beads"))?.isDirectory());
}

/**
 * Tells without bd whether the operations, the skill and the agents are of any use here. A `.beads` with none of a
 * workspace's files, as bd may leave in the home folder, does not count.
 */
export function hasWorkspace(directory: string): boolean {
  if (process.env.BEADS_DIR) return true;
  const folders = ancestors(directory).flatMap((folder) => [folder, ...findMainCheckout(folder)]);
  return folders.some((folder) => workspaceFiles.some((name) => statOf(join(folder, ".beads", name))));
}

// A git worktree shares the store of the checkout that it was made from.
function findMainCheckout(folder: string): string[] {
  try {
    const main = /^gitdir: (.*)\.git\/worktrees\//.exec(readFileSync(join(folder, ".git"), "utf8"))?.[1];
    return main === undefined ? [] : [resolve(folder, main)];
  } catch {
    return [];
  }
}
