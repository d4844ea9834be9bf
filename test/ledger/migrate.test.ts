import { join } from "node:path";
import { expect, test } from "vitest";
import { readUses } from "../../harness/cases/init/uses.js";
import { migrateChecks } from "../../harness/ledger/migrate.js";
import { withLedger } from "../../harness/ledger/read.js";
import { summarize } from "../../harness/ledger/summary.js";
import { repository } from "../support/assay.js";

const read = (format) => withLedger(join(repository, "fixtures", format, "failed-check.tgz"), summarize);
const old = (name, outcome, more = {}, ...events) => ({
  result: { suite: "check", file: "checks.case.js", host: "2.2.5", case: name, outcome, reason: null, ...more },
  events,
});
const migrate = (...all) => migrateChecks(all, String);
const figure = (name, value) => ({ kind: "figure", name, value });

test("a check in format 2 has its finding, its case and the call that worked", async () => {
  const summary = await read("format-2");

  expect(summary.results.find(({ outcome }) => outcome === "failed")).toMatchObject({
    check: { why: "The model is offered a tool that does not work, and users pay for each try." },
    findings: [
      {
        level: "failure",
        message: expect.stringMatching(/^the tool "broken"/),
        remedy: expect.stringMatching(/^Handle that input.*defaults\.$/),
        example: expect.stringMatching(/^test\(.*\}\);$/s),
      },
    ],
  });
  expect(summary.results.filter(({ check }) => check.desktopOnly)).toHaveLength(2);
  expect(readUses(summary).uses).toEqual([{ kind: "tool", name: "ticket", input: {} }]);
});

test("a check in format 1 has its finding", async () => {
  expect((await read("format-1")).results.find(({ outcome }) => outcome === "failed")).toMatchObject({
    check: { mayBeDeliberate: true },
    findings: [{ level: "failure", remedy: expect.any(String) }],
  });
});

test.each([
  ["other-line", old("loads", "failed", { failure: { message: "", observed: "the wrong shape for OpenCode 2.x" } })],
  ["skipped", old("loads", "failed", { reason: "Not read." }, figure("load", "skipped"))],
])("a finding gets the code %s", (code, one) => {
  expect(migrate(one)[0].result.findings).toMatchObject([{ code }]);
});

test("a blocked check names the check that blocks it, if one does", () => {
  const results = migrate(
    old("keeps the turn", "failed"),
    old("a", "blocked", { reason: 'Nothing can be judged while the check "starts" fails.' }),
    old("b", "blocked", { reason: "A turn failed before this could be judged. Fix the failed check." }),
    old("c", "blocked", { reason: "There are no namespaces." }),
  );

  expect(results.map(({ result }) => result.blockedBy)).toEqual([undefined, "starts", "keeps the turn", undefined]);
});

test("a warning becomes a finding, and a lack of effect a fact of the coverage", () => {
  const events = [figure("effect", "none"), { kind: "coverage", parts: [] }, { kind: "warning", text: "Odd." }];

  expect(migrate(old("loads", "passed", {}, ...events))).toMatchObject([
    { result: { findings: [{ level: "warning", message: "Odd." }] }, events: [{ lookedFor: [] }, { text: "Odd." }] },
  ]);
});

test("a user's case and a typed check stay as they are", () => {
  const all = [old("runs under Node", "failed", { file: "a.case.js" }), old("loads", "failed", { findings: [] })];

  expect(migrate(...all)).toEqual(all);
});
