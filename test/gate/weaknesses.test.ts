import { describe, expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { githubAnnotations } from "../../harness/report/github.js";
import { htmlReport } from "../../harness/report/html.js";
import { verdictDocument } from "../../harness/report/json.js";
import { junitReport } from "../../harness/report/junit.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { verdictBlock } from "../../harness/report/terminal.js";
import { cell, gate, judged, known, weakRun, writeRun } from "../ledger/fixture.js";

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
      "The suite "live": 1 result blocked | No real model was used. Pass --live. | 1",
      "1 known failure of demo | 1 case fails, and that was accepted in advance. | 1",
      "1 requirement proven only by simulation | Every case that proves one of these used a stand-in. | 2",
      "2 results simulated | A stand-in replaced the real thing: a bd that hangs. | 2",
      "1 result reused | Copied from an earlier run on the same inputs. | 1",
      "Process isolation only | Hosts could reach the machine's files and network unseen. | 0",
    ]
  `);
});

const formats = [
  ["the terminal", ({ gate }) => [verdictBlock(gate, "run", "head")]],
  ["Markdown", (overview) => [markdownReport(overview).split("## Inputs")[0]]],
  ["HTML", (overview) => [htmlReport(overview).split('id="browse"')[0]]],
  ["JUnit", (overview) => [junitReport(overview).split("<testcase")[0]]],
  ["annotations", (overview) => [githubAnnotations(overview).split("\n")[0]]],
];

test.each([...formats, ["the terminal, after a run", ({ ran }) => [verdictBlock(ran, "run", "head")]]])(
  "coverage, warnings and weaknesses stand beside the verdict in %s",
  async (_name, render) => {
    for (const text of await withEvidence(weakRun(), (evidence) => render(overviewOf(evidence)))) {
      for (const words of [
        "tools 1/1 · hooks 1/2",
        "hook shell.env: Pass a variable",
        "AGENTS.md is sent twice",
        "No real model was used. Pass --live.",
        "2 results simulated",
        "1 result reused",
        "Process isolation only",
      ])
        expect(text).toContain(words);
    }
  },
);

/** A release that lacks a bd. R-1 has a known failure of the plugin's, and R-2 one of the host's own. */
function waitingRun() {
  const accepted = { outcome: "known-failure", knownFailures: [known] };
  const special = [accepted, accepted, { simulated: ["a stand-in"] }, {}];
  const inSuite = (draft) => (draft.case === "1" ? { ...draft, suite: "hosts" } : draft);
  return writeRun({
    cells: [cell("1.19.5", "1.0.5"), cell("2.2.5", "1.0.5")],
    cases: ["0", "1", "2", "3"].map((title, at) => ({ case: title, proves: [`R-${at + 1}`] })),
    run: { policy: { requiredBd: ["1.3.1"] } },
    result: (one) => (one.host === "2.2.5" || one.case === "2" ? special[one.case] : {}),
    edit: (drafts) =>
      drafts.flatMap((draft) => {
        if (draft.type === "run") return { ...draft, suites: [...draft.suites, { ...draft.suites[0], name: "hosts" }] };
        if (draft.type !== "plan") return inSuite(draft);
        return ["plugin", "hosts"].map((suite) => ({
          ...draft,
          suite,
          cases: draft.cases.filter((one) => (one.case === "1") === (suite === "hosts")),
        }));
      }),
  });
}

test.each(formats)(
  "what a verdict covers and waits for, and whose failures it has, stand in %s",
  async (_name, render) => {
    const [text] = await withEvidence(waitingRun(), (evidence) => render(overviewOf(evidence)));

    for (const words of [
      "All that ran holds on OpenCode 1.19.5 and 2.2.5 with bd 1.0.5, apart from 2 known failures. The release waits for bd 1.3.1.",
      "4 requirements: 1 proven, 1 proven only by simulation, 2 known to fail",
      "1 known failure of demo",
      "1 known failure of OpenCode itself",
    ])
      expect(text).toContain(words);
  },
);

test("a run stays green while the release waits, and says who judges that", async () => {
  expect(await judged(waitingRun())).toMatchObject({ exitCode: 0, meaning: expect.stringContaining("`assay gate`") });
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
