import { expect, test } from "opencode-assay";
import semver from "semver";
import { actorOf, ask, elements, gapsOf, openBeads, subcommands } from "./support.js";
import { inTurn, linesOf, type Operation, perform } from "./typed.js";

const create = (more: object): Operation => ["create", { title: "T", type: "task", priority: 2, ...more }];

test("a note, a reason and a title of -- keep their actor", { proves: ["PLG-BUG-5"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const session = await project.session();
  const actor = actorOf(session.id);
  const writes: Operation[] = [
    ["note", { id: "p-1", text: "--" }],
    ["close", { id: "p-1", reason: "--" }],
  ];

  const { results } = await perform(session, inTurn(cell, [...writes, create({ title: "--" })]));

  expect(linesOf(project.bd.calls)).toEqual([
    `update p-1 --append-notes -- --json --actor ${actor} --sandbox`,
    `close p-1 --reason -- --json --actor ${actor} --sandbox`,
    `create --title -- --type task --priority 2 --json --actor ${actor} --sandbox`,
  ]);
  expect(results).toMatchObject(Array(3).fill({ status: "acknowledged" }));
  expect(await project.tracker.issues()).toMatchObject({
    "p-1": { notes: "--", close_reason: "--" },
    [results[2].reference]: { title: "--", created_by: actor },
  });
});

test("a short id, a repeated claim and the last label's removal are acknowledged", {
  proves: ["PLG-OP-14", "PLG-OP-15", "PLG-BUG-3", "PLG-BUG-4", "PLG-BUG-19"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed({ id: "p-a1b2c3", labels: ["area/ui"], notes: "earlier" });
  const session = await project.session();
  const writes: Operation[] = [
    ["claim", { id: "a1b" }],
    ["claim", { id: "p-a1b2" }],
    ["note", { id: "a1b2c3", text: "later\n" }],
    ["update", { id: "p-a1b2c3", set: { removeLabels: ["area/ui"] } }],
  ];

  const { results } = await perform(session, inTurn(cell, writes));

  expect(results).toMatchObject(
    writes.map(([, { id }]) => ({ status: "acknowledged", target: id, reference: "p-a1b2c3" })),
  );
  expect(linesOf(project.bd.calls), "nothing is read back").toHaveLength(4);
  const stored = await project.tracker.show("p-a1b2c3");
  expect([stored.assignee, stored.notes, stored.labels]).toEqual([actorOf(session.id), "earlier\nlater\n", undefined]);
});

test("closing a closed issue says whether the new reason was kept", { proves: ["PLG-OP-14", "PLG-BUG-7"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed(...["p-1", "p-2"].map((id) => ({ id, status: "closed", close_reason: "first" })));
  if (semver.lt(cell.bd, "1.3.1")) {
    const stdout = JSON.stringify([await project.tracker.show("p-2")]);
    project.bd.shim("close p-2", "bd 1.3.1 leaves a closed issue as it is", { stdout });
  }

  const closes = ["p-1", "p-2"].map((id): Operation => ["close", { id, reason: "second" }]);
  const { results } = await perform(await project.session(), inTurn(cell, closes));

  const issues = await project.tracker.issues();
  expect(issues["p-2"].close_reason).toBe("first");
  expect(results).toMatchObject([
    { status: "acknowledged", reasonRecorded: issues["p-1"].close_reason === "second" },
    { status: "acknowledged", reasonRecorded: false },
  ]);
});

test("create says linked only of an edge that exists", { proves: ["PLG-OP-14", "PLG-BUG-30"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const creates = ["p-1", "p-nope", "q-nope"].map((discoveredFrom) => create({ discoveredFrom }));

  const { results } = await perform(await project.session(), inTurn(cell, creates));

  const edges = await project.tracker.json(["dep", "list", "p-1", "--direction", "up"]);
  expect(edges).toMatchObject([{ id: results[0].reference, dependency_type: "discovered-from" }]);
  expect(results.map(({ linked }) => linked === true)).toEqual([true, false, false]);
  // 1.3.1 rolls such a create back, in words that are not known.
  if (semver.lt(cell.bd, "1.3.1")) {
    expect(results.slice(1)).toMatchObject([{ linked: false, detail: expect.any(String) }, { linked: null }]);
  }
});

test("what bd clearly refuses changes nothing, leaves no gap and reloads no prime", {
  proves: ["PLG-OP-16", "PLG-BUG-2"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed(
    { id: "p-a1b", issue_type: "epic" },
    { id: "p-a1c", assignee: "ann", needs: { "p-a1b": "parent-child" } },
    { id: "p-waits", needs: { "p-a1c": "blocks" } },
    { id: "p-done", status: "closed" },
    { id: "p-template", is_template: true },
    { id: "p-pin", status: "pinned" },
  );
  const before = await project.tracker.issues();
  const session = await project.session();
  await ask(session);
  const since = project.bd.mark();
  const refusals: [Operation, object][] = [
    [["claim", { id: "p-a1c" }], { status: "not-claimed", reason: "held-by-other", holder: "ann" }],
    [["claim", { id: "p-done" }], { status: "not-claimed", reason: "not-claimable" }],
    [["note", { id: "p-nope", text: "n" }], { status: "refused", reason: "not-found" }],
    [create({ parent: "p-nope" }), { status: "refused", reason: "not-found" }],
    [["close", { id: "p-a1", reason: "r" }], { status: "refused", reason: "ambiguous-id" }],
    [["close", { id: "p-waits", reason: "r" }], { status: "refused", reason: "blocked" }],
    [["close", { id: "p-a1b", reason: "r" }], { status: "refused", reason: "blocked" }],
    [["note", { id: "p-template", text: "n" }], { status: "refused", reason: "policy" }],
    [["close", { id: "p-pin", reason: "r" }], { status: "refused", reason: "policy" }],
  ];

  const { results } = await perform(
    session,
    inTurn(
      cell,
      refusals.map(([operation]) => operation),
    ),
  );
  const repair = await project.tracker.damage();
  const damaged = await perform(session, inTurn(cell, [["remember", { key: "k", text: "v" }]]));
  await repair();

  expect(results).toMatchObject(refusals.map(([, result]) => ({ ...result, detail: expect.any(String) })));
  expect(damaged.results).toMatchObject([{ status: "refused", reason: "store-unavailable" }]);
  expect(gapsOf(damaged.requests[1])).toEqual([]);
  expect(subcommands(since())).not.toContain("prime");
  expect(await project.tracker.issues()).toEqual(before);
});

test("a write that answers nonsense stays uncertain, is not retried, and is still known after compaction", {
  proves: ["PLG-OP-15", "PLG-OP-17", "PLG-OP-21"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1", "p-2", "p-3", "p-4");
  const session = await project.session();
  const odd = "a bd that garbles its reply to a write that landed";
  project.bd.shim("update p-1", odd, ({ stdout }) => ({ stdout: stdout.slice(0, 40) }));
  project.bd.shim("update p-2", odd, ({ stdout }) => ({ stdout: stdout.replace('"p-2"', '"p-9"') }));
  project.bd.shim("update p-3", odd, ({ stdout }) => ({ stdout: stdout.replace("in_progress", "open") }));
  project.bd.shim("create", odd, () => ({ stdout: "", stderr: "Error: title: issue not found\n", exit: 1 }));
  project.bd.shim("close", odd, () => ({ stdout: "", stderr: "Error: the disk is full\n", exit: 1 }));
  const writes: Operation[] = [
    ["note", { id: "p-1", text: "once" }],
    ["note", { id: "p-2", text: "once" }],
    ["claim", { id: "p-3" }],
    // The error only echoes this title, and the next is not among those that prove a refusal.
    create({ title: "issue not found" }),
    ["close", { id: "p-4", reason: "r" }],
  ];

  const turn = await perform(session, inTurn(cell, writes));
  await session.compact();
  const later = await ask(session);

  expect(turn.results).toMatchObject(Array(5).fill({ status: "uncertain", actor: actorOf(session.id) }));
  expect(turn.results[3].detail).toMatch(/search for the title/i);
  expect(linesOf(project.bd.calls)).toHaveLength(5);
  expect(gapsOf(later)).toMatchObject(writes.map(([operation]) => ({ operation, status: "uncertain" })));
  const issues = await project.tracker.issues();
  expect(issues).toMatchObject({ "p-1": { notes: "once" }, "p-2": { notes: "once" } });
  expect(Object.values(issues).filter(({ title }) => title === "issue not found")).toHaveLength(1);
});

test("a memory whose commit is in doubt is landed-uncommitted, and leaves one gap", {
  proves: ["PLG-OP-14", "PLG-OP-21"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  project.bd.shim("remember", "a bd whose commit is in doubt", ({ stdout }) => ({
    stdout: JSON.stringify({ ...JSON.parse(stdout), commit_indeterminate: true }),
  }));

  const turn = await perform(await project.session(), inTurn(cell, [["remember", { key: "k", text: "v" }]]));

  expect(turn.results).toMatchObject([{ status: "landed-uncommitted", reference: "k", commitIndeterminate: true }]);
  expect(gapsOf(turn.requests[1])).toMatchObject([{ operation: "remember", status: "landed-uncommitted" }]);
  expect(project.bd.matching("prime"), "one load before the write, and one after").toHaveLength(2);
  expect(await project.tracker.memories()).toEqual({ k: "v" });
});

test("a long note that times out is killed, and leaves a short gap", {
  proves: ["PLG-OP-8", "PLG-OP-17", "PLG-BUG-15"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const text = "lengthy ".repeat(7500);
  const { reached } = project.bd.hold("update");

  const turn = await perform(await project.session(), inTurn(cell, [["note", { id: "p-1", text }]]));

  await (await reached).ended;
  expect(project.bd.matching("update")).toMatchObject([{ state: "killed" }]);
  expect(turn.results).toMatchObject([{ status: "uncertain", target: "p-1" }]);
  expect(turn.calls[0].output).not.toContain("lengthy");
  expect(gapsOf(turn.requests[1])).toMatchObject([{ operation: "note", target: "p-1", status: "uncertain" }]);
  expect(elements(turn.requests[1], "recovery").join().length).toBeLessThan(1000);
  expect((await project.tracker.show("p-1")).notes).toBe(text);
});
