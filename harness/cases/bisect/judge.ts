import { AssayError, ExitCode, usageError } from "../../errors.js";
import { some } from "../../gate/words.js";
import { caseKey } from "../../ledger/cells.js";
import type { Result } from "../../ledger/records.js";
import { oneLine } from "../../report/text.js";
import type { ReleaseRun } from "./release.js";
import type { ReleaseVerdict } from "./search.js";

export interface JudgedRelease {
  version: string;
  verdict: ReleaseVerdict;
  /** What failed, or why there is no verdict. */
  reason: string | null;
  ledger: string | null;
}

/** Identifies a case across releases. */
export const keyOf = (result: Result): string => caseKey({ ...result, host: "any" });

// Known failures are accepted on every release alike, so whether one shows says nothing about the search.
const passes = ({ outcome }: Result) => ["passed", "known-failure", "unexpected-pass"].includes(outcome);
const fails = ({ outcome }: Result) => outcome === "failed" || outcome === "flaky";

/** The cases to follow: those that pass on the good release and fail on the bad one. Throws if there are none. */
export function confirmEnds(good: ReleaseRun, bad: ReleaseRun): Result[] {
  const failing = requireFailing(bad);
  const passing = new Set(good.results.filter(passes).map(keyOf));
  const followed = good.problem ? [] : failing.filter((result) => passing.has(keyOf(result)));
  if (followed.length > 0) return followed;
  const { verdict, reason } = judge(good, failing);
  if (verdict !== "bad") throw unjudged(good, "good", reason);
  throw new AssayError(
    `opencode ${good.version} was given as --good, and a case fails on it: ${oneLine(reason ?? "")}`,
    {
      exitCode: ExitCode.usage,
      facts: evidenceOf(good),
      remedy: "Give --good a release on which the case passes.",
    },
  );
}

/** What fails on the bad release. Throws if nothing does. */
export function requireFailing(bad: ReleaseRun): Result[] {
  const failing = bad.results.filter(fails);
  if (failing.length > 0) return failing;
  if (!bad.problem && bad.results.length === 0) {
    throw usageError("None of those cases uses a host.", "Name a case that opens a project.");
  }
  if (bad.problem || !bad.results.some(passes) || bad.results.some(({ outcome }) => outcome === "error")) {
    throw unjudged(bad, "bad", judge(bad, bad.results).reason);
  }
  throw new AssayError(`opencode ${bad.version} was given as --bad, and no case fails on it.`, {
    exitCode: ExitCode.usage,
    facts: evidenceOf(bad),
    remedy: "Give --bad a release on which the case fails. --good may be the newer of the two.",
  });
}

/** Bad if a followed case fails. Good only if every one of them passes, in a run that ended well. */
export function judge({ version, ledger, results, problem }: ReleaseRun, followed: Result[]): JudgedRelease {
  const own = followed.map((one) => ({ one, result: results.find((result) => keyOf(result) === keyOf(one)) }));
  const step = (verdict: ReleaseVerdict, reason: string | null): JudgedRelease => ({
    version,
    verdict,
    reason,
    ledger,
  });
  const failed = own.flatMap(({ result }) => (result && fails(result) ? `"${result.case}": ${result.reason}` : []));
  if (failed.length > 0) return step("bad", some(failed, 2));
  const open = own.flatMap(({ one, result }) => {
    if (!result) return `"${one.case}" did not run.`;
    return passes(result) ? [] : `"${one.case}": ${result.outcome}: ${result.reason}`;
  });
  return problem || open.length > 0 ? step("unjudged", problem ?? some(open, 2)) : step("good", null);
}

const evidenceOf = ({ ledger }: ReleaseRun): Record<string, string> => (ledger ? { ledger } : {});

const unjudged = (end: ReleaseRun, name: "good" | "bad", reason: string | null): AssayError =>
  new AssayError(`opencode ${end.version} cannot be confirmed as ${name}: ${oneLine(reason ?? "")}`, {
    exitCode: ExitCode.undecided,
    facts: evidenceOf(end),
    remedy: `Fix that, or give --${name} another release.`,
  });
