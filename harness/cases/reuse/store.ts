import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { cacheFolder } from "../../provision/index.js";

/** What is cached of one case file on one cell. The evidence itself stays in the ledger that it names. */
const cachedFile = z.object({
  format: z.literal(2),
  /** The digest of each input. */
  inputs: z.record(z.string(), z.string()),
  imports: z.object({ paths: z.array(z.string()), packages: z.array(z.string()) }),
  fixtures: z.array(z.string()),
  cases: z.array(z.object({ name: z.string(), proves: z.array(z.string()), needsHost: z.boolean() })),
  /** By title: the ledger in which the case earned a result that can be reused, or in which it failed. */
  results: z.record(z.string(), z.object({ ledger: z.string(), head: z.string() })),
  failures: z.record(z.string(), z.object({ ledger: z.string(), reason: z.string() })),
});
export type CachedFile = z.infer<typeof cachedFile>;

export const resultsFolder = (): string => join(cacheFolder(), "results");
const pathOf = (key: string): string => join(resultsFolder(), `${key}.json`);

/** A cache in which a failure could not be recorded must not be read either. */
export function isCacheWritable(): boolean {
  try {
    mkdirSync(resultsFolder(), { recursive: true });
    accessSync(resultsFolder(), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** An entry that is absent or damaged only costs a rerun. */
export function readCached(key: string): CachedFile | undefined {
  try {
    return cachedFile.parse(JSON.parse(readFileSync(pathOf(key), "utf8")));
  } catch {
    return undefined;
  }
}

export function writeCached(key: string, value: CachedFile): void {
  const draft = `${pathOf(key)}.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify(value));
    renameSync(draft, pathOf(key));
  } catch {
    rmSync(draft, { force: true });
  }
}

export const deleteCached = (key: string): void => rmSync(pathOf(key), { force: true });
