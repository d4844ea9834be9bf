/** What a release turned out to be. `unjudged` could not be fetched, or gave no verdict. */
export type ReleaseVerdict = "good" | "bad" | "unjudged";

export interface Boundary<Release> {
  lastGood: Release;
  firstBad: Release;
  /** The releases between those two, none of which could be judged. With any, the boundary is not exact. */
  between: Release[];
}

/**
 * Finds where good turns bad in `releases`, whose first is known to be good and whose last to be bad. No release is
 * asked about twice, and at most ⌈log2(n − 1)⌉ get a verdict: skipping one only shrinks what is left to halve.
 */
export async function findBoundary<Release>(
  releases: Release[],
  judge: (release: Release, left: number) => Promise<ReleaseVerdict>,
): Promise<Boundary<Release>> {
  const at = (index: number) => releases[index] as Release;
  let [good, bad] = [0, releases.length - 1];
  let open = [...releases.keys()].slice(1, -1);
  while (open.length > 0) {
    const middle = open[Math.floor(open.length / 2)] as number;
    const verdict = await judge(at(middle), open.length);
    if (verdict === "good") good = middle;
    if (verdict === "bad") bad = middle;
    open = open.filter((index) => index !== middle && good < index && index < bad);
  }
  return { lastGood: at(good), firstBad: at(bad), between: releases.slice(good + 1, bad) };
}
