import { beforeAll, expect, test } from "vitest";
import { assayJson, folderWith, recordsOf } from "../support/assay.js";

const header = `import { readFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "opencode-assay";
const caught = (assert) => () => { expect(1).toBe(1); try { assert(); } catch {} };
const after = (start) => () => { expect(1).toBe(1); start(() => expect("late").toBe("early")); };
`;

const cases = `
test("late timer", after((assert) => setTimeout(assert, 150)));
test("late promise", after((assert) => delay(50).then(() => delay(50)).then(assert).catch(() => {})));
test("late read", after((assert) => readFile(new URL(import.meta.url)).then(assert)));
test("late program", after((assert) => execFile("sleep", ["0.1"], assert)));
test("late slow", after((assert) => delay(60_000).then(() => delay(60_000)).then(assert)));
test("late interval", after((assert) => { let n = 0; const timer = setInterval(() => ++n === 3 && [clearInterval(timer), assert()], 9000); }));
test("late settle", ({ settle }) => after((assert) => settle(50).then(assert))());
test("late fetch", async () => {
  const server = createServer((_, response) => void setTimeout(() => response.end(), 200).unref()).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  after((assert) => fetch("http://127.0.0.1:" + server.address().port).then(assert))();
});
test("endless", after(() => setInterval(() => {}, 1000)));
test("inside a text", () => expect(["one\\ntwo", "a secret"]).not.toContain("secret"));
test("inside an item", () => expect(Promise.resolve([{ path: "secret" }])).resolves.not.toContain("secret"));
test("inside an object", () => expect({ stdout: "a secret" }).not.toContain("secret"));
test("inside bytes", () => expect(Buffer.from("a secret")).not.toContain("secret"));
test("an equal item", () => expect([{ path: "a" }]).not.toContain({ path: "a" }));
test("a promise", () => expect(Promise.resolve(false)).toBeTruthy());
test("caught unreachable", caught(() => expect.unreachable()));
test("caught fail", caught(() => expect.fail("no")));
test("caught assert", caught(() => expect.assert.equal(1, 2)));
test("caught property", caught(() => expect(false).to.be.true));
test("caught chain", caught(() => expect("a").to.be.a("string").and.not.to.be.ok));
test("caught chainable", caught(() => expect({}).to.include.keys("a")));
test("no matcher", () => { expect(1).toBe(1); expect(false); });
test("matcher not called", () => { expect(1).toBe(1); expect(false).not.toBe; });
test("soft", async () => { expect.soft(1).toBe(2); await expect.soft(Promise.resolve(1)).resolves.toBe(3); expect(1).toBe(1); });
test("third options", () => delay(1000).then(() => expect(1).toBe(1)), { timeout: 20 });
test("third number", () => delay(1000).then(() => expect(1).toBe(1)), 20);
test("third mistyped", () => expect(1).toBe(1), { prooves: [] });
test("no body");

test("properties", () => { expect(true).to.be.true; expect([1]).to.have.length.above(0).and.not.be.empty; });
test("a time-out that is never cleared", async () => {
  expect(await Promise.race([delay(1, "first"), delay(60_000)])).toBe("first");
});
test("names", () => { expect(["read_file"]).not.toContain("read"); expect([{ path: "a" }]).not.toContain("b"); });
const ticking = async ({}, use) => { const timer = setInterval(() => {}, 50); await use(1); clearInterval(timer); };
test.extend({ own: ticking, ofFile: [ticking, { scope: "file" }] })("fixtures that tick", ({ own, ofFile }) => expect(own).toBe(ofFile));
test("polls", async () => { let n = 0; await expect.poll(() => ++n, { interval: 1 }).toBe(3); });
test("third proves", () => expect(1).toBe(1), { proves: ["R-1"] });
`;

let run: Awaited<ReturnType<typeof assayJson>>;
let records: ReturnType<typeof recordsOf>;
beforeAll(async () => {
  const cwd = folderWith({
    "assay.config.ts": 'export default { suites: { s: { hosts: [] } }, requirements: { "R-1": "One." } };',
    "a.case.ts": header + cases,
    "declared-by-timer.case.ts": `${header}setTimeout(() => test("by a timer", () => {}), 100);`,
    "declared-in-case.case.ts": `${header}test("outer", () => { expect(1).toBe(1); test("in a case", () => {}); });`,
    "much-later.case.ts": `${header}let go; const next = new Promise((resolve) => { go = resolve; });
      test("ends", after((assert) => next.then(assert).catch(() => {})));
      test("the next", async () => { go(); await delay(1); expect(1).toBe(1); });`,
  });
  run = await assayJson(cwd, ["run", "--workers", "1"]);
  records = recordsOf(cwd, run.ledger);
});

test.each([
  ...["timer", "promise", "read", "program", "slow", "interval", "settle", "fetch"].map((kind) => [
    `late ${kind}`,
    /expected 'late' to be 'early'/,
  ]),
  ...["unreachable", "fail", "assert", "property", "chain", "chainable"].map((kind) => [`caught ${kind}`, /caught/]),
  ["endless", /left a timer running/],
  ...["a text", "an item", "an object", "bytes"].map((kind) => [`inside ${kind}`, /'secret' is there/]),
  ["an equal item", /not\.toContainEqual/],
  ["a promise", /Put `await`/],
  ["no matcher", /a\.case\.ts:\d+ has no matcher/],
  ["matcher not called", /has no matcher/],
  ["soft", /expected 1 to be 2/],
  ["third options", /timed out/],
  ["third number", /timed out/],
  ["third mistyped", /prooves/],
  ["no body", /no function/],
])("%s fails", (title, reason) => {
  expect(run.result(title)).toMatchObject({ outcome: "failed", reason: expect.stringMatching(reason) });
});

test.each(["properties", "a time-out that is never cleared", "names", "fixtures that tick", "polls", "third proves"])(
  "%s passes",
  (title) => {
    expect(run.result(title)).toMatchObject({ outcome: "passed" });
  },
);

test("options count as a third argument, and a failed soft assertion is recorded as failed", () => {
  const result = (title) => records.find((record) => record.type === "result" && record.case === title);
  expect(result("third proves").proves).toEqual(["R-1"]);
  const events = records.filter(({ type, id }) => type === "event" && id === result("soft").id);
  expect(events.map(({ event }) => event.held)).toEqual([false, false, true]);
});

test("what no case can fail for is a problem of the run", () => {
  expect(records.flatMap(({ type, message }) => (type === "problem" ? message : [])).sort()).toEqual([
    expect.stringMatching(/"by a timer" was declared too late/),
    expect.stringMatching(/"in a case" was declared too late/),
    expect.stringMatching(/failed after the case "ends" had ended: expected 'late' to be 'early'/),
  ]);
});
