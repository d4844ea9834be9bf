import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { signal } from "../../sandbox/processes.js";
import { hashText } from "../digest.js";
import { cachePath, exclusively } from "./cache.js";

/** That a process prepared a plugin from a folder, file or spec. It is an empty file in `uses/`, named by the first three. */
export interface Use {
  source: string;
  pid: number;
  plugin: string;
  time: number;
}

const VERSIONS_KEPT = 2;
const MOST_KEPT = 100;
const LONGEST_KEPT_MS = 30 * 24 * 3_600_000;

/** Installs a plugin with no risk that another run removes it, and if the cache grew, removes what is no longer wanted. */
export async function installAndPrune<Result>(
  source: string,
  plugin: string,
  install: () => Promise<Result>,
): Promise<Result> {
  const use = fileOf({ source: hashText(source).slice(0, 16), pid: process.pid, plugin });
  await whileLocked(() => {
    mkdirSync(cachePath("uses"), { recursive: true });
    writeFileSync(use, "");
  });
  const isNew = !existsSync(cachePath("plugins", plugin));
  const result = await install().catch(async (error) => {
    await whileLocked(() => rmSync(use));
    throw error;
  });
  if (isNew) await whileLocked(prune);
  return result;
}

/** Keeps the last two versions from each source: for each running process, and within the limits for later runs. */
export function usesToKeep(uses: Use[], now: number, isRunning: (pid: number) => boolean): Use[] {
  const newestFirst = uses.toSorted((a, b) => b.time - a.time);
  const current = lastVersions(newestFirst, ({ source, pid }) => `${source} ${pid}`).filter(({ pid }) =>
    isRunning(pid),
  );
  const recent = lastVersions(newestFirst, ({ source }) => source).filter(({ time }) => now - time < LONGEST_KEPT_MS);
  return [...new Set([...current, ...recent.slice(0, MOST_KEPT)])];
}

function lastVersions(newestFirst: Use[], groupOf: (use: Use) => string): Use[] {
  const groups = new Map<string, string[]>();
  return newestFirst.filter((use) => {
    const plugins = groups.get(groupOf(use)) ?? [];
    if (plugins.length === VERSIONS_KEPT || plugins.includes(use.plugin)) return false;
    groups.set(groupOf(use), [...plugins, use.plugin]);
    return true;
  });
}

function prune(trash: string): void {
  const isRunning = (pid: number) => signal(pid, 0);
  const uses = keysIn("uses").map((name) => {
    const [source = "", pid, plugin = ""] = name.split(".");
    return { source, pid: Number(pid), plugin, time: statSync(cachePath("uses", name)).mtimeMs };
  });
  const kept = new Set(usesToKeep(uses, Date.now(), isRunning));
  for (const use of uses) if (!kept.has(use)) rmSync(fileOf(use));
  const keepOnly = (folder: string, keys: Set<string>) => {
    for (const key of keysIn(folder))
      if (!keys.has(key)) renameSync(cachePath(folder, key), join(trash, `${folder}-${key}`));
  };
  keepOnly("plugins", new Set([...kept].map(({ plugin }) => plugin)));
  const receiptOf = ({ plugin }: Use) => cachePath("plugins", plugin, "receipt.json");
  const installed = new Set([...kept].filter((use) => existsSync(receiptOf(use))));
  // A plugin that is being installed has not yet said which dependencies it uses.
  if ([...kept].some((use) => !installed.has(use) && isRunning(use.pid))) return;
  keepOnly(
    "dependencies",
    new Set([...installed].map((use) => JSON.parse(readFileSync(receiptOf(use), "utf8")).dependencies)),
  );
}

const fileOf = ({ source, pid, plugin }: Omit<Use, "time">) => cachePath("uses", `${source}.${pid}.${plugin}`);

// ASSAY_CACHE may name a folder that holds other things.
const keysIn = (folder: string) =>
  existsSync(cachePath(folder))
    ? readdirSync(cachePath(folder)).filter((name) => /^([0-9a-f]{16}\.\d+\.)?[0-9a-f]{64}$/.test(name))
    : [];

const silent = { step: () => ({ update() {}, done() {} }), note() {} };

// A cache that is read-only still serves what it has, so a failure here stops nothing.
const whileLocked = (work: (scratch: string) => void) =>
  exclusively("prune", { title: "pruning the cache", progress: silent }, async (scratch) => work(scratch)).catch(
    () => {},
  );
