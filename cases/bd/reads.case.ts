import { expect, type Issue, type Seed, test } from "opencode-assay";
import { ALICE, BOB, byVersion, CONTRACT, expectRefusal, idsOf, read, recordOf, seeded, success } from "./support.js";

const LIMIT = ["--limit", "21"];
const BOARD: Seed[] = [
  { id: "p-epic", issue_type: "epic" },
  { id: "p-both", title: "Parser crash", labels: ["a", "b"], assignee: ALICE, needs: { "p-epic": "parent-child" } },
  { id: "p-one", title: "Parser docs", labels: ["a"], description: "lexer", needs: { "p-epic": "parent-child" } },
  { id: "p-taken", title: "Parser speed", status: "in_progress", assignee: BOB },
  { id: "p-done", title: "Parser port", status: "closed" },
  { id: "p-waits", labels: ["a", "b"], needs: { "p-epic": "parent-child", "p-taken": "blocks" } },
  { id: "p-marked", status: "blocked" },
];

test("an empty tracker gives an empty list in every view", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  expect(success(await read(bd, ["ready", ...LIMIT]))).toEqual([]);
  expect(success(await read(bd, ["list", ...LIMIT]))).toEqual([]);
  expect(success(await read(bd, ["search", ...LIMIT], "x"))).toEqual([]);
  expect(success(await read(bd, ["blocked"]))).toEqual([]);
});

test("ready omits claimed, closed and blocked issues", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  expect(idsOf(await read(bd, ["ready", ...LIMIT]))).toEqual(["p-both", "p-epic", "p-one"]);
});

test("ready filters by parent, by assignee, and by all of its labels", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  expect(idsOf(await read(bd, ["ready", "--parent", "p-epic", ...LIMIT]))).toEqual(["p-both", "p-one"]);
  expect(idsOf(await read(bd, ["ready", "--assignee", ALICE, ...LIMIT]))).toEqual(["p-both"]);
  expect(idsOf(await read(bd, ["ready", "--label", "a,b", ...LIMIT]))).toEqual(["p-both"]);
});

test("list omits closed issues unless asked for them", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  const unfinished = ["p-both", "p-epic", "p-marked", "p-one", "p-taken", "p-waits"];
  expect(idsOf(await read(bd, ["list", ...LIMIT]))).toEqual(unfinished);
  expect(idsOf(await read(bd, ["list", "--status", "closed", ...LIMIT]))).toEqual(["p-done"]);
});

test("list takes all its filters at once, and gives the fields of a record", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  const filters = ["--parent", "p-epic", "--assignee", ALICE, "--status", "open", "--label", "a,b"];
  expect(success(await read(bd, ["list", ...filters, ...LIMIT]))).toMatchObject([
    { id: "p-both", title: "Parser crash", status: "open", priority: 2, issue_type: "task", assignee: ALICE },
  ]);
});

test("search matches titles and ids, but not descriptions", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  expect(idsOf(await read(bd, ["search", ...LIMIT], "Parser docs"))).toEqual(["p-one"]);
  expect(idsOf(await read(bd, ["search", ...LIMIT], "p-waits"))).toEqual(["p-waits"]);
  expect(idsOf(await read(bd, ["search", ...LIMIT], "lexer"))).toEqual([]);
});

test("search omits closed issues on 1.0.5, and includes them on 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);
  const all = ["p-both", "p-done", "p-one", "p-taken"];

  expect(idsOf(await read(bd, ["search", "--limit", "500"], "Parser"))).toEqual(
    byVersion(bd, all.toSpliced(1, 1), all),
  );
  expect(idsOf(await read(bd, ["search", "--status", "all"], "Parser"))).toEqual(all);
});

test("search takes its filters, and finds closed issues when asked", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  const filters = ["--assignee", ALICE, "--status", "open", "--label", "a,b"];
  expect(idsOf(await read(bd, ["search", ...filters, ...LIMIT], "Parser"))).toEqual(["p-both"]);
  expect(idsOf(await read(bd, ["search", "--status", "closed", ...LIMIT], "Parser"))).toEqual(["p-done"]);
});

test("search takes text that looks like a flag, after --", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", title: "--assignee=x" }, { id: "p-2", assignee: "x" });

  expect(idsOf(await read(bd, ["search", ...LIMIT], "--assignee=x"))).toEqual(["p-1"]);
});

test("--limit is enforced, with JSON alone on stdout", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1", "p-2", "p-3");

  expect(idsOf(await read(bd, ["ready", "--limit", "2"]))).toHaveLength(2);
  expect(idsOf(await read(bd, ["list", "--limit", "2"]))).toHaveLength(2);
  expect(idsOf(await read(bd, ["search", "--limit", "2"], "Issue"))).toHaveLength(2);
});

test("an unknown parent, or one without its prefix, gives an empty list", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  expect(idsOf(await read(bd, ["ready", "--parent", "p-nope", ...LIMIT]))).toEqual([]);
  expect(idsOf(await read(bd, ["list", "--parent", "epic", ...LIMIT]))).toEqual([]);
  expect(idsOf(await read(bd, ["blocked", "--parent", "p-nope"]))).toEqual([]);
});

test("blocked gives what waits on an edge, and not the status alone", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  const rows = [{ id: "p-waits", status: "open", blocked_by: ["p-taken"], blocked_by_count: 1 }];
  expect(success(await read(bd, ["blocked"]))).toMatchObject(rows);
});

test("blocked filters by parent", CONTRACT, async ({ tracker }) => {
  const child = { id: "p-epic.1", needs: { "p-epic": "parent-child", "p-1": "blocks" } };
  const bd = await seeded(tracker, "p-1", "p-epic", child, { id: "p-2", needs: { "p-1": "blocks" } });

  expect(idsOf(await read(bd, ["blocked", "--parent", "p-epic"]))).toEqual(["p-epic.1"]);
});

test("blocked --label is unknown to 1.0.5, and filters on 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD, { id: "p-bare", needs: { "p-taken": "blocks" } });

  const reply = await read(bd, ["blocked", "--label", "a,b"]);

  const answer = reply.exit === 0 ? idsOf(reply) : reply.stderr;
  expect(answer).toEqual(byVersion(bd, expect.stringContaining("unknown flag: --label"), ["p-waits"]));
});

test("show gives one record, with its parent and dependencies", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);

  expect(recordOf(await read(bd, ["show", "p-one"]))).toMatchObject({
    id: "p-one",
    description: "lexer",
    labels: ["a"],
    parent: "p-epic",
    dependencies: [{ id: "p-epic", dependency_type: "parent-child" }],
  });
});

test("show only counts comments and dependents, unless asked for them", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);
  await bd.run(["comments", "add", "p-taken", "Nearly there."]);

  const plain = recordOf(await read(bd, ["show", "p-taken"]));
  const whole = recordOf(await read(bd, ["show", "p-taken", "--include-comments", "--include-dependents"]));

  expect(plain).toMatchObject({ comment_count: 1, dependent_count: 1 });
  expect(Object.keys(plain).filter((key) => key === "comments" || key === "dependents")).toEqual([]);
  expect(whole).toMatchObject({ comments: [{ text: "Nearly there." }], dependents: [{ id: "p-waits" }] });
});

test("show resolves an id without its prefix, or cut short", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-a1b2c3");

  expect(recordOf(await read(bd, ["show", "a1b2c3"])).id).toBe("p-a1b2c3");
  expect(recordOf(await read(bd, ["show", "p-a1b"])).id).toBe("p-a1b2c3");
});

test("show fails alike for an unknown and an ambiguous id, except on stderr", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-a1b", "p-a1c");

  const [unknown, ambiguous] = [await read(bd, ["show", "p-nope"]), await read(bd, ["show", "p-a1"])];

  expectRefusal(bd, unknown, /no issues found matching the provided IDs/, "stdout JSON");
  expectRefusal(bd, ambiguous, /no issues found matching the provided IDs/, "stdout JSON");
  expect(ambiguous.stderr).toMatch(/ambiguous (issue )?ID/);
});

test("dep list gives direct edges both ways, each with its type", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);
  const edges = async (id: string, direction: string) =>
    success<Issue[]>(await read(bd, ["dep", "list", id, "--direction", direction]))
      .map((edge) => `${edge.id} ${edge.dependency_type}`)
      .sort();

  expect(await edges("p-waits", "down")).toEqual(["p-epic parent-child", "p-taken blocks"]);
  expect(await edges("p-taken", "up")).toEqual(["p-waits blocks"]);
  expect(await edges("p-taken", "down")).toEqual([]);
});

test("dep list filters by type, and an unknown type gives an empty list", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, ...BOARD);
  const ofType = (type: string) => read(bd, ["dep", "list", "p-waits", "--direction", "down", "--type", type]);

  expect(idsOf(await ofType("blocks"))).toEqual(["p-taken"]);
  expect(idsOf(await ofType("nope"))).toEqual([]);
});

test("dep list fails for an unknown id", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  const reply = await read(bd, ["dep", "list", "p-nope", "--direction", "down"]);

  expectRefusal(bd, reply, /no issue found matching|not found/, "stdout JSON");
});
