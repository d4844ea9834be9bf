import compare from "semver/functions/compare.js";
import { usageError } from "../errors.js";
import { withEach } from "../gate/evidence.js";
import { count, some } from "../gate/words.js";
import type { Result } from "../ledger/records.js";
import { loadLock } from "../provision/index.js";
import { type Comparison, compareResults, type Side } from "../replay/compare.js";
import { oneLine } from "../report/text.js";
import type { RunRequest } from "../runner/request.js";
import { confirmEnds, judge, keyOf, requireFailing, type Step } from "./judge.js";
import { type Probe, probe, withKnownFailuresOf } from "./probe.js";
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
  steps: Step[];
  steppedOver: Step[];
  /** Each case that turns, on the last good release and on the first bad one. */
  comparisons: Comparison[];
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
export async function bisect(given: RunRequest, range: string[], onStep: (step: Step) => void): Promise<Bisection> {
  const [good, bad] = [range[0], range.at(-1)] as [string, string];
  const lock = given.lock ?? (await loadLock(given.command === "run" ? given.root : process.cwd()));
  const request = { ...given, lock, config: withKnownFailuresOf(good, given.config) };
  const filesOf = (results: Result[]) => [...new Set(results.map(({ file }) => file))];
  const badEnd = await probe(request, bad);
  const failing = requireFailing(badEnd);
  const goodEnd = await probe(request, good, filesOf(failing));
  const followed = confirmEnds(goodEnd, badEnd);
  const ignored = failing.filter((result) => !followed.includes(result)).map((result) => `"${result.case}"`);
  if (ignored.length > 0)
    request.progress.note(oneLine(`Left out, for it does not pass on ${good}: ${some(ignored)}.`));

  const probes = new Map<string, Probe>();
  const steps: Step[] = [];
  const take = (done: Probe): Step["verdict"] => {
    const step = judge(done, followed);
    probes.set(done.version, done);
    steps.push(step);
    onStep(step);
    return step.verdict;
  };
  for (const end of [goodEnd, badEnd]) take(end);
  const { lastGood, firstBad, between } = await findBoundary(range, async (version, left) => {
    request.progress.note(`Trying opencode ${version}, of ${count(left, "release")} left`);
    return take(await probe(request, version, filesOf(followed)));
  });
  const steppedOver = steps.filter(({ verdict }) => verdict === "unjudged");
  const comparisons = await compareSides(
    [lastGood, firstBad].map((version) => probes.get(version) as Probe),
    followed,
  );
  const runs = steps.length - steppedOver.length;
  const found = between.length === 0;
  return { found, lastGood, firstBad, between, releases: range.length, runs, steps, steppedOver, comparisons };
}

function compareSides(sides: Probe[], followed: Result[]): Promise<Comparison[]> {
  return withEach(
    sides.map(({ ledger }) => ledger as string),
    (both) =>
      followed.flatMap((one) => {
        const [before, after] = both.flatMap(({ ledger, summary }): Side[] =>
          summary.results.flatMap((result) => (result.host && keyOf(result) === keyOf(one) ? { ledger, result } : [])),
        );
        return before && after?.result.failure ? compareResults(before, after) : [];
      }),
  );
}
