import { type BdCall, expect, say, test } from "opencode-assay";
import { actorOf, ask, op, openBeads, subcommands } from "./support.js";
import { atOnce, inTurn, linesOf, type Operation, operationsIn, perform } from "./typed.js";

/** The most of these calls that ever ran at once. */
const peakOf = (calls: BdCall[]): number =>
  Math.max(...calls.map(({ alongside }) => 1 + alongside.filter((other) => calls.includes(other)).length));

test("of two sessions that race for a claim exactly one wins", { proves: ["PLG-BUG-1"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const sessions = [await project.session(), await project.session()];

  const turns = await Promise.all(
    sessions.map((session) => perform(session, inTurn(cell, [["claim", { id: "p-1" }]]))),
  );

  const { assignee } = await project.tracker.show("p-1");
  const actors = sessions.map(({ id }) => actorOf(id));
  expect(actors).toContain(assignee);
  expect(turns.map(({ results }) => results[0])).toMatchObject(
    actors.map((actor) =>
      actor === assignee
        ? { status: "acknowledged" }
        : { status: "not-claimed", reason: "held-by-other", holder: assignee },
    ),
  );
});

test("eight notes sent at once are all stored", { proves: ["PLG-RUN-5", "PLG-BUG-29"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const texts = Array.from({ length: 8 }, (_, index) => `note ${index}`);

  const steps = atOnce(
    cell,
    texts.map((text) => ["note", { id: "p-1", text }]),
  );
  const { results } = await perform(await project.session(), steps);

  expect(results).toMatchObject(Array(8).fill({ status: "acknowledged" }));
  expect((await project.tracker.show("p-1")).notes?.split("\n").sort()).toEqual(texts);
  expect(peakOf(project.bd.matching("update"))).toBe(1);
});

test("reads run four at a time, and the rest wait in the plugin", { proves: ["PLG-RUN-5", "PLG-BUG-21"] }, async ({
  open,
  cell,
  settle,
}) => {
  const project = await openBeads(open, cell);
  const reads = Array.from({ length: 7 }, (_, index): Operation => ["recall", { key: `k${index}` }]);
  const holds = Array.from({ length: 4 }, () => project.bd.hold("recall"));

  const running = perform(await project.session(), atOnce(cell, reads));
  await Promise.all(holds.map(({ reached }) => reached));
  await settle(500);
  expect(operationsIn(project.bd.calls)).toHaveLength(4);
  for (const { release } of holds) release();

  expect((await running).results).toMatchObject(Array(7).fill({ status: "missing" }));
  expect(peakOf(operationsIn(project.bd.calls))).toBe(4);
});

test("a waiting write can be stopped, and is checked again when its turn comes", {
  proves: ["PLG-RUN-5", "PLG-OP-19"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [{ tool: "shell", pattern: "*", effect: "ask" }] });
  await project.tracker.seed("p-1");
  const first = project.bd.hold("update");
  const queue = async (text: string, steps = [say("done")]) => {
    const session = await project.session();
    const running = session.start("note it", [op(cell, "note", { id: "p-1", text }), ...steps]);
    await (await running.permission()).answer("once");
    return { session, done: running.done };
  };
  const writer = await queue("first");
  await first.reached;
  const [stopped, late] = await Promise.all([queue("stopped", []), queue("late")]);

  await stopped.session.stop();
  expect((await stopped.done).outcome).toBe("stopped");
  await project.tracker.setMarker("0.9.0");
  first.release();

  expect((await writer.done).calls[0].output).toContain("acknowledged");
  expect((await late.done).calls).toMatchObject([
    { status: "error", output: expect.stringContaining("migration-pending") },
  ]);
  expect(linesOf(project.bd.calls)).toHaveLength(1);
  expect((await project.tracker.show("p-1")).notes).toBe("first");
});

test("a call costs two processes, a get of 25 ids 26, and an unchanged turn none", {
  proves: ["PLG-OP-20", "PLG-BUG-28"],
}, async ({ open, cell, figure }) => {
  const project = await openBeads(open, cell);
  const ids = Array.from({ length: 25 }, (_, index) => `p-n${index}x`);
  await project.tracker.seed(...ids);
  const session = await project.session();
  const costOf = async (operation: Operation) => {
    const since = project.bd.mark();
    expect((await perform(session, inTurn(cell, [operation]))).results).toMatchObject([{ status: "acknowledged" }]);
    return since();
  };
  const first = await ask(session);

  const since = project.bd.mark();
  const second = await ask(session);
  expect(since()).toEqual([]);
  expect([second.system, second.tools]).toEqual([first.system, first.tools]);
  expect(second.messages.slice(0, first.messages.length)).toEqual(first.messages);

  const [find, get] = [await costOf(["find", { view: "ready", limit: 50 }]), await costOf(["get", { ids }])];
  figure("bd processes for a typed call", find.length);
  figure("bd processes for a get of 25 ids", get.length);
  expect(subcommands(find)).toEqual(["context", "ready"]);
  expect(get.map(({ argv }) => argv[1])).toEqual(["--json", ...ids]);
  expect(peakOf(get)).toBe(1);
  // The last two belong to the next request, which reloads prime.
  expect(subcommands(await costOf(["claim", { id: ids[0] }]))).toEqual(["context", "update", "context", "prime"]);

  project.bd.install();
  expect(subcommands(await costOf(["get", { ids: [ids[0]] }]))).toEqual(["version", "context", "context", "show"]);
});
