import { expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { judgeRun } from "../../harness/gate/verdict.js";
import { packageRoot } from "../../harness/package.js";
import { describeCheck, summarizeCheck } from "../../harness/report/check.js";
import { htmlReport } from "../../harness/report/html.js";
import { verdictDocument } from "../../harness/report/json.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { HOSTILE, lines, writeRun } from "../ledger/fixture.js";

const RESTART = "survives a restart";
const tool = (name, runs = 1, refused = 0) => ({ kind: "tool", name, runs, refused });

/** `results` changes the result of "loads" or of one other check, by "<check> on <host>". */
function check(results = {}, coverage = {}) {
  const changes = (one) => results[`${one.case} on ${one.host}`] ?? {};
  const folder = writeRun({
    cases: ["loads", RESTART].map((name) => ({ case: name, proves: [] })),
    run: { command: "check" },
    result: (one) => ({ check: { why: "Users lose their work.", mayBeDeliberate: true }, ...changes(one) }),
    events: (one) => [
      ...(one.case === "loads" ? [{ kind: "coverage", parts: [tool("ticket")], ...coverage }] : []),
      ...(changes(one).findings ?? []).flatMap(({ level, message }) =>
        level === "warning" ? { kind: "warning", text: message } : [],
      ),
    ],
  });
  return withEvidence(folder, (evidence) => {
    const { ledger, summary } = evidence;
    const judgement = judgeRun(summary);
    return {
      text: describeCheck(ledger, summary, judgement).replaceAll(folder, "<ledger>").replaceAll(packageRoot, "<assay>"),
      json: JSON.parse(JSON.stringify({ ...verdictDocument(ledger, summary, judgement), ...summarizeCheck(summary) })),
      reports: () => [htmlReport, markdownReport].map((report) => report(overviewOf(evidence))),
    };
  });
}

const failed = (finding) => ({
  outcome: "failed",
  reason: "a sentence",
  failure: { message: "a sentence", observed: finding.message },
  findings: [{ level: "failure", ...finding }],
});
const forgets = {
  message: "the plugin forgets its ticket",
  remedy: "Store the ticket",
  history: ["prompt", "restart"],
  story: ["You send a prompt.", "You restart OpenCode."],
  example: 'test("remembers", () => {\n});',
};
const warned = { findings: [{ level: "warning", message: "A note is sent twice.", story: ["You fork."] }] };

test("no line of a case is a command to CI", async () => {
  const { text } = await check({ [`${RESTART} on 2.2.5`]: failed({ ...forgets, example: "test(`\n  ::error::x`);" }) });

  expect(text).toContain("::error::x");
  expect(text).not.toMatch(/^\s*::/m);
});

test("a failure is printed with its story and its case, and a warning with its story", async () => {
  const { text } = await check({
    [`${RESTART} on 1.19.5`]: failed(forgets),
    [`${RESTART} on 2.2.5`]: failed(forgets),
    "loads on 2.2.5": warned,
  });

  expect(text.split("\n\nsubject")[0]).toMatchInlineSnapshot(`
    "opencode 1.19.5  not qualified   1 passed, 1 failed   tools 1/1
    opencode 2.2.5   not qualified   1 passed, 1 failed   tools 1/1

    FAILED  survives a restart   (opencode 1.19.5, 2.2.5)
      seen      the plugin forgets its ticket
      story     You send a prompt.
              │ You restart OpenCode.
      why       Users lose their work.
      fix       Store the ticket. If the plugin does this on purpose, add --allow "survives a restart"
      case      test("remembers", () => {
                });
      docs      <assay>/docs/checks.md#survives-a-restart

      evidence  assay show '<ledger>' 'survives a restart' --host 1.19.5
      replay    assay replay '<ledger>' 'survives a restart' --host 1.19.5

    WARNING  (opencode 2.2.5)
      seen      A note is sent twice.
      story     You fork."
  `);
});

test("a long case is printed whole", async () => {
  const { text } = await check({ [`${RESTART} on 2.2.5`]: failed({ ...forgets, example: lines(50) }) });

  expect(text.match(/of a long text/g)).toHaveLength(50);
});

test("JSON has a finding for each failure and warning, and none for what was allowed", async () => {
  const { json } = await check({
    "loads on 1.19.5": { outcome: "failed", reason: "The host ended." },
    [`${RESTART} on 1.19.5`]: { ...failed(forgets), outcome: "known-failure" },
    "loads on 2.2.5": warned,
    [`${RESTART} on 2.2.5`]: failed(forgets),
  });

  const [subject, { message, history }] = ["demo", forgets];
  expect(json.findings).toEqual([
    { subject, host: "1.19.5", check: "loads", level: "failure", message: "The host ended." },
    { subject, host: "2.2.5", check: "loads", level: "warning", message: "A note is sent twice." },
    { subject, host: "2.2.5", check: RESTART, level: "failure", message, history },
  ]);
});

test("a plugin for 1.x only gets one line, and what that blocks gets none", async () => {
  const { text } = await check({
    "loads on 2.2.5": failed({ message: "any words", code: "other-line" }),
    [`${RESTART} on 2.2.5`]: { outcome: "blocked", reason: "any words", blockedBy: "loads" },
  });

  expect(text).toContain("Written for 1.x only: export default { id, server, setup }");
  expect(text).not.toContain("any words");
});

test("a finding reaches every report, as text", async () => {
  const finding = { message: HOSTILE, remedy: "Mend it", story: ["You fork.", HOSTILE], example: HOSTILE };

  const { text, reports } = await check({ [`${RESTART} on 2.2.5`]: failed(finding), "loads on 2.2.5": warned });

  for (const report of [text, ...reports()]) expect(report).toMatch(/Users lose their work/);
  for (const report of [text, ...reports()]) expect(report).toMatch(/You fork\..*Mend it\./s);
  expect(reports()[0]).not.toContain("<img src=x");
  expect(text).not.toMatch(/^::|##\[|\0/m);
});

test("only a tool that worked is counted", async () => {
  const { text } = await check({}, { parts: [tool("a", 2, 1), tool("b", 2, 2), tool("c", 0)] });

  expect(text).toContain("tools 1/3 (1 never worked, 1 never ran)");
});

test.each([
  [["ACME_KEY"], "ACME_KEY. Supply what it needs: --env ACME_KEY"],
  [[".acme/config"], ".acme/config. Supply what it needs: --project <folder>"],
  [["ACME_KEY", "acme.json"], "ACME_KEY; acme.json. Supply what it needs: --project <folder> --env ACME_KEY"],
])("a plugin that looked for %j and did nothing is undecided", async (lookedFor, advice) => {
  const { text, json } = await check({}, { lookedFor });

  expect(json).toMatchObject({ verdict: "undecided", remarks: [] });
  expect(text).toContain(`${advice}\n`);
});

test("a plugin that looked for nothing and did nothing qualifies, with a remark", async () => {
  const { text, json } = await check({}, { lookedFor: [] });

  expect(json).toMatchObject({ verdict: "qualified", remarks: [expect.stringContaining("no effect at all")] });
  expect(text).toContain("no effect at all on opencode 1.19.5 and 2.2.5");
});
