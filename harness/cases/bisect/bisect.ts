import compare from "semver/functions/compare.js";
import { usageError } from "../../errors.js";
import { withEach } from "../../gate/evidence.js";
import { count, some } from "../../gate/words.js";
import type { Result } from "../../ledger/records.js";
import { loadLock } from "../../provision/index.js";
import { oneLine } from "../../report/text.js";
import { type ComparedCase, compareResults, type StoredResult } from "../replay/compare.js";
import { confirmEnds, type JudgedRelease, judge, keyOf, requireFailing } from "./judge.js";
import { type BisectRequest, type ReleaseRun, runRelease, withKnownFailuresOf } from "./release.js";
import { findBoundary } from "./search.js";

export interface Bisection {
  /** False where releases that could not be judged lie between the two. */
  found: boolean;
  lastGood: string;
  firstBad: string;
  between: string[];
  /** How many releases the range has, with its ends, and how many of them got a verdict. */
  releases: number;
  runs: number;
  /** In the order in which they were tried. */
  steps: JudgedRelease[];
  steppedOver: JudgedRelease[];
  /** Each case whose outcome changes, on the last good release and on the first bad one. */
  comparisons: ComparedCase[];
}

/** The published releases from `good` to `bad`, in that direction. */
export function rangeOf(published: string[], good: string, bad: string): string[] {
  const unknown = [good, bad].find((version) => !published.includes(version));
  if (unknown !== undefined) {
    const remedy = `Name one of the ${published.length} releases for this platform, from ${published[0]} to ${published.at(-1)}.`;
    throw usageError(`"${oneLine(unknown)}" is not a published release of OpenCode.`, remedy);
  }
  if (good === bad) throw usageError(`--good and --bad are both ${good}.`, "Name two releases.");
  const ordered = published.toSorted((one, other) => compare(one, other) * compare(bad, good));
  return ordered.slice(ordered.indexOf(good), ordered.indexOf(bad) + 1);
}

/** Confirms both ends of the range, and searches between them. */
export async function bisect(
  given: BisectRequest,
  range: string[],
  onStep: (step: JudgedRelease) => void,
): Promise<Bisection> {
  const [good, bad] = [range[0], range.at(-1)] as [string, string];
  const lock = given.lock ?? (await loadLock(given.command === "run" ? given.root : process.cwd()));
  const request = { ...given, lock, config: withKnownFailuresOf(good, given.config) };
  const filesOf = (results: Result[]) => [...new Set(results.map(({ file }) => file))];
  const badEnd = await runRelease(request, bad);
  const failing = requireFailing(badEnd);
  const goodEnd = await runRelease(request, good, filesOf(failing));
  const followed = confirmEnds(goodEnd, badEnd);
  const ignored = failing.filter((result) => !followed.includes(result)).map((result) => `"${result.case}"`);
  if (ignored.length > 0)
    request.progress.note(
      oneLine(`These cases are left out, because they do not pass on ${good} either: ${some(ignored)}.`),
    );

  const releaseRuns = new Map<string, ReleaseRun>();
  const steps: JudgedRelease[] = [];
  const take = (done: ReleaseRun): JudgedRelease["verdict"] => {
    const step = judge(done, followed);
    releaseRuns.set(done.version, done);
    steps.push(step);
    onStep(step);
    return step.verdict;
  };
  for (const end of [goodEnd, badEnd]) take(end);
  const { lastGood, firstBad, between } = await findBoundary(range, async (version, left) => {
    request.progress.note(`Trying opencode ${version}, of ${count(left, "release")} left`);
    return take(await runRelease(request, version, filesOf(followed)));
  });
  const steppedOver = steps.filter(({ verdict }) => verdict === "unjudged");
  const comparisons = await compareBoundary(
    [lastGood, firstBad].map((version) => releaseRuns.get(version) as ReleaseRun),
    followed,
  );
  const runs = steps.length - steppedOver.length;
  const found = between.length === 0;
  return { found, lastGood, firstBad, between, releases: range.length, runs, steps, steppedOver, comparisons };
}

function compareBoundary(ends: ReleaseRun[], followed: Result[]): Promise<ComparedCase[]> {
  return withEach(
    ends.map(({ ledger }) => ledger as string),
    (both) =>
      followed.flatMap((one) => {
        const [before, after] = both.flatMap(({ ledger, summary }): StoredResult[] =>
          summary.results.flatMap((result) => (result.host && keyOf(result) === keyOf(one) ? { ledger, result } : [])),
        );
        return before && after?.result.failure ? compareResults(before, after) : [];
      }),
  );
}
