import { expect, test } from "vitest";
import { assayJson, folderWith, recordsOf } from "../support/assay.js";

const header = 'import { expect, test } from "opencode-assay";\n';
const project = (cases, config = {}) =>
  folderWith({
    "a.case.ts": header + cases,
    "assay.config.ts": `export default ${JSON.stringify({ suites: { s: { hosts: [] } }, ...config })};`,
  });
const known = (title, more = {}) => ({
  case: title,
  assertion: "named",
  reason: "A limit.",
  acceptedBy: "us",
  ...more,
});

test("a known failure excuses one named assertion, and nothing else", async () => {
  const titles = ["as known", "mended", "never reached", "and another", "misused"];
  const cwd = project(
    `test("as known", () => { expect(1, "named").toBe(2); expect(1).toBe(1); });
     test("mended", () => expect(1, "named").toBe(1));
     test("never reached", () => expect(1).toBe(1));
     test("and another", () => { expect(1, "named").toBe(2); expect(3).toBe(4); });
     test("misused", () => expect("a", "named").toBeGreaterThan(1));
     test("other version", () => expect(1, "named").toBe(2));`,
    { knownFailures: [...titles.map((title) => known(title)), known("other version", { hosts: "<2" })] },
  );
  const { results } = await assayJson(cwd, ["run"]);
  expect(results.map(({ outcome }) => outcome)).toEqual([
    "known-failure",
    "unexpected-pass",
    "unexpected-pass",
    "failed",
    "failed",
    "failed",
  ]);
  expect(results[3].reason).toContain("expected 3 to be 4");
});

test("a retry that passes makes the case flaky, and both attempts stay", async () => {
  const cwd = project('let runs = 0; test("second time", () => expect(++runs).toBe(2));');
  const run = await assayJson(cwd, ["run", "--retries", "2"]);
  expect(run).toMatchObject({
    exitCode: 1,
    results: [{ outcome: "flaky", reason: expect.stringContaining("1 to be 2") }],
  });
  const events = recordsOf(cwd, run.ledger).filter(({ type }) => type === "event");
  expect(events[0].event.at).toBe("a.case.ts:2");
  expect(events.map(({ attempt, event }) => [attempt, event.held])).toEqual([
    [1, false],
    [2, true],
  ]);
});

test.each([
  ["nothing is judged", 'test("n", ({ notApplicable }) => notApplicable("A rule."));'],
  ["a case is blocked", 'test("p", () => expect(1).toBe(1)); test("b", ({ blocked }) => blocked("No browser."));'],
  ["a file does not load", 'test("p", () => expect(1).toBe(1)); throw new Error("typo");'],
  [
    "an error escapes",
    'test("p", async ({ settle }) => { Promise.reject(new Error("late")); await settle(20); expect(1).toBe(1); });',
  ],
  [
    "a worker dies",
    'test("p", () => expect(1).toBe(1)); test("d", () => { expect(1).toBe(1); process.kill(process.pid, "SIGKILL"); });',
  ],
  [
    "a case leaves a process",
    'import { spawn } from "node:child_process"; test("p", () => expect(spawn("sleep", ["986"], { detached: true, stdio: "ignore" }).unref()).toBeUndefined());',
  ],
])("the verdict is undecided when %s", async (_, cases) => {
  expect(await assayJson(project(cases), ["run"])).toMatchObject({ verdict: "undecided", exitCode: 3 });
});

test("a narrowed run still declares everything, and what a case prints stays out of the JSON", async () => {
  const cwd = project(
    'test("one (a)", () => { console.log("noise"); expect(1).toBe(1); }); test("two", () => expect(1).toBe(2));',
  );
  const run = await assayJson(cwd, ["run", "-t", "one (a)"]);
  expect(run).toMatchObject({ exitCode: 0, results: [{ case: "one (a)" }], stderr: expect.stringContaining("noise") });
  expect(await assayJson(cwd, ["gate", run.ledger])).toMatchObject({ verdict: "undecided" });
});
