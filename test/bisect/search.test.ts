import fc from "fast-check";
import { expect, test } from "vitest";
import { rangeOf } from "../../harness/cases/bisect/bisect.js";
import { confirmEnds, judge } from "../../harness/cases/bisect/judge.js";
import { withKnownFailuresOf } from "../../harness/cases/bisect/release.js";
import { findBoundary } from "../../harness/cases/bisect/search.js";

const settings = { seed: 8, numRuns: 400 };

const histories = fc.integer({ min: 2, max: 300 }).chain((length) =>
  fc.record({
    length: fc.constant(length),
    turn: fc.integer({ min: 1, max: length - 1 }),
    broken: fc.uniqueArray(fc.integer({ min: 0, max: length - 1 })),
  }),
);

async function search(length, verdictOf) {
  const asked = [];
  const boundary = await findBoundary([...Array(length).keys()], async (release) => {
    asked.push(release);
    return verdictOf(release);
  });
  return { ...boundary, asked };
}

test("the search closes in as far as the releases allow, within the bound on runs", () =>
  fc.assert(
    fc.asyncProperty(histories, async ({ length, turn, broken }) => {
      const verdictOf = (release) => (broken.includes(release) ? "unjudged" : release < turn ? "good" : "bad");
      const known = [...Array(length).keys()].filter((one) => !broken.includes(one) || one === 0 || one === length - 1);

      const { lastGood, firstBad, between, asked } = await search(length, verdictOf);

      expect([lastGood, firstBad]).toEqual([known.findLast((one) => one < turn), known.find((one) => one >= turn)]);
      expect(between).toHaveLength(firstBad - lastGood - 1);
      expect(asked).toEqual(expect.arrayContaining(between));
      expect(new Set([0, length - 1, ...asked]).size).toBe(asked.length + 2);
      expect(asked.filter((one) => !broken.includes(one)).length).toBeLessThanOrEqual(Math.ceil(Math.log2(length - 1)));
    }),
    settings,
  ));

test("where a case breaks, is mended and breaks again, the search ends on one real boundary", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom("good", "bad")), async (inner) => {
      const verdicts = ["good", ...inner, "bad"];
      const { lastGood, firstBad } = await search(verdicts.length, (release) => verdicts[release]);
      expect([verdicts[lastGood], verdicts[firstBad], firstBad - lastGood]).toEqual(["good", "bad", 1]);
    }),
    settings,
  ));

test("a range runs from good to bad in either direction, by version and across the lines", () => {
  const published = ["1.2.9", "1.2.10", "1.18.3", "2.1.2", "2.2.5"];
  expect(rangeOf(published, "1.2.9", "2.1.2")).toEqual(["1.2.9", "1.2.10", "1.18.3", "2.1.2"]);
  expect(rangeOf(published, "2.1.2", "1.2.10")).toEqual(["2.1.2", "1.18.3", "1.2.10"]);
  expect(() => rangeOf(published, "1.2", "2.1.2")).toThrow('"1.2" is not a published release');
  expect(() => rangeOf(published, "2.1.2", "2.1.2")).toThrow("both 2.1.2");
});

const runOf = (version, outcomes, problem = undefined) => ({
  version,
  ledger: "somewhere",
  problem,
  results: Object.entries(outcomes).map(([title, outcome]) => ({
    ...{ suite: "s", file: "f", host: version, bd: null, dialect: "chat" },
    ...{ case: title, outcome, reason: "why" },
  })),
});

test("only the cases that turn between the ends are followed", () => {
  const good = runOf("1.0.0", { turns: "passed", always: "failed", never: "passed" });
  const bad = runOf("2.0.0", { turns: "failed", always: "failed", never: "passed" });
  expect(confirmEnds(good, bad).map((result) => result.case)).toEqual(["turns"]);
});

test.each([
  ["failed", "failed", 2, "1.0.0 was given as --good"],
  ["passed", "passed", 2, "2.0.0 was given as --bad"],
  ["not-applicable", "failed", 3, "1.0.0 cannot be confirmed as good"],
  ["passed", "error", 3, "2.0.0 cannot be confirmed as bad"],
  ["passed", "blocked", 3, "2.0.0 cannot be confirmed as bad"],
])("ends that gave %s and %s are refused with exit %i", (good, bad, exitCode, words) => {
  expect(() => confirmEnds(runOf("1.0.0", { a: good }), runOf("2.0.0", { a: bad }))).toThrow(
    expect.objectContaining({ exitCode, message: expect.stringContaining(words) }),
  );
});

test.each([
  [{ a: "passed", other: "failed" }, undefined, "good"],
  [{ a: "failed" }, undefined, "bad"],
  [{ a: "not-applicable", other: "passed" }, undefined, "unjudged"],
  [{ a: "error" }, undefined, "unjudged"],
  [{ other: "passed" }, undefined, "unjudged"],
  [{ a: "passed" }, "The run broke.", "unjudged"],
])("a release with %o and the problem %s is %s", (outcomes, problem, verdict) => {
  expect(judge(runOf("1.5.0", outcomes, problem), runOf("2.0.0", { a: "failed" }).results).verdict).toBe(verdict);
});

test("a known failure is accepted on every release if it is on the good one, and otherwise on none", () => {
  const knownFailures = [{ case: "old", hosts: "1.x" }, { case: "new", hosts: ">=2.2.0" }, { case: "all" }];
  expect(withKnownFailuresOf("1.19.5", { knownFailures }).knownFailures).toEqual([{ case: "old" }, { case: "all" }]);
});
