import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheFolder } from "../provision/index.js";
import { endAll, findOwned, signal } from "../sandbox/processes.js";
import { OWNER_FILE, ROOT_PREFIX, sandboxParent } from "../sandbox/root.js";

export interface Cleaned {
  removed: string[];
  /** The command lines of the processes that were ended. */
  ended: string[];
  /** The sandboxes of runs that are still going. While there is one, the cache stays. */
  inUse: string[];
}

const CACHES = ["binaries", "receipts", "plugins", "dependencies", "uses", "subjects", "work", "results"];

// ASSAY_CACHE may name a folder that holds other things, so only entries with assay's own kind of name go.
const CACHE_ENTRY = /^([0-9a-f]{16,}|assay-work-)/;

/** Removes what killed runs have left and, with `caches`, all that a later run can fetch or earn again. */
export async function clean({ caches }: { caches: boolean }): Promise<Cleaned> {
  const roots = entriesOf(sandboxParent()).filter(isOwnRoot);
  const inUse = roots.filter((root) => signal(Number(readFileSync(join(root, OWNER_FILE), "utf8")), 0));
  const abandoned = roots.filter((root) => !inUse.includes(root));
  const find = (): ReturnType<typeof findOwned> => abandoned.flatMap((root) => findOwned(basename(root)));
  const ended = find().map(({ command }) => command);
  await endAll(find);
  const cached = caches && inUse.length === 0 ? CACHES.flatMap((name) => entriesOf(join(cacheFolder(), name))) : [];
  const removed = [...abandoned, ...cached.filter((path) => CACHE_ENTRY.test(basename(path)))];
  for (const path of removed) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  return { removed, ended, inUse };
}

const entriesOf = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

const isOwnRoot = (path: string): boolean =>
  basename(path).startsWith(ROOT_PREFIX) &&
  existsSync(join(path, OWNER_FILE)) &&
  statSync(path).uid === process.getuid?.();
