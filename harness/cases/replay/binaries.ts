import valid from "semver/functions/valid.js";
import { AssayError, ExitCode } from "../../errors.js";
import type { RecordOf } from "../../ledger/records.js";
import type { Summary } from "../../ledger/summary.js";
import { type BdPin, serialize } from "../../provision/binaries/lock.js";
import { bdPlatform, hostPlatform } from "../../provision/binaries/platform.js";
import { hashText } from "../../provision/digest.js";
import { type Binary, type Lock, type Progress, provideBd, provideHost } from "../../provision/index.js";
import { oneLine } from "../../report/text.js";
import { isAvailable } from "../runner/resources.js";
import { notFromAssay } from "./sources.js";
import type { Target } from "./targets.js";

type Recorded = RecordOf<"binary">;

/** This machine's lock, with the recorded project's own pins of bd, which no registry could supply. */
export function withRecordedPins(lock: Lock, { run, binaries }: Summary): Lock {
  const recorded = binaries.flatMap(({ name, version, pinned, origin, integrity }): [string, BdPin][] => {
    if (name !== "bd" || !pinned || !integrity) return [];
    if (origin === "module") return [[version, { archives: {}, module: integrity }]];
    return run.platform === hostPlatform() ? [[version, { archives: { [bdPlatform()]: { integrity } } }]] : [];
  });
  const pins = { ...lock, bd: { ...Object.fromEntries(recorded), ...lock.bd } };
  return { ...pins, digest: hashText(serialize(pins)) };
}

/** Fetches the recorded binaries that these cells use, and compares each with its recorded digest before any launch. */
export async function checkBinaries(summary: Summary, targets: Target[], lock: Lock, progress: Progress) {
  // `version=path` from a ledger would run a program of this machine, outside the sandbox, to ask for its version.
  const versions = targets.flatMap(({ recorded }) => [recorded.host ?? [], recorded.bd ?? []].flat());
  const odd = versions.find((version) => valid(version) !== version);
  if (odd !== undefined) throw notFromAssay(`"${oneLine(odd)}" is not a version`);
  const specs = (binary: "host" | "bd") => new Set(targets.flatMap(({ cell }) => cell[binary] ?? []));
  for (const [binary, provide] of [["host", provideHost] as const, ["bd", provideBd] as const]) {
    for (const spec of specs(binary)) {
      const here = await provide(spec, lock, progress);
      const recorded = summary.binaries.filter(({ name, version }) => name === here.name && version === here.version);
      if (!isAvailable(here) || !recorded[0] || recorded.some(({ sha256 }) => sha256 === here.sha256)) continue;
      progress.note(explainDifference(recorded[0], here, summary.run.platform));
    }
  }
}

/** Says why a binary is not the recorded one byte for byte. Throws where it has to be. */
export function explainDifference(recorded: Recorded, here: Binary, platform: string): string {
  const title = `${here.name} ${here.version}`;
  const instead = (why: string) => `${title} has the recorded version, but is another build: ${why}.`;
  if (here.origin === "local") return instead("you named a binary with a different digest");
  if (platform !== hostPlatform()) return instead(`the run was on ${oneLine(platform)}, and this is ${hostPlatform()}`);
  if (recorded.origin === "local") return instead("the run used a local binary, which the ledger does not hold");
  if (recorded.origin === "module") return instead("the recorded one was built from its Go module");
  if (here.origin === "module") return instead("its release archive is out of reach, so it is built from its module");
  throw new AssayError(`${title} does not match the digest that the ledger records for this platform.`, {
    exitCode: ExitCode.digestMismatch,
    facts: { expected: recorded.sha256, observed: here.sha256 },
    remedy:
      "The release changed since that run, or the run had another binary. Find out which before you trust either.",
  });
}
