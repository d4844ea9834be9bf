import { expect, onTestFinished, test, vi } from "vitest";
import { createProgress } from "../../harness/cli/progress.js";

test("without a terminal, a step is announced once, and a long one gets ever rarer reminders", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines = [];
  const step = createProgress({ write: (line) => lines.push(line) }).step("Running cases");

  vi.advanceTimersByTime(61_000);
  step.update("3 finished");
  vi.advanceTimersByTime(200_000);
  step.done();
  vi.advanceTimersByTime(1_000_000);

  expect(lines).toEqual([
    "Running cases\n",
    "  still running cases (after 60 s)\n",
    "  still running cases: 3 finished (after 120 s)\n",
    "  still running cases: 3 finished (after 240 s)\n",
  ]);
});
