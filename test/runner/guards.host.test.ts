import { beforeAll, describe, expect, test } from "vitest";
import { assayJson, bothLines, folderWith, HOSTS, recordsOf } from "../support/assay.js";

const hollow = `
import { call, expect, say, shell, test, unreached } from "opencode-assay";
import { test as plainTest } from "vitest";
const turn = async (project, steps) => (await project.session()).prompt("go", steps);

test("the design's example", async ({ open }) => {
  const project = await open({ permissions: [{ tool: "shell", pattern: "touch secret*", effect: "deny" }] });
  const { calls } = await turn(project, [shell("touch control"), shell("touch secret"), say("done")]);
  expect(calls.map((call) => call.status)).toEqual(["completed", "denied"]);
  expect(await project.changes()).toEqual([{ path: "control", change: "added" }]);
});
test("wrong assertion", async ({ open }) => {
  const { calls } = await turn(await open(), [shell("echo E$((40 + 2))"), say("done")]);
  expect(calls[0].output).toBe("E43");
});
test("plugin throws, and the case catches it", async ({ open }) => {
  await open({ plugins: [{ source: "throw new Error('boom')" }] }).catch(() => {});
  expect(1).toBe(1);
});
test("plugin exports nothing", async ({ open }) => {
  expect(await open({ plugins: [{ source: "export {};" }] })).toBeDefined();
});
test("set-up throws", async ({ open }) => {
  const source = "const fail = () => { throw new Error('boom') }; export default { id: 'x', setup: fail, server: fail };";
  expect(await open({ plugins: [{ source }] })).toBeDefined();
});
test("command missing", async ({ open }) => {
  const { requests } = await (await (await open()).session()).command("review-it", "", []);
  expect(requests[0].text).toContain("Review");
});
test("config ignored", async ({ open }) => {
  expect(await open({ config: { permisions: [] } })).toBeDefined();
});
test("option mistyped", async ({ open }) => {
  expect(await open({ permisions: [] })).toBeDefined();
});
test("step unused", async ({ open }) => {
  expect(await turn(await open(), [say("done"), shell("touch never")])).toBeDefined();
});
test("step declared unreached", async ({ open }) => {
  expect((await turn(await open(), [say("done"), unreached(shell("touch never"))])).text).toBe("done");
});
test("request unscripted", async ({ open }) => {
  expect(await turn(await open(), [shell("true")])).toBeDefined();
});
test("prompt unanswered", async ({ open }) => {
  const project = await open({ permissions: [{ tool: "shell", pattern: "*", effect: "ask" }] });
  expect(await turn(project, [shell("touch a")])).toBeDefined();
});
test("no assertion", async ({ open }) => {
  expect(await turn(await open(), [say("done")]));
});
test("no project", async ({ open }) => expect(open).toBeDefined());
test("process left", async ({ open }) => {
  const { calls } = await turn(await open(), [shell("env -i setsid sleep 987 >/dev/null 2>&1 &"), say("done")]);
  expect(calls[0].status).toBe("completed");
});
test("host crashes", async ({ open }) => {
  const source = "const die = () => process.exit(7); export default { id: 'x', setup: die, server: die };";
  expect(await open({ plugins: [{ source }] })).toBeDefined();
});
test("expected crash while a step answers", async ({ open }) => {
  const source = "const quit = { name: 'quit', description: 'Quits', args: {}, input: { type: 'object' }, execute: () => process.exit(7) };" +
    "export default { id: 'x', setup: async (ctx) => void (await ctx.tool?.transform((tools) => tools.add(quit))), server: async () => ({ tool: { quit } }) };";
  const project = await open({ plugins: [{ source }], expects: { hostFailure: true } });
  const step = call("quit");
  let answered;
  const afterCrash = (context) => (answered = turn(project, [step]).catch(() => step.answer(context)));
  await expect(turn(project, [{ ...step, answer: afterCrash }])).rejects.toThrow("exited with code 7");
  await answered.catch(() => {});
});
test("after the crash", async ({ open }) => {
  expect((await turn(await open(), [say("done")])).text).toBe("done");
});
test("plugin floods", async ({ open }) => {
  const source = "const flood = () => { for (let i = 0; i < 30000; i++) console.log('x'.repeat(1000)); };" +
    "export default { id: 'x', setup(ctx) { if (ctx.session) flood(); }, async server() { flood(); return {}; } };";
  expect((await turn(await open({ plugins: [{ source }] }), [say("done")])).text).toBe("done");
});
test("tool floods", async ({ open }) => {
  // 1.x stops reading when the command ends, so the command waits until the host has saved all of its output.
  const untilSaved = "until grep -rqsx 699999 $HOME/.local/share/opencode; do sleep 0.1; done";
  const { calls } = await turn(await open(), [shell("seq 700000; " + untilSaved), say("done")]);
  expect(calls[0].status).toBe("completed");
  expect(calls[0].output.length).toBeGreaterThan(1000);
  expect(calls[0].output.length).toBeLessThan(60_000);
});
test("program floods", async ({ box }) => {
  const { stdout } = await box().run(["seq", "3000000"]);
  expect(stdout.length).toBeLessThan(15_000_000);
  expect(stdout.match(/\\[\\d+ characters left out]/g)).toHaveLength(1);
  expect([stdout.slice(0, 4), stdout.slice(-8)]).toEqual(["1\\n2\\n", "3000000\\n"]);
});

test("assertion caught", () => { try { expect(1).toBe(2); } catch {} });
test("assertion not awaited", () => { expect(Promise.resolve(1)).resolves.toBe(2); });
test("soft assertion", () => { expect.soft(1).toBe(2); });
test("new snapshot", () => { expect(1).toMatchSnapshot(); });
test("blocked after failing", ({ blocked }) => { try { expect(1).toBe(2); } catch { blocked("no"); } });
test("never ends", { timeout: 50 }, () => { expect(1).toBe(1); return new Promise(() => {}); });
test.skip("skip", () => expect(1).toBe(1));
test.only("only", () => expect(1).toBe(1));
test.fails("fails", () => expect(1).toBe(2));
plainTest("unguarded", () => {});
test("twice", () => expect(1).toBe(2));
test("twice", () => expect(1).toBe(1));
`;

let run: Awaited<ReturnType<typeof assayJson>>;
let cwd: string;
beforeAll(async () => {
  cwd = folderWith({ "hollow.case.ts": hollow });
  run = await assayJson(cwd, ["run", ...bothLines]);
});

describe.each(HOSTS)("on %s", (host) => {
  test.each([
    "the design's example",
    "step declared unreached",
    "expected crash while a step answers",
    "after the crash",
    "plugin floods",
    "tool floods",
  ])("%s passes", (title) => {
    expect(run.result(title, host)).toMatchObject({ outcome: "passed", reason: null });
  });

  test.each([
    ["wrong assertion", /E42.*E43/],
    ["plugin throws, and the case catches it", /probe-1 did not load/],
    ["plugin exports nothing", /did not load/],
    ["set-up throws", /did not load.*boom/s],
    ["command missing", /undefined.*A turn failed before the model was asked.*review-it/s],
    ["config ignored", /ignored this part of the config.*permisions/s],
    ["option mistyped", /Unrecognized key: "permisions"/],
    ["step unused", /touch never/],
    ["request unscripted", /request 2/i],
    ["prompt unanswered", /asked to allow shell \(touch a\)\. Add an answer/],
    ["no assertion", /asserted nothing/],
    ["no project", /opened no project/],
    ["process left", /outlived the case.*sleep 987/],
    ["host crashes", /exited with code 7/],
    ["unguarded", /no guard watched it/],
  ])("%s fails", (title, reason) => {
    expect(run.result(title, host)).toMatchObject({ outcome: "failed", reason: expect.stringMatching(reason) });
  });
});

test.each([
  ["assertion caught", /caught its error/],
  ["assertion not awaited", /expected 1 to be 2/],
  ["soft assertion", /expected 1 to be 2/],
  ["new snapshot", /snapshot/i],
  ["blocked after failing", /expected 1 to be 2/],
  ["never ends", /timed out/],
  ["skip", /test.skip is refused/],
  ["only", /test.only is refused/],
  ["fails", /test.fails is refused/],
  ["twice", /Two cases/],
])("%s fails, once and with no host", (title, reason) => {
  expect(run.results.filter((result) => result.case === title)).toMatchObject([
    { outcome: "failed", host: null, reason: expect.stringMatching(reason) },
  ]);
});

test("the run does not qualify, and its ledger shows that every process ended", () => {
  expect(run).toMatchObject({ verdict: "not-qualified", exitCode: 1 });
  const records = recordsOf(cwd, run.ledger);
  expect(records.filter(({ type }) => type === "problem")).toEqual([]);
  expect(records.find(({ type }) => type === "cleanup")).toMatchObject({ stragglers: [], survivors: [] });
  expect(records.some(({ event }) => event?.kind === "declared" && event.what.includes("touch never"))).toBe(true);
});

test("a program that floods its output loses the middle, and the case is told", () => {
  expect(run.result("program floods", null)).toMatchObject({ outcome: "passed" });
});

test("a flood is cut short in the ledger", () => {
  const logs = recordsOf(cwd, run.ledger).flatMap(({ event }) =>
    event?.kind === "log" ? (event.text.bytes ?? 0) : [],
  );
  expect(Math.max(...logs)).toBeGreaterThan(100_000);
  expect(Math.max(...logs)).toBeLessThan(1_000_000);
});
