import { once } from "node:events";
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { type Chain, followChain, followFrom } from "./chain.js";
import { MiB } from "./layout.js";

/** Below this, starting a thread takes longer than it saves. */
export const SMALLEST_SPLIT = 64 * MiB;

/**
 * Follows a long chain on two threads, since a digest for each line costs twice what one for the file would. Whatever
 * is wrong with either half or with their join is left for one pass from the start to name.
 */
export async function followInHalves(path: string): Promise<Chain> {
  const { size } = statSync(path);
  if (size < SMALLEST_SPLIT || availableParallelism() < 2) return followChain(path);
  const middle = Math.floor(size / 2);
  const worker = new Worker(new URL(import.meta.url), { workerData: { secondHalfOf: path, middle } });
  try {
    const later = once(worker, "message").then(
      ([half]) => half as ReturnType<typeof followFrom>,
      () => undefined,
    );
    const first = followChain(path, middle);
    const second = first.fault || first.sealed ? undefined : await later;
    if (second?.prev !== first.head || second.seq !== first.records || second.chain.fault) return followChain(path);
    for (const [blob, seq] of second.chain.blobs) if (!first.blobs.has(blob)) first.blobs.set(blob, seq);
    return { ...second.chain, blobs: first.blobs, shards: [...first.shards, ...second.chain.shards] };
  } finally {
    await worker.terminate();
  }
}

if (!isMainThread && workerData?.secondHalfOf)
  parentPort?.postMessage(followFrom(workerData.secondHalfOf, workerData.middle));
