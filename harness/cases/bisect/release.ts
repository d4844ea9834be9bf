import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import type { Config } from "../../config/schema.js";
import { AssayError, ExitCode } from "../../errors.js";
import { withEvidence } from "../../gate/evidence.js";
import { checkEnding } from "../../gate/outcomes.js";
import type { Result } from "../../ledger/records.js";
import { type Lock, newestOfEachLine, provideHost } from "../../provision/index.js";
import { versionOf } from "../runner/matrix.js";
import type { RunRequest } from "../runner/request.js";

/** What is repeated on each release. `run` runs cases or checks, and gives their ledger. */
export interface BisectRequest extends RunRequest {
  run(request: RunRequest): Promise<string>;
}

/** What one release did. */
export interface ReleaseRun {
  version: string;
  /** Null where the release could not be fetched. */
  ledger: string | null;
  /** Of the cases that need a host. */
  results: Result[];
  /** Why no pass on this release counts. */
  problem?: string;
}

/** Runs a request on one release, and only on these of its files if any are given. */
export async function runRelease(
  request: BisectRequest & { lock: Lock },
  version: string,
  files?: string[],
): Promise<ReleaseRun> {
  const problem = await whyUnfetchable(version, request);
  if (problem) return { version, ledger: null, results: [], problem };
  const ledger = await request.run({
    ...request,
    config: declaring(request.config, version, request.lock),
    selection: {
      ...request.selection,
      ...(files && { files: files.map((file) => join(request.root, file)) }),
      hosts: [version],
      keepsCell: (_, { host }) => host !== null,
    },
    fresh: true,
  });
  return withEvidence(ledger, ({ summary }) => {
    if (summary.problems.some(({ cause }) => cause === "interrupted")) {
      const remedy = "Start again from the nearest good and bad releases above. What was fetched is in the cache.";
      throw new AssayError("The bisect was interrupted.", { exitCode: ExitCode.undecided, remedy });
    }
    const results = summary.results.filter(({ host }) => host !== null);
    return { version, ledger, results, problem: checkEnding(summary).gaps?.[0] };
  });
}

/**
 * A known failure says on which hosts something fails, which is what a bisect is there to find out. So one that is
 * accepted on the good release is accepted on all, and the others on none.
 */
export function withKnownFailuresOf(good: string, config: Config): Config {
  const accepted = config.knownFailures.filter(({ hosts = "*" }) => satisfies(good, hosts));
  return { ...config, knownFailures: accepted.map(({ hosts: _, ...entry }) => entry) };
}

// The declared matrix only grows, so that the ledger of one step cannot pass the gate for the whole.
function declaring(config: Config, version: string, lock: Lock): Config {
  const suites = Object.entries(config.suites).map(([name, suite]) => {
    const { hosts = newestOfEachLine(lock) } = suite;
    const isDeclared = hosts.length === 0 || hosts.map(versionOf).includes(version);
    return [name, isDeclared ? suite : { ...suite, hosts: [...hosts, version] }];
  });
  return { ...config, suites: Object.fromEntries(suites) };
}

// A wrong digest ends the search.
async function whyUnfetchable(version: string, { lock, progress }: RunRequest & { lock: Lock }) {
  try {
    const host = await provideHost(version, lock, progress);
    return "unavailable" in host ? host.unavailable : undefined;
  } catch (error) {
    if (error instanceof AssayError && error.exitCode !== ExitCode.digestMismatch) return error.message;
    throw error;
  }
}
