import { describe, expect, test } from "vitest";
import { coverageOf } from "../../harness/check/coverage.js";
import { judgeAll } from "../../harness/check/judge.js";
import { expectItsFailures, RECORDED, readRecorded } from "./recorded.js";

const stored = Object.fromEntries(Object.keys(RECORDED).map((name) => [name, readRecorded(name)]));
const verdictOn = (name, recordings, baseline) =>
  judgeAll(recordings, baseline).find(({ check }) => check.name === name);

test.each(Object.keys(RECORDED))("in the recording %s, each fault fails its own check", (name) => {
  expectItsFailures(name, stored[name]);
});

test.each([
  ["survives a restart", ["prompt", "restart", "prompt"], "await project.restart();"],
  ["comes to rest", ["prompt", "stop"], "await session.stop();"],
])("a failure of %s has its fewest actions, and a case", (name, history, line) => {
  const { recordings, baseline } = stored.histories;

  expect(verdictOn(name, recordings, baseline).findings).toMatchObject([
    { history, example: expect.stringContaining(line) },
  ]);
});

test("a tool that only ever returns an error has not worked", () => {
  const { recordings, baseline } = stored.healthy;
  const plugin = structuredClone(recordings[0]);
  const tool = () => coverageOf({ plugin, baseline }).find(({ name }) => name === "save");
  const before = tool();

  for (const { traced = {} } of plugin.seen.tools[0].calls) traced.output = "Error: not configured";

  expect(before.worked).toBeDefined();
  expect(tool()).toMatchObject({ refused: before.runs, worked: undefined });
});

describe("a time-out", () => {
  const {
    recordings: [sound],
    baseline,
  } = stored.healthy;
  const failure = { message: "the host did not end the turn", check: "keeps the turn", timed: true };
  const slow = { ...sound, scenarios: { ...sound.scenarios, permissions: { sessions: [], failure } } };

  test.each([
    ["in both runs fails", [slow, slow], "failed"],
    ["in the first run alone is a warning", [slow, sound], "passed"],
    ["in the second run alone decides nothing", [sound, slow], "blocked"],
  ])("%s", (_, recordings, outcome) => {
    const verdict = verdictOn("keeps the turn", recordings, baseline);

    expect(verdict.outcome).toBe(outcome);
    expect(JSON.stringify([verdict.reason, verdict.findings])).toContain(failure.message);
  });
});
