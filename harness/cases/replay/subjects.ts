import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { usageError } from "../../errors.js";
import type { Ledger } from "../../ledger/read.js";
import type { RecordOf } from "../../ledger/records.js";
import { prepareSubject } from "../../provision/index.js";
import type { Progress, Subject } from "../../provision/types.js";
import { oneLine } from "../../report/text.js";
import { notFromAssay } from "./sources.js";

const npmLock = z.object({
  lockfileVersion: z.union([z.literal(2), z.literal(3)]),
  packages: z.record(z.string(), z.object({ resolved: z.string().optional() })),
});

/** Installs a recorded subject from its archive, with exactly its recorded dependencies. */
export async function restoreSubject(
  ledger: Ledger,
  recorded: RecordOf<"subject">,
  scratch: string,
  progress: Progress,
): Promise<Subject> {
  if (recorded.archive.withheld || recorded.dependencies?.withheld) {
    throw usageError(
      `The ledger has only the digest of ${oneLine(recorded.name)}, because its files hold the value of a secret.`,
      "Name the plugin with --subject.",
    );
  }
  const cwd = mkdtempSync(join(scratch, "subject-"));
  copyFileSync(ledger.blobPath(recorded.archive.blob), join(cwd, "recorded.tgz"));
  // With an empty lock, a subject that was recorded without dependencies gets none, whatever its manifest says.
  const lock = recorded.dependencies
    ? readFileSync(ledger.blobPath(recorded.dependencies.blob), "utf8")
    : JSON.stringify({ lockfileVersion: 3, packages: {} });
  requireRegistryOnly(lock);
  const dependencies = join(cwd, "package-lock.json");
  writeFileSync(dependencies, lock);
  const subject = await prepareSubject("recorded.tgz", { cwd, progress, dependencies });
  return { ...subject, file: recorded.file, sourceFile: recorded.file };
}

// npm runs outside the sandbox. For a git dependency or a URL, it would contact whoever the ledger says.
function requireRegistryOnly(lock: string): void {
  const entries = Object.entries(parseLock(lock).packages);
  const outside = entries.find(([path]) => !/^(node_modules\/|$)/.test(path) || path.split("/").includes(".."));
  const [path, entry] =
    outside ?? entries.find(([, { resolved }]) => resolved && resolved !== "file:package.tgz") ?? [];
  if (path === undefined) return;
  throw usageError(
    `The recorded subject depends on ${oneLine(entry?.resolved ?? path)}, which does not come from a registry.`,
    "Replay installs from the registry only. If you trust the plugin, name it with --subject.",
  );
}

function parseLock(lock: string): z.infer<typeof npmLock> {
  try {
    return npmLock.parse(JSON.parse(lock));
  } catch {
    throw notFromAssay("the subject's dependencies are not an npm lock");
  }
}
