import { expect, test } from "vitest";
import { isSettled } from "../../harness/check/checker.js";
import { withEvidence } from "../../harness/gate/evidence.js";
import { createRunFolder, LedgerWriter } from "../../harness/ledger/writer.js";
import { compareLedgers } from "../../harness/report/differences.js";
import { htmlReport } from "../../harness/report/html.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { adviseUpgrades } from "../../harness/report/plugins/advice.js";
import { pluginTable } from "../../harness/report/plugins/table.js";
import { pluginsBlock } from "../../harness/report/plugins/text.js";
import { cell, HOSTILE, runRecord, scratch } from "../ledger/fixture.js";

const HOSTS = ["1.19.5", "2.2.5"];
const CHECKS = ["loads", "keeps quiet", "imports under Node", "keeps secrets"];
const UNLOADED = { loads: "failed", "keeps quiet": "blocked", "imports under Node": "blocked" };

/** By suite: the outcomes that are no pass, on the old host and on the new one, and what else sets it apart. */
function ledgerOf(plugins, setup = { yours: HOSTS[0] }) {
  const writer = new LedgerWriter(createRunFolder(scratch()));
  const suites = Object.entries(plugins).map(([name, { row = { kind: "plugin" } }]) => {
    return { name, row, files: ["c.js"], cells: HOSTS.map((host) => cell(host)), optional: false, live: false };
  });
  writer.append(runRecord({ command: "check", suites, setup }));
  for (const [
    suite,
    { on = [], silent = false, hook = "event", version = "1.0.0", subjects = undefined },
  ] of Object.entries(plugins)) {
    writer.append({
      type: "subject",
      suites: [suite],
      name: suite,
      version,
      archive: writer.putBytes(Buffer.from(suite)),
      dependencies: null,
    });
    for (const [index, host] of HOSTS.entries()) {
      for (const check of CHECKS) {
        const [id, outcome] = [
          `r${HOSTS.indexOf(host)}.${Object.keys(plugins).indexOf(suite)}.${CHECKS.indexOf(check)}`,
          on[index]?.[check] ?? "passed",
        ];
        const loaded = [
          { kind: "figure", name: "start-up: in the plugin", value: 3900, baseline: 0 },
          { kind: "figure", name: "request: tools", value: 7500, baseline: 1000 },
          { kind: "coverage", parts: [{ kind: "hook", name: hook, runs: 1 }] },
        ];
        for (const event of check === "loads" && outcome === "passed" ? loaded : [])
          writer.append({ type: "event", id, attempt: 1, ms: 0, event });
        const about = subjects ? { subjects: subjects[index] } : { subject: suite };
        const reason = outcome === "passed" ? null : "a cause";
        writer.append({
          type: "result",
          id,
          suite,
          file: "c.js",
          case: check,
          ...cell(host),
          outcome,
          reason,
          check: { why: "It matters.", desktopOnly: check === "imports under Node" },
          findings:
            outcome === "failed" ? [{ level: "failure", message: reason, code: silent ? "skipped" : undefined }] : [],
          proves: [],
          durationMs: 1,
          ...about,
        });
      }
    }
  }
  writer.seal();
  return writer.folder;
}

const adviceFor = (plugins) => withEvidence(ledgerOf(plugins), (evidence) => adviseUpgrades(pluginTable(evidence))[0]);
const quiet = { "keeps quiet": "failed" };

test("the answer for a set-up is a table, what is new, what was broken before, and the advice", async () => {
  const ledger = ledgerOf({
    beads: { on: [{}, UNLOADED] },
    "noisy.js": { on: [quiet, quiet], version: "0.0.0" },
    together: {
      row: { kind: "set" },
      on: [{ loads: "failed" }, quiet],
      subjects: [["beads", "noisy.js"], ["noisy.js"]],
    },
    "beads@2.0.0": { row: { kind: "newer", newerThan: "beads" }, version: "2.0.0" },
  });
  expect(await withEvidence(ledger, (evidence) => pluginsBlock(pluginTable(evidence)))).toMatchInlineSnapshot(`
    "              1.19.5 (yours)        2.2.5                 start-up   per request   what ran
    beads@1.0.0   ok                    does not load         +3.9 s     +6.5 KB       hooks 1/1
    noisy.js      fails "keeps quiet"   fails "keeps quiet"   +3.9 s     +6.5 KB       hooks 1/1
    together      1 conflict            ok                    +3.9 s     +6.5 KB       hooks 1/1

    New on 2.2.5
      - beads does not load: a cause. Its newer release 2.0.0 fixes this.

    Already broken on 1.19.5
      - noisy.js fails "keeps quiet": a cause.
      - beads and noisy.js conflict. "loads": a cause.

    Do not upgrade yet: beads does not load on 2.2.5. Its newer release 2.0.0 fixes this."
  `);
});

test("a cell names the worst failure, and the list gives the cause of that one", async () => {
  const ledger = ledgerOf({ a: { on: [{}, { ...quiet, "keeps secrets": "failed" }] } });
  const text = await withEvidence(ledger, (evidence) => pluginsBlock(pluginTable(evidence)));
  expect(text).toMatch(/^a@1\.0\.0 +ok +fails "keeps secrets" and 1 more /m);
  expect(text).toContain('a fails "keeps secrets" and "keeps quiet". "keeps secrets": a cause.');
});

test.each([
  ["nothing fails", [{}, {}], "yes"],
  ["a check fails on both", [quiet, quiet], "yes"],
  ["it loads on neither", [UNLOADED, UNLOADED], "undecided"],
  ["it loads on the new host only", [UNLOADED, {}], "undecided"],
  ["a check is blocked on the user's host", [{ "keeps quiet": "blocked" }, {}], "undecided"],
  ["it fails under Node only", [{}, { "imports under Node": "failed" }], "yes"],
  ["only the new host reads it, and cannot load it", [{ loads: "not-applicable" }, UNLOADED], "yes"],
  ["a check fails on the new host only", [{}, quiet], "no"],
  ["it was faulty, and now does not load", [quiet, UNLOADED], "no"],
  ["a check is blocked on the new host", [{}, { "keeps quiet": "blocked" }], "undecided"],
  ["a check broke on the new host, beside an old failure", [quiet, { ...quiet, loads: "error" }], "undecided"],
])("the advice where %s", async (_, on, upgrade) => {
  expect(await adviceFor({ a: { on } })).toMatchObject({ upgrade });
});

test("a plugin that does not load on the user's host is named with the reason, and not called broken", async () => {
  const ledger = ledgerOf({ a: { on: [UNLOADED, UNLOADED] } });
  const text = await withEvidence(ledger, (evidence) => pluginsBlock(pluginTable(evidence)));
  expect(text).toMatch(/^Undecided: .* a does not load on 1\.19\.5 in the sandbox: a cause\.$/m);
  expect(text).not.toContain("Already broken");
});

test("a plugin that was checked with stand-ins leaves the answer undecided", async () => {
  expect(await adviceFor({ a: { row: { kind: "plugin", withheld: ["token"] } } })).toMatchObject({
    upgrade: "undecided",
    sentence: expect.stringContaining("a was checked without token"),
  });
});

test("a conflict is new only if those plugins have none today", async () => {
  const set = (on) => ({
    together: {
      row: { kind: "set" },
      on,
      subjects: [
        ["a", "b"],
        ["b", "a"],
      ],
    },
  });
  expect(await adviceFor(set([quiet, quiet]))).toMatchObject({ upgrade: "yes" });
  expect(await adviceFor(set([{}, quiet]))).toMatchObject({
    sentence: "Do not upgrade yet: b and a conflict on 2.2.5.",
  });
});

test("a guard that is dropped in silence comes first", async () => {
  const on = [{}, UNLOADED];
  const { news } = await adviceFor({
    noisy: { on: [{}, quiet] },
    loud: { on },
    silent: { on, silent: true },
    guard: { on, silent: true, hook: "tool.execute.before" },
  });
  expect(news.map((line) => /^\w+/.exec(line)?.[0])).toEqual(["guard", "silent", "loud", "noisy"]);
});

test("a newer release that has the same fault is not said to fix it", async () => {
  const on = [{}, UNLOADED];
  const { sentence } = await adviceFor({
    a: { on },
    newer: { on, version: "2.0.0", row: { kind: "newer", newerThan: "a" } },
  });
  expect(sentence).toMatch(/newer release 2\.0\.0 does not load either\.$/);
});

test("in HTML a cell opens its failure, and a plugin's name stays text in both reports", async () => {
  const overview = (evidence) => [htmlReport, markdownReport].map((report) => report(overviewOf(evidence)));
  const [page, markdown] = await withEvidence(ledgerOf({ [HOSTILE]: { on: [{}, quiet] } }), overview);
  expect(page).toMatch(/id="plugins".*href="#case=r1\.0\.1">.*?fails &quot;keeps quiet&quot;/s);
  expect(page).not.toContain("<img src=x");
  expect(markdown).toMatch(/^\| &lt;img.*a\\\|b.* \| ok \| fails "keeps quiet" \| /m);
});

test("diff names the plugin that a release broke, and not the checks that this blocks", async () => {
  const [before, after] = [ledgerOf({ a: {}, b: {} }), ledgerOf({ a: {}, b: { on: [{}, UNLOADED] } })];
  const { outcomes } = await withEvidence(before, (one) => withEvidence(after, (other) => compareLedgers(one, other)));
  expect(outcomes).toMatchObject([
    { subject: "b", case: "loads", cell: "opencode 2.2.5", before: "passed", after: "failed" },
  ]);
});

const once = { madeUp: [], seen: {} };

test.each([
  ["a pass", [once], { outcome: "passed" }, true],
  ["what a failure has blocked", [once], { outcome: "blocked", blockedBy: "loads" }, true],
  ["what anything else has blocked", [once], { outcome: "blocked" }, false],
  ["a time-out, which is played twice", [once, once], { outcome: "failed" }, false],
  ["a second play with a made-up key", [once, { ...once, madeUp: ["KEY"] }], { outcome: "passed" }, true],
])("whether %s may be reused", (_, recordings, verdict, settled) => {
  expect(isSettled(recordings, [verdict])).toBe(settled);
});
