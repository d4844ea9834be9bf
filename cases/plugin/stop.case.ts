import { readdirSync } from "node:fs";
import { expect, hold, maybe, type Project, say, subagent, test, unreached } from "opencode-assay";
import { actorOf, ask, gapsOf, op, openBeads } from "./support.js";
import { atOnce, inTurn, linesOf, type Operation, onShell, perform } from "./typed.js";

const note = (text: string): Operation => ["note", { id: "p-1", text }];
const NEVER = unreached(say("the turn went on"));
const CHILD = "beads-task-agent";

/** Waits the two seconds that the plugin has to withdraw its prompts. */
const expectPendingFrom = (project: Project, sessions: string[]) =>
  expect.poll(async () => (await project.pending()).map(({ session }) => session), { timeout: 2000 }).toEqual(sessions);

test("Stop during the first of three writes kills it, starts no other, and leaves a lasting gap", {
  proves: ["PLG-STOP-3", "PLG-STOP-4", "PLG-OP-17", "PLG-Q-2"],
}, async ({ open, cell, settle }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const session = await project.session();
  const [first, ...rest] = inTurn(cell, [note("one"), note("two"), note("three")]);
  const { reached, release } = project.bd.hold("update");

  const running = session.start("note all three", [first, ...rest.map(unreached), NEVER]);
  const write = await reached;
  const since = project.bd.mark();
  await session.stop();
  const turn = await running.done;
  await settle();
  release();

  expect([turn.outcome, turn.calls[0].status, write.state]).toEqual(["stopped", "aborted", "killed"]);
  expect([since(), project.requests.length, await project.running()]).toEqual([[], 1, []]);
  expect((await project.tracker.show("p-1")).notes).toBe("one");

  const gap = expect.objectContaining({
    operation: "note",
    target: "p-1",
    actor: actorOf(session.id),
    status: "uncertain",
  });
  const next = await perform(session, inTurn(cell, [note("four")]));
  await session.compact();
  for (const request of [...next.requests, await ask(session)]) expect(gapsOf(request)).toContainEqual(gap);
  expect((await project.tracker.show("p-1")).notes).toBe("one\nfour");
});

test("Stop during a get reads no further id", { proves: ["PLG-STOP-3"] }, async ({ open, cell, settle }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1", "p-2");
  const session = await project.session();
  // A real bd, which waits for the lock.
  const started = project.bd.hold("show", "start");

  const running = session.start("read both", [op(cell, "get", { ids: ["p-1", "p-2"] }), NEVER]);
  const read = await started.reached;
  const unlock = await project.tracker.lock();
  started.release();
  await settle(300);
  await session.stop();
  const turn = await running.done;
  await settle();

  expect([turn.calls[0].status, read.state]).toEqual(["aborted", "killed"]);
  await unlock();
  expect(gapsOf(await ask(session)).map(({ status }) => status)).toEqual(["no-final-checkpoint"]);
  expect(linesOf(project.bd.calls)).toEqual(["show p-1 --json --sandbox"]);
});

test("Stop withdraws its own prompt and no other, and a late approval runs nothing", {
  proves: ["PLG-STOP-1", "PLG-STOP-2", "PLG-STOP-4", "PLG-OP-7", "PLG-BUG-24", "PLG-Q-2"],
}, async ({ open, cell, settle }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  await project.tracker.seed("p-1");
  const [session, other] = [await project.session(), await project.session()];
  const [first, ...rest] = inTurn(cell, [note("late"), note("next")]);
  const running = session.start("note both", [first, ...rest.map(unreached), NEVER]);
  const bystander = other.start("note one", [...inTurn(cell, [note("other")]), say("ok")]);
  const [prompt, kept] = [await running.permission(), await bystander.permission()];

  await session.stop();
  await expectPendingFrom(project, [other.id]);
  await prompt.answer("once");
  await settle();

  expect(await running.done).toMatchObject({ outcome: "stopped", calls: [{ status: "aborted" }] });
  expect([linesOf(project.bd.calls), project.permissions.length]).toEqual([[], 2]);
  await kept.answer("once");
  await bystander.done;
  expect((await project.tracker.show("p-1")).notes).toBe("other");
});

test("an approval that beats the withdrawal of its prompt runs nothing either", { proves: ["PLG-STOP-2"] }, async ({
  open,
  cell,
  settle,
}) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  await project.tracker.seed("p-1");
  const session = await project.session();
  const running = session.start("note it", [...inTurn(cell, [note("late")]), NEVER]);
  const prompt = await running.permission();

  await session.stop();
  await prompt.answer("always");
  await settle();

  expect((await running.done).outcome).toBe("stopped");
  expect([linesOf(project.bd.calls), await project.pending()]).toEqual([[], []]);
});

test("Stop withdraws several prompts at once, and none counts as a decline", { proves: ["PLG-STOP-1"] }, async ({
  open,
  cell,
  settle,
}) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")], options: { stopOnDecline: true } });
  const session = await project.session();
  const running = session.start("note both", [...atOnce(cell, [note("one"), note("two")]), NEVER]);
  await Promise.all([running.permission(), running.permission()]);

  await session.stop();
  expect((await running.done).outcome).toBe("stopped");
  // A withdrawal that was taken for a decline would now stop this turn.
  const answer = hold(say("still here"));
  const next = session.start("go on", [answer]);
  await expectPendingFrom(project, []);
  await settle(500);
  answer.release();

  expect(await next.done).toMatchObject({ outcome: "completed", text: "still here" });
});

test("removing the plugin withdraws its prompt", { proves: ["PLG-STOP-1"], needs: ["config-reload"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  // A step that begins while 2.1.2 reloads its config may find no model, which ends the turn.
  const running = (await project.session()).start("note it", [op(cell, ...note("one")), maybe(say("ok"))]);
  const prompt = await running.permission();

  await project.reconfigure({ subject: false });
  await expectPendingFrom(project, []);
  await prompt.answer("once");

  expect((await running.done).calls).toMatchObject([{ status: "error" }]);
  expect(linesOf(project.bd.calls)).toEqual([]);
});

test("stopping a parent ends its child's request, and the late response restarts nothing", {
  proves: ["PLG-STOP-4", "PLG-Q-2"],
}, async ({ open, cell, settle }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const session = await project.session();
  const late = hold(op(cell, "close", { id: "p-1", reason: "late" }));
  const running = session.start("delegate", [subagent(CHILD, "finish p-1", [late, NEVER]), NEVER]);
  await late.reached;

  await session.stop();
  expect((await running.done).outcome).toBe("stopped");
  await late.closed;
  const since = project.bd.mark();
  late.release();
  await settle(2000);

  expect([since(), project.requests.length, await project.running()]).toEqual([[], 2, []]);
  expect((await project.tracker.show("p-1")).status).toBe("open");
  expect(gapsOf(await ask(session))).toMatchObject([{ status: "no-final-checkpoint" }]);
});

test("stopping a parent withdraws its child's prompt", { proves: ["PLG-STOP-1", "PLG-STOP-2", "PLG-Q-2"] }, async ({
  open,
  cell,
  settle,
}) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  await project.tracker.seed("p-1");
  const session = await project.session();
  // 1.x stops the child first. While it waits for the child's call, the parent can send a request, also with no plugin.
  const afterChild = cell.line === 1 ? maybe(say("cancelled")) : NEVER;
  const running = session.start("delegate", [
    subagent(CHILD, "note p-1", [op(cell, ...note("late")), NEVER]),
    afterChild,
  ]);
  const prompt = await running.permission();

  await session.stop();
  await expectPendingFrom(project, []);
  await prompt.answer("once");
  await settle();

  expect([prompt.session]).toEqual((await session.children()).map(({ id }) => id));
  expect((await running.done).outcome).toBe("stopped");
  expect([linesOf(project.bd.calls), await project.running()]).toEqual([[], []]);
});

test("after Stop and shutdown nothing is pending, saved, running or changed", {
  proves: ["PLG-STOP-4", "PLG-Q-2"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")], host: {} });
  await project.tracker.seed("p-1");
  const session = await project.session();
  const { reached } = project.bd.hold("update");
  const running = session.start("note it", [op(cell, ...note("one")), NEVER], { answers: ["always"] });
  await reached;

  await session.stop();
  await running.done;

  expect([await project.running(), await project.pending()]).toEqual([[], []]);
  if (cell.has("saved-grants")) expect(await project.grants()).toEqual([]);
  expect(await project.shutdown()).toEqual([]);
  expect((await project.changes()).filter(({ path }) => !path.startsWith(".beads/"))).toEqual([]);
  expect(readdirSync(project.outside)).toEqual([".keep"]);
});
