import {
  type CellInfo,
  compute,
  expect,
  fault,
  hold,
  type ModelRequest,
  type Step,
  say,
  shell,
  subagent,
  summary,
  test,
} from "opencode-assay";
import semver from "semver";
import { packageFiles } from "./installed.js";
import { actorOf, ask, elements, gapsOf, newsIn, op, openBeads, resultOf } from "./support.js";
import { inTurn, type Operation, operationsIn, perform } from "./typed.js";

const CHILD = "beads-task-agent";
const proves = ["PLG-Q-2"];

/** The actor that the request gives the model. */
const toldActor = ({ system }: ModelRequest): string =>
  /Your Beads actor is `([^`]+)`/.exec(system.join("\n"))?.[1] ?? "";

const toldByTool = ({ messages }: ModelRequest): string => messages.findLast(({ role }) => role === "tool")?.text ?? "";

/** A typed create, a claim in the shell and a typed note, each from what the model was last told. */
function fileAndClaim(cell: CellInfo, title: string, text: string): Step[] {
  let id = "";
  return [
    op(cell, "create", { title, type: "task", priority: 2, acceptance: "Both checks pass" }),
    compute((request) => {
      id = JSON.parse(toldByTool(request)).reference;
      return shell(`bd update ${id} --claim --actor ${toldActor(request)} --sandbox`);
    }),
    compute(() => op(cell, "note", { id, text })),
  ];
}

test("a parent and its child each write as themselves, and a fresh session reads their partial work", {
  proves,
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  const checkpoint = "Tried a longer timeout: no. See memory flaky/db. Unmet: check two. Next: reset the pool.";
  const report = `partial. ${checkpoint}`;
  const lesson = { key: "flaky/db", text: "The pool leaks between tests." };
  const delegate = subagent(CHILD, "do a part", [...fileAndClaim(cell, "Part", checkpoint), say(report)]);
  const resume = compute((request) => {
    const [id] = /ses_\w+/.exec(toldByTool(request)) ?? [];
    return subagent(CHILD, "store the lesson", [op(cell, "remember", lesson), say("stored")], { resume: id });
  });

  const turn = await session.prompt("work", [
    ...fileAndClaim(cell, "Whole", "Delegating"),
    delegate,
    resume,
    say("ok"),
  ]);

  expect(turn.children).toHaveLength(1);
  const [child] = turn.children;
  const [parentActor, childActor] = [actorOf(session.id), actorOf(child.session, CHILD)];
  expect(new Set(turn.requests.map(toldActor))).toEqual(new Set([parentActor]));
  expect(new Set(child.requests.map(toldActor))).toEqual(new Set([childActor]));
  const writers = operationsIn(project.bd.calls).map(({ argv }) => argv[argv.indexOf("--actor") + 1]);
  expect(writers).toEqual([...Array(3).fill(parentActor), ...Array(4).fill(childActor)]);
  const [whole, part] = [resultOf(turn.calls[0]), resultOf(child.calls[0])];
  expect([whole.actor, whole.issue.assignee, part.actor, part.issue.assignee]).toEqual([
    parentActor,
    undefined,
    childActor,
    undefined,
  ]);
  expect(toldByTool(turn.requests[4])).toContain(report);

  const reads: Operation[] = [
    ["get", { ids: [whole.reference, part.reference] }],
    ["recall", { key: lesson.key }],
  ];
  const fresh = await perform(await project.session(), inTurn(cell, reads));

  const held = (actor: string, notes: string) => ({ status: "in_progress", created_by: actor, assignee: actor, notes });
  const issues = { [whole.reference]: held(parentActor, "Delegating"), [part.reference]: held(childActor, checkpoint) };
  expect(fresh.results).toMatchObject([{ issues }, { value: lesson.text }]);
  expect(elements(fresh.requests[0], "context")[0]).toContain(lesson.text);
  expect(await project.tracker.issues()).toMatchObject(issues);
});

test("a parent cannot close what its child holds, until the child hands it over", {
  proves: ["PLG-ACT-4", "PLG-OP-16", "PLG-BUG-6"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-kept", "p-given");
  const session = await project.session();
  const parentActor = actorOf(session.id);
  const handOver = compute((request) =>
    shell(`bd update p-given --assignee ${parentActor} --actor ${toldActor(request)} --sandbox`),
  );
  const claims = inTurn(cell, [
    ["claim", { id: "p-kept" }],
    ["claim", { id: "p-given" }],
  ]);
  const first = await session.prompt("delegate", [
    subagent(CHILD, "take both", [...claims, handOver, say("ok")]),
    say("ok"),
  ]);
  const holder = actorOf(first.children[0].session, CHILD);
  if (semver.lt(cell.bd, "1.3.1")) {
    const stderr = `cannot close p-kept: assignee is "${holder}"\n`;
    project.bd.shim("close p-kept", "bd 1.3.1 refuses to close another actor's issue", { stderr, exit: 1 });
  }

  const turn = await perform(
    session,
    inTurn(
      cell,
      ["p-kept", "p-given"].map((id) => ["close", { id, reason: "done" }]),
    ),
  );

  expect(turn.results).toMatchObject([
    { status: "refused", reason: "held-by-other", holder },
    { status: "acknowledged" },
  ]);
  expect(await project.tracker.issues()).toMatchObject({
    "p-kept": { status: "in_progress", assignee: holder },
    "p-given": { status: "closed", assignee: parentActor },
  });
  expect(elements(turn.requests[0], "guidance")[0]).toMatch(/holder closes.*reassigns.*--assignee.*user decides/s);
  expect(first.children[0].requests[0].system.join("\n")).toMatch(/reassign it before you return.*--assignee/);
});

test("a child that fails or says nothing closes nothing, and its parent is told so", { proves }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const failing = subagent(CHILD, "first try", [op(cell, "claim", { id: "p-1" }), fault.badRequest()]);

  const turn = await (await project.session()).prompt("delegate", [
    failing,
    subagent(CHILD, "second try", [say("")]),
    say("ok"),
  ]);

  expect(turn.calls.map(({ status }) => status)).toEqual(["error", "completed"]);
  expect(toldByTool(turn.requests[1])).toContain("The scripted model refuses this request.");
  const words = toldByTool(turn.requests[2]).replace(/<[^>]+>/g, "");
  expect(words.trim()).toMatch(/^(Subagent completed without a text response\.)?$/);
  for (const request of turn.requests.slice(1)) expect(newsIn(request)).toMatch(/reconcile/);
  expect(await project.tracker.show("p-1")).toMatchObject({ status: "in_progress" });
});

test("a cancelled child is seen as cancelled, and its late response revives nothing", { proves }, async ({
  open,
  cell,
  settle,
}) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const session = await project.session();
  const late = hold(op(cell, "close", { id: "p-1", reason: "late" }));
  const running = session.start("delegate", [subagent(CHILD, "finish p-1", [late]), say("it was cancelled")]);
  await late.reached;

  await (await session.children())[0].stop();
  const turn = await running.done;
  late.release();
  await settle();

  expect(toldByTool(turn.requests[1])).toMatch(/cancel|abort|interrupt/i);
  expect([project.requests.length, await project.running(), operationsIn(project.bd.calls)]).toEqual([3, [], []]);
  expect((await project.tracker.show("p-1")).status).toBe("open");
});

test("a new session is refused an earlier one's claim, and takes it over as the README says", {
  proves: ["PLG-ACT-4", "PLG-PKG-4"],
}, async ({ open, cell, subject }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const claim = op(cell, "claim", { id: "p-1" });
  await (await project.session()).prompt("claim it", [claim, say("ok")]);
  const session = await project.session();
  const [line = "false"] = /^bd update <id> --assignee.*/m.exec(packageFiles(subject)["README.md"]) ?? [];
  const takeOver = shell(line.replace("<id>", "p-1").replaceAll("<actor>", actorOf(session.id)));

  const turn = await session.prompt("take over p-1", [claim, takeOver, claim, say("ok")]);

  expect([turn.calls[0], turn.calls[2]].map(resultOf)).toMatchObject([
    { status: "not-claimed", reason: "held-by-other" },
    { status: "acknowledged", actor: actorOf(session.id) },
  ]);
  expect(elements(turn.requests[0], "guidance")[0]).toMatch(/take an issue over, reassign it to your own actor/);
});

test("references reach the summary without a run of bd, and a fork starts from it", { proves }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-a1b2");
  const session = await project.session();
  await perform(
    session,
    inTurn(cell, [
      ["claim", { id: "a1b" }],
      ["remember", { key: "k", text: "v" }],
    ]),
  );
  const since = project.bd.mark();

  const compaction = await session.compact([summary("SUMMARY-7")]);

  expect([compaction.outcome, since()]).toEqual(["completed", []]);
  expect(JSON.parse(elements(compaction.requests[0], "references")[0]).references).toEqual(["task:p-a1b2", "memory:k"]);
  const fork = await session.fork();
  const [own, forked] = [await ask(session), await ask(fork)];
  const history = ({ messages }: ModelRequest) =>
    messages.filter(({ role, text }) => role !== "system" && !text.startsWith("<beads-update>"));
  expect(JSON.stringify(history(own))).toContain("SUMMARY-7");
  expect(history(forked)).toEqual(history(own));
  expect([toldActor(forked), gapsOf(forked)]).toEqual([actorOf(fork.id), []]);
});
