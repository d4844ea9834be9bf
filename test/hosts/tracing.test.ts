import { execFileSync, execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { runInThisContext } from "node:vm";
import { afterAll, expect, test } from "vitest";
import { importTraced } from "../../harness/hosts/injected/import-traced.js";
import { reportBranches } from "../../harness/hosts/tracing/branches.js";
import { Clock } from "../../harness/hosts/tracing/clock.js";
import { TraceReader } from "../../harness/hosts/tracing/read.js";
import { findOriginalColumn, removeReports, reportCatches } from "../../harness/hosts/tracing/reports.js";
import { folderWith } from "../support/assay.js";

const clock = await Clock.start();
Object.assign(process.env, clock.env);
afterAll(() => clock.close());

/** Sets a plugin up as a host of that line would. `calls()` leaves out its import. */
async function setUp(plugin, line = 1, input = {}) {
  const reader = new TraceReader(join(folderWith(), "trace"));
  const module = await importTraced(async () => ({ default: plugin }), "", { plugin: "p", file: reader.file, line });
  const hooks = await (module.default.setup ?? module.default)(input);
  return { hooks, calls: () => reader.read("/").calls.slice(1) };
}

const fail = (error) => Promise.reject(error);
const recurse = () => [1].map(recurse);

test.each([
  ["a property of nothing", "bug", (nothing) => nothing.a],
  ["a TypeError that code made", "own", () => fail(new TypeError("Give an id."))],
  ["a subclass of one", "own", () => fail(new (class extends RangeError {})())],
  ["a stack overflow", "bug", recurse],
  ["JSON.parse of nothing", "bug", (nothing) => JSON.parse(nothing)],
  ["text that is no JSON", "text", () => JSON.parse("{")],
  ["text that is no pattern", "text", (_, text = "(") => new RegExp(text)],
  ["text that is no date", "text", () => new Date("soon").toISOString()],
  ["text that is no address", "text", () => new URL("here")],
  ["a missing file", "system", () => readFileSync("/no/such/file")],
  ["a missing program", "absent", () => execFileSync("no-such-program")],
  ["a command that the shell lacks", "absent", () => execSync("no-such-program", { stdio: "pipe" })],
])("%s has the origin %s", async (_, origin, run) => {
  const { hooks, calls } = await setUp(() => ({ hook: async () => run() }));

  await expect(hooks.hook()).rejects.toThrow();

  expect(calls()[1].error.origin).toBe(origin);
});

test("a crash that is the cause of an error in the plugin's own words counts as caught", async () => {
  const crash = async (nothing) => nothing.a;
  const hook = () => crash().then(undefined, (cause) => fail(new Error("It failed.", { cause })));
  const { hooks, calls } = await setUp(() => ({ hook }));

  await expect(hooks.hook()).rejects.toThrow();

  expect(calls()[1]).toMatchObject({ error: { origin: "own" }, caught: [{ origin: "bug" }] });
});

test("a 2.x set-up that returns no function has its result recorded", async () => {
  const { calls } = await setUp({ setup: () => ({ event() {} }) }, 2);

  expect(calls()[0].returned).toBe("{ event }");
});

test("catch clauses report their error, and nothing else changes", () => {
  const source = 'try{}catch{} try{}catch (e: any) {here} p.catch(f); "catch (e) {"; /catch{/; try{}catch({a}){}';

  const changed = reportCatches(source);

  expect(changed.match(/assayCaught\?\.\(\w+/g)).toEqual(["assayCaught?.(assayError", "assayCaught?.(e"]);
  expect(removeReports(changed)).toBe(source);
  expect(findOriginalColumn(changed, changed.indexOf("here") + 1)).toBe(source.indexOf("here") + 1);
});

test("each branch is reported by the first call that reaches it, and the code means what it did", async () => {
  const source = `(word) => { "use strict"; const rules = { if(x) { return x } }
    if (word !== "open") return rules.if("shut")
    switch (word) { case "open": return "here" } }`;
  const changed = reportBranches(source, false);
  const { hooks, calls } = await setUp(() => ({ "chat.message": runInThisContext(changed) }));

  expect(["a", "b", "open"].map((word) => hooks["chat.message"](word))).toEqual(["shut", "shut", "here"]);
  expect(
    calls()
      .slice(1)
      .map(({ branches = [] }) => branches.length),
  ).toEqual([2, 0, 2]);
  expect(removeReports(changed)).toBe(source);
  expect(reportBranches("if (", false)).toBe("if (");
  expect(
    reportBranches("type F = () => { a: 1 }; const f = (a: F) => { a() }", true).match(/assayReached/g),
  ).toHaveLength(1);
});

test("a loop that sleeps gets five ticks in each rest, until it is aborted", async () => {
  const stop = new AbortController();
  let ticks = 0;
  const loop = async () => {
    for (; ; ticks++) await delay(60_000, undefined, { signal: stop.signal });
  };
  await setUp(() => void loop().catch(() => {}));

  await clock.settle();
  expect(ticks).toBe(0);
  expect([await clock.advance({ first: true }), ticks]).toEqual([{ busy: true, blind: false }, 5]);
  expect([(await clock.advance({ first: false })).busy, ticks]).toEqual([false, 5]);
  expect([(await clock.advance({ first: true })).busy, ticks]).toEqual([true, 10]);
  stop.abort();
  expect((await clock.advance({ first: true })).busy).toBe(false);
});

test("time stops at a timer that calls the host", async () => {
  const fired = [];
  const plugin = ({ client }) => {
    setTimeout(() => fired.push("late"), 120_000).unref();
    setTimeout(() => client.session.prompt({ text: "Go on." }), 60_000).unref();
  };
  const { calls } = await setUp(plugin, 1, { client: { session: { prompt: async () => fired.push("prompt") } } });

  await clock.advance({ first: true });
  expect(fired).toEqual(["prompt"]);
  await clock.advance({ first: false });

  expect(fired).toEqual(["prompt", "late"]);
  expect(calls()[0].deeds).toEqual([{ kind: "asked", target: "session.prompt", detail: '[{"text":"Go on."}]' }]);
});

test("a time-out is not fired while it guards a connection, or a tool that waits for the user", async () => {
  const server = createServer().listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  let fired = 0;
  const guard = () => setTimeout(() => fired++, 60_000).unref();
  const execute = (_, { ask }) => guard() && ask();
  const hook = () => guard() && connect(server.address().port, "127.0.0.1");
  const { hooks } = await setUp(() => ({ hook, tool: { t: { execute } } }));

  hooks.tool.t.execute({}, { ask: () => new Promise(() => {}) });
  expect((await clock.advance({ first: true })).busy).toBe(false);
  const socket = hooks.hook();
  expect([(await clock.advance({ first: true })).busy, fired]).toEqual([true, 0]);
  socket.destroy();
  await clock.advance({ first: true });

  expect(fired).toBe(1);
});
