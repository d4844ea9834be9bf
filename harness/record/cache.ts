// The one cache of recordings: of each host without a plugin, and of the plugins of a list.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { digestOf, harnessDigest } from "../cases/reuse/inputs.js";
import { isCacheWritable, resultsFolder } from "../cases/reuse/store.js";
import type { Recording } from "./recording.js";

const ENDING = ".recording";
const HEAD = `.head${ENDING}`;
const KEPT_MS = 7 * 24 * 3600 * 1000;

export interface Cached {
  recordings: Recording[];
  /** The head of the ledger in which they were first judged. */
  head?: string;
}

let harness: string | undefined;

/** `inputs` are all that a recording depends on, but for assay itself and this machine. */
export function recordingKey(inputs: unknown): string {
  harness ??= digestOf([harnessDigest(), process.version, process.platform, process.arch, process.env.PATH]);
  return digestOf([harness, inputs]);
}

/** One that is absent or damaged only costs playing it again. */
export function readRecording(key: string): Cached | undefined {
  try {
    const head = existsSync(pathOf(key, HEAD)) ? readFileSync(pathOf(key, HEAD), "utf8") : undefined;
    return { recordings: deserialize(readFileSync(pathOf(key))), head };
  } catch {
    return undefined;
  }
}

/** Gives the function that notes the head of the ledger which has them. */
export function keepRecording(key: string, recordings: Recording[]): (head: string) => void {
  const write = (path: string, content: string | Buffer): void => {
    if (!isCacheWritable()) return;
    writeFileSync(`${path}.${process.pid}`, content);
    renameSync(`${path}.${process.pid}`, path);
  };
  write(pathOf(key), serialize(recordings));
  return (head) => write(pathOf(key, HEAD), head);
}

export const forgetRecording = (key: string): void => rmSync(pathOf(key, HEAD), { force: true });

export function pruneRecordings(): void {
  for (const name of isCacheWritable() ? readdirSync(resultsFolder()) : []) {
    const path = join(resultsFolder(), name);
    const changedMs = name.endsWith(ENDING) && statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (changedMs && changedMs < Date.now() - KEPT_MS) rmSync(path, { force: true });
  }
}

const pathOf = (key: string, ending = ENDING): string => join(resultsFolder(), key + ending);
