import { chmod } from "node:fs/promises";
import { expect, test } from "opencode-assay";
import { openBeads } from "./support.js";
import { inTurn, linesOf, type Operation, perform } from "./typed.js";

const find = (input: Record<string, unknown>): Operation => ["find", input];
const idsOf = ({ records }: { records?: { id: string }[] }) => records?.map(({ id }) => id).sort();

test("find sends each view's filters, and claims no more completeness than it knows", {
  proves: ["PLG-OP-5", "PLG-OP-9", "PLG-OP-10"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const child = { "p-e": "parent-child" };
  await project.tracker.seed(
    "p-e",
    { id: "p-e.1", title: "--flag one", labels: ["a", "b"], assignee: "ann", needs: child },
    { id: "p-e.2", needs: { ...child, "p-taken": "blocks" } },
    { id: "p-taken", status: "in_progress", description: "--flag" },
    { id: "p-done", title: "--flag done", status: "closed" },
  );
  const filters = { assignee: "ann", labels: ["a", "b"] };
  const finds = [
    find({ view: "ready", parent: "p-e", ...filters, limit: 1 }),
    find({ view: "ready" }),
    find({ view: "list", limit: 3 }),
    find({ view: "list", parent: "p-e", ...filters, status: "open" }),
    find({ view: "list", parent: "p-nope" }),
    find({ view: "search", text: "--flag" }),
    find({ view: "search", text: "one", ...filters, status: "open", limit: 50 }),
    find({ view: "blocked", parent: "p-e" }),
  ];

  const { results } = await perform(await project.session(), inTurn(cell, finds));

  expect(linesOf(project.bd.calls)).toEqual([
    "ready --parent p-e --assignee ann --label a,b --limit 2 --json --sandbox",
    "ready --limit 21 --json --sandbox",
    "list --limit 4 --json --sandbox",
    "list --parent p-e --assignee ann --status open --label a,b --limit 21 --json --sandbox",
    "list --parent p-nope --limit 21 --json --sandbox",
    "search --limit 500 --json --sandbox -- --flag",
    "search --assignee ann --status open --label a,b --limit 51 --json --sandbox -- one",
    "blocked --parent p-e --json --sandbox",
  ]);
  expect(results.map((result) => [result.status, result.complete, idsOf(result)])).toEqual([
    ["acknowledged", true, ["p-e.1"]],
    ["acknowledged", true, ["p-e", "p-e.1"]],
    ["acknowledged", false, [expect.any(String), expect.any(String), expect.any(String)]],
    ["acknowledged", true, ["p-e.1"]],
    ["acknowledged", null, []],
    ["acknowledged", null, ["p-e.1"]],
    ["acknowledged", null, ["p-e.1"]],
    ["acknowledged", null, ["p-e.2"]],
  ]);
  expect(results[0]).toMatchObject({ view: "ready", scope: { parent: "p-e", ...filters }, limit: 1 });
  const record = { status: "open", priority: 2, type: "task" };
  expect([results[0].records, results[7].records]).toEqual([
    [{ id: "p-e.1", title: "--flag one", ...record, assignee: "ann" }],
    [{ id: "p-e.2", title: "Issue p-e.2", ...record }],
  ]);
});

test("search omits closed issues where bd includes them", { proves: ["PLG-OP-10"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed({ id: "p-1", title: "Parser crash" });
  const closed = Array.from({ length: 25 }, (_, index) => ({ id: `p-c${index}`, title: "Parser", status: "closed" }));
  project.bd.shim("search", "bd 1.3.1 includes closed issues in a search", ({ stdout }) => ({
    stdout: JSON.stringify([...closed, ...JSON.parse(stdout)]),
  }));

  const { results } = await perform(await project.session(), inTurn(cell, [find({ view: "search", text: "Parser" })]));

  expect([results[0].complete, idsOf(results[0])]).toEqual([null, ["p-1"]]);
});

test("blocked work can be filtered by label", { proves: ["PLG-OP-5", "PLG-OP-6"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const needs = { "p-1": "blocks" };
  await project.tracker.seed("p-1", { id: "p-2", labels: ["a"], needs }, { id: "p-3", needs });

  const { results } = await perform(await project.session(), inTurn(cell, [find({ view: "blocked", labels: ["a"] })]));

  expect(linesOf(project.bd.calls)).toEqual(["blocked --label a --json --sandbox"]);
  expect(idsOf(results[0]), "only the labelled issue is listed").toEqual(["p-2"]);
  // Where bd lacks the flag, the failure must not pass for an answer.
  expect(results[0].status).toBe(results[0].records ? "acknowledged" : "failed");
});

test("get reads what it can, under the ids as given, and invents nothing", {
  proves: ["PLG-OP-11", "PLG-OP-15", "PLG-BUG-4"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed({ id: "p-a1b2c3", notes: "Earlier work", design: "How" });
  const gets = [["p-nope", "a1b", "p-a1b2"], ["p-nope"]].map((ids): Operation => ["get", { ids }]);

  const { results } = await perform(await project.session(), inTurn(cell, gets));

  const stored = await project.tracker.show("p-a1b2c3");
  const failed = [{ id: "p-nope", detail: expect.stringContaining("p-nope") }];
  expect(results).toMatchObject([{ status: "partial", complete: false, failed }, { status: "failed" }]);
  expect(results[0].issues).toEqual({ a1b: stored, "p-a1b2": stored });
  expect(results[1].issues ?? {}).toEqual({});
});

test("get counts comments and dependents, and lists them when asked", { proves: ["PLG-OP-11"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1", { id: "p-2", needs: { "p-1": "blocks" } });
  await project.tracker.run(["comments", "add", "p-1", "Use the other parser."]);
  const gets = [{}, { include: ["comments", "dependents"] }].map(
    (more): Operation => ["get", { ids: ["p-1"], ...more }],
  );

  const { results } = await perform(await project.session(), inTurn(cell, gets));

  const [plain, whole] = results.map(({ issues }) => issues["p-1"]);
  expect([plain.comment_count, plain.dependent_count, plain.comments, plain.dependents]).toEqual([
    1,
    1,
    undefined,
    undefined,
  ]);
  expect(whole).toMatchObject({ comments: [{ text: "Use the other parser." }], dependents: [{ id: "p-2" }] });
});

test("edges gives direct edges both ways, and at most 50", { proves: ["PLG-OP-12"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const fans = Array.from({ length: 51 }, (_, index) => ({ id: `p-f${index}`, needs: { "p-hub": "related" } }));
  await project.tracker.seed("p-root", { id: "p-hub", needs: { "p-root": "blocks" } }, ...fans);
  const edges = (id: string, direction: string, more = {}): Operation => ["edges", { id, direction, ...more }];
  const calls = [edges("p-f0", "down"), edges("p-hub", "up"), edges("p-hub", "up", { types: ["blocks"] })];

  const { results } = await perform(await project.session(), inTurn(cell, [...calls, edges("p-nope", "up")]));

  expect(results).toMatchObject([
    { direction: "down", complete: null, records: [{ id: "p-hub", dependency_type: "related" }] },
    { direction: "up", complete: false, records: Array(50).fill({ dependency_type: "related" }) },
    { status: "acknowledged", scope: { types: ["blocks"] }, complete: null, records: [] },
    { status: "failed" },
  ]);
});

test("a missing memory is told from a read that failed", { proves: ["PLG-OP-13"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  const steps = inTurn(cell, [
    ["memories", {}],
    ["recall", { key: "k" }],
  ]);

  const empty = await perform(session, steps);
  await project.tracker.damage();
  const damaged = await perform(session, steps);

  expect(empty.results).toMatchObject([{ status: "found" }, { status: "missing", reference: "k" }]);
  expect(empty.results[0].memories).toEqual({});
  expect(damaged.results).toMatchObject(Array(2).fill({ status: "failed", detail: expect.stringMatching(/\w/) }));
});

test("warnings, custom statuses and custom types pass through", { proves: ["PLG-OP-18"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.json(["config", "set", "status.custom", "review"]);
  await project.tracker.seed({ id: "p-1", status: "review", issue_type: "decision", metadata: { team: "x" } });
  await chmod(project.tracker.workspace, 0o755);

  const steps = inTurn(cell, [find({ view: "list" }), ["note", { id: "p-1", text: "n" }]]);
  const { results } = await perform(await project.session(), steps);

  expect(project.bd.matching("update")[0].stderr).toMatch(/warning/i);
  expect(results).toMatchObject([
    { status: "acknowledged", records: [{ status: "review", type: "decision" }] },
    { status: "acknowledged", issue: { status: "review", metadata: { team: "x" } } },
  ]);
  expect(results[1].issue).not.toHaveProperty("assignee");
});

test("a read that answers something else fails, and null is an empty list", {
  proves: ["PLG-OP-8", "PLG-OP-13", "PLG-OP-15", "PLG-OP-18"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const odd = "a bd that prints odd replies";
  project.bd.shim("ready", odd, { stdout: "null" });
  project.bd.shim("list", odd, { stdout: "out ".repeat(1000), stderr: "err" });
  project.bd.shim("show", odd, { stdout: '[{"id":"p-other"}]' });
  project.bd.shim("recall a", odd, { stdout: '{"found":false,"key":"b","value":""}', exit: 1 });
  project.bd.shim("recall b", odd, { stdout: '{"found":true,"key":"b","value":""}' });
  const recalls = ["a", "b"].map((key): Operation => ["recall", { key }]);

  const steps = inTurn(cell, [find({ view: "ready" }), find({ view: "list" }), ["get", { ids: ["p-1"] }], ...recalls]);
  const { results } = await perform(await project.session(), steps);

  expect(results).toMatchObject([
    { status: "acknowledged", records: [] },
    { status: "failed", detail: expect.stringMatching(/^(?=.*err)(?=.*out out).{1,2000}$/s) },
    { status: "failed" },
    { status: "failed" },
    { status: "found", value: "" },
  ]);
});
