import fc from "fast-check";
import { expect, test } from "vitest";
import { foldAttempts } from "../../harness/cases/runner/results.js";

const outcomes = fc.array(
  fc.constantFrom("passed", "failed", "known-failure", "unexpected-pass", "blocked", "not-applicable", "error"),
  { minLength: 1, maxLength: 5 },
);
const holds = (outcome) => outcome === "passed" || outcome === "known-failure";

function fold(list, state, trials = undefined) {
  const attempts = list.map((outcome) => ({ type: "attempt", firstError: 0, outcome, reason: null }));
  return foldAttempts(attempts, { state, failures: [], meta: { proves: [], needsHost: false, trials } }).outcome;
}

test("without trials, a case holds only if it ran once and held", () => {
  fc.assert(
    fc.property(outcomes, fc.constantFrom("passed", "failed", "skipped"), (list, state) => {
      expect(holds(fold(list, state))).toBe(list.length === 1 && holds(list[0]) && state === "passed");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a live case holds exactly when enough of its trials did, and fails only when too many failed", () => {
  fc.assert(
    fc.property(outcomes, fc.integer({ min: 1, max: 5 }), (list, wanted) => {
      const passes = Math.min(wanted, list.length);
      const against = list.filter((outcome) => outcome === "failed" || outcome === "unexpected-pass").length;
      const outcome = fold(list, list.includes("failed") ? "failed" : "passed", { runs: list.length, passes });
      expect(holds(outcome)).toBe(list.filter(holds).length >= passes);
      expect(outcome === "failed" || outcome === "unexpected-pass").toBe(list.length - against < passes);
    }),
    { seed: 1, numRuns: 500 },
  );
});
