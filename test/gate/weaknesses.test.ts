import { describe, expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { githubAnnotations } from "../../harness/report/github.js";
import { htmlReport } from "../../harness/report/html.js";
import { verdictDocument } from "../../harness/report/json.js";
import { junitReport } from "../../harness/report/junit.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { verdictBlock } from "../../harness/report/terminal.js";
import { gate, judged, weakRun, writeRun } from "../ledger/fixture.js";

const part = (kind, name, runs, more = {}) => ({ kind, name, runs, ...more });
const withParts = (...parts) =>
  writeRun({ events: (one) => (one.case === "opens" ? [{ kind: "coverage", parts }] : []) });

test("each weakness has its count, its reason and its results", async () => {
  const { verdict, weaknesses } = await gate(weakRun());

  expect(verdict).toBe("qualified");
  expect(weaknesses.map(({ title, reason, ids }) => `${title} | ${reason} | ${ids.length}`)).toMatchInlineSnapshot(`
    [
      "1 part never ran on opencode 1.19.5 and 2.2.5 | hook shell.env: Pass a variable with --env. | 2",
      "Warning on opencode 1.19.5 and 2.2.5 | AGENTS.md is sent twice. | 2",
      "The suite "live": 1 result blocked | No real model was used. | 1",
      "1 known failure | 1 case fails, and that was accepted in advance. | 1",
      "1 requirement proven only by simulation | Every case that proves one of these used a stand-in. | 2",
      "2 results simulated | A stand-in replaced the real thing: a bd that hangs. | 2",
      "1 result reused | Copied from an earlier run on the same inputs. | 1",
      "Process isolation only | Hosts could reach the machine's files and network unseen. | 0",
    ]
  `);
});

test.each([
  ["the terminal", ({ gate, ran }) => [gate, ran].map((judgement) => verdictBlock(judgement, "run", "head"))],
  ["Markdown", (overview) => [markdownReport(overview).split("## Inputs")[0]]],
  ["HTML", (overview) => [htmlReport(overview).split('id="browse"')[0]]],
  ["JUnit", (overview) => [junitReport(overview).split("<testcase")[0]]],
  ["annotations", (overview) => [githubAnnotations(overview).split("\n")[0]]],
])("coverage, warnings and weaknesses stand beside the verdict in %s", async (_name, render) => {
  for (const text of await withEvidence(weakRun(), (evidence) => render(overviewOf(evidence)))) {
    for (const words of [
      "tools 1/1 · hooks 1/2",
      "hook shell.env: Pass a variable",
      "AGENTS.md is sent twice",
      "No real model was used",
      "2 results simulated",
      "1 result reused",
      "Process isolation only",
    ])
      expect(text).toContain(words);
  }
});

test("JSON has the coverage of each host, summed over its cases", async () => {
  const folder = writeRun({ events: () => [{ kind: "coverage", parts: [part("tool", "ticket", 2)] }] });

  const { coverage } = await withEvidence(folder, (evidence) =>
    verdictDocument(evidence.ledger, evidence.summary, overviewOf(evidence).ran),
  );

  expect(coverage).toEqual(
    ["1.19.5", "2.2.5"].map((host) => ({ subject: "demo", host, parts: [part("tool", "ticket", 4)] })),
  );
});

describe("a plugin whose checks all pass", () => {
  test.each([
    ["registered nothing", []],
    ["could not be run: tool b", [part("tool", "a", 1), part("tool", "b", 0)]],
    ["could not be run: command a", [part("hook", "event", 9), part("command", "a", 0)]],
    ["could not be run: loader acme", [part("loader", "acme", 0)]],
    ["no tool that was seen to work", [part("tool", "a", 3, { refused: 3 }), part("hook", "event", 9)]],
    ["never seen to work", [part("command", "a", 1, { refused: 1 }), part("hook", "command.transform", 1)]],
  ])("is undecided: %s", async (reason, parts) => {
    const folder = withParts(...parts);
    for (const { verdict, reasons } of [await judged(folder), await gate(folder)])
      expect([verdict, reasons[0]]).toEqual(["undecided", expect.stringContaining(reason)]);
  });

  test.each([
    ["never-ran", [part("tool", "a", 1), part("hook", "shell.env", 0)]],
    ["only-refused", [part("tool", "a", 3, { refused: 3 }), part("tool", "b", 3, { refused: 2 })]],
    ["only-refused", [part("command", "a", 1, { refused: 1 }), part("hook", "experimental.chat.system.transform", 1)]],
  ])("qualifies with a weakness: %s", async (kind, parts) => {
    expect(await gate(withParts(...parts))).toMatchObject({ verdict: "qualified", weaknesses: [{ kind }] });
  });
});
