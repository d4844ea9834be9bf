import { existsSync } from "node:fs";
import { chmod, readFile, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { AssayError, ExitCode } from "../../errors.js";
import { hashFile, hashText } from "../digest.js";
import type { Binary, Progress } from "../types.js";
import { cachePath, exclusively, publish } from "./cache.js";

/** What one origin gave: the executable under `binaries/<sha256>/`. */
const receipt = z.object({
  format: z.literal(1),
  name: z.enum(["opencode", "bd", "node"]),
  version: z.string(),
  origin: z.enum(["registry", "archive", "module"]),
  integrity: z.string(),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
});
type Receipt = z.infer<typeof receipt>;
export type Stored = Omit<Binary, "pinned">;

export interface BinaryOptions {
  /** Hashes a cached executable only if its device, inode, size or change time differs from the last time. */
  rememberDigest?: boolean;
}

/** Some file systems keep times in steps this long, so a newer file could change again unnoticed. */
const CLOCK_STEP_MS = 2_000;

/** The executable that was kept under this key, if its digest holds. A receipt that is unreadable counts as none. */
export async function findStored(key: string, { rememberDigest }: BinaryOptions = {}): Promise<Stored | undefined> {
  const found = await readFile(receiptPath(key), "utf8")
    .then((text) => receipt.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!found || !existsSync(binaryPath(found))) return undefined;
  const { format: _, ...stored } = found;
  const path = binaryPath(found);
  const observed = rememberDigest ? await hashIfChanged(path, found.sha256) : await hashFile(path);
  if (observed === found.sha256) return { ...stored, path };
  throw new AssayError(`The cached executable of ${found.name} ${found.version} does not match its digest.`, {
    exitCode: ExitCode.digestMismatch,
    facts: { expected: found.sha256, observed },
    remedy: `It changed after it was verified. Delete ${dirname(path)}, and the next run fetches it again.`,
  });
}

/** The executable that is kept under this key. If there is none, one run calls `fetch` while the others wait. */
export async function findOrFetch(
  key: string,
  title: string,
  progress: Progress,
  fetch: (scratch: string) => Promise<Stored>,
  options?: BinaryOptions,
) {
  const fetchOnce = async (scratch: string) => (await findStored(key)) ?? fetch(scratch);
  return (await findStored(key, options)) ?? exclusively(key, { title: `fetching ${title}`, progress }, fetchOnce);
}

/** Moves a verified executable into the cache, to be found under each of the keys. */
export async function store(file: string, facts: Omit<Receipt, "format">, keys: string[]): Promise<Stored> {
  const path = binaryPath(facts);
  await chmod(file, 0o755);
  await publish(file, path);
  for (const key of keys) {
    await writeFile(file, JSON.stringify({ format: 1, ...facts }));
    await publish(file, receiptPath(key));
  }
  return { ...facts, path };
}

/** Throws unless the executable is the one in the lock, where the lock knows it. */
export function requireExecutable(title: string, observed: string, expected: string | undefined): void {
  if (expected === undefined || observed === expected) return;
  throw new AssayError(`The executable of ${title} does not match its digest in assay.lock.json.`, {
    exitCode: ExitCode.digestMismatch,
    facts: { expected, observed },
    remedy: "Its archive matches, so the lock contradicts itself. Restore assay.lock.json from version control.",
  });
}

async function hashIfChanged(path: string, expected: string): Promise<string> {
  const { dev, ino, size, ctimeNs, ctimeMs } = await stat(path, { bigint: true });
  const [state, lastVerified] = [[dev, ino, size, ctimeNs].join(" "), `${path}.verified`];
  if ((await readFile(lastVerified, "utf8").catch(() => undefined)) === state) return expected;
  const isSettled = Date.now() - Number(ctimeMs) > CLOCK_STEP_MS;
  const observed = await hashFile(path);
  // A cache that is read-only remembers nothing.
  if (isSettled && observed === expected) await writeFile(lastVerified, state).catch(() => {});
  return observed;
}

const binaryPath = ({ sha256, name }: Pick<Receipt, "sha256" | "name">) => cachePath("binaries", sha256, name);
const receiptPath = (key: string) => cachePath("receipts", `${hashText(key)}.json`);
