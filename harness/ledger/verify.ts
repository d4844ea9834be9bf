import { createHash } from "node:crypto";
import { closeSync, existsSync, opendirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { type Chain, followChain } from "./chain.js";
import { damaged } from "./errors.js";
import { BLOBS, isDigest, LEDGER_FILE, MiB } from "./layout.js";

/**
 * Checks the chain, every blob and the chain of every shard, and throws at the first that is wrong. A ledger with no
 * seal passes, since that is what a killed run leaves: what it means is for the caller to say.
 */
export async function verifyLedger({ folder }: { folder: string }): Promise<Chain> {
  const chain = followChain(join(folder, LEDGER_FILE));
  for (const [blob, seq] of chain.blobs) {
    if (chain.fault && seq >= chain.fault.seq) break;
    checkBlob(folder, blob, `which record ${seq} names`);
  }
  if (chain.fault) throw damaged(chain.fault.message);
  // A run that was killed may have been writing a blob that no record names yet.
  if (chain.sealed && existsSync(join(folder, BLOBS))) checkUnnamedBlobs(folder, chain);
  for (const { seq, head, blob } of chain.shards) {
    const shard = chain.blobs.has(blob) && followChain(join(folder, BLOBS, blob));
    if (!shard || shard.fault || shard.head !== head)
      throw damaged(`The shard in record ${seq} does not lead to its head.`);
  }
  return chain;
}

const block = Buffer.allocUnsafe(MiB);

export function digestOfFile(path: string): string {
  const file = openSync(path, "r");
  try {
    const read = () => block.subarray(0, readSync(file, block));
    const hash = createHash("sha256");
    for (let bytes = read(); bytes.length > 0; bytes = read()) hash.update(bytes);
    return hash.digest("hex");
  } finally {
    closeSync(file);
  }
}

// Entry by entry, since a large ledger has hundreds of thousands.
function checkUnnamedBlobs(folder: string, { blobs }: Chain): void {
  const entries = opendirSync(join(folder, BLOBS));
  try {
    for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
      if (!blobs.has(entry.name) && isDigest(entry.name)) checkBlob(folder, entry.name, "which no record names");
    }
  } finally {
    entries.closeSync();
  }
}

function checkBlob(folder: string, blob: string, use: string): void {
  let digest: string | undefined;
  try {
    digest = isDigest(blob) ? digestOfFile(`${folder}/${BLOBS}/${blob}`) : undefined;
  } catch (error) {
    if (!["ENOENT", "EISDIR", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
  if (digest !== blob) throw damaged(`The blob ${blob}, ${use}, ${digest ? "was changed" : "is missing"}.`);
}
