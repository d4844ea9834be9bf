import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  call,
  execute,
  expect,
  hold,
  type ModelRequest,
  type Project,
  type Rule,
  say,
  shell,
  test,
} from "opencode-assay";
import { actorOf, ask, op, openBeads, resultOf, subcommands } from "./support.js";
import { inTurn, linesOf, OPERATIONS, type Operation, onShell, perform } from "./typed.js";

const NOTE = { id: "p-1", text: "n" };
const GET = { ids: ["p-1"] };
const NO_EXECUTE: Rule = { tool: "execute", pattern: "*", effect: "deny" };
const toolsOf = ({ tools }: ModelRequest): string[] => tools.map(({ name }) => name);
const hasCatalog = ({ system }: ModelRequest): boolean => /beads \(\d+ tools|- tools\.beads\./.test(system.join("\n"));
const countOf = (request: ModelRequest): number =>
  toolsOf(request).filter((name) => name.startsWith("beads_")).length +
  Number(/beads \((\d+) tools/.exec(request.system.join("\n"))?.[1] ?? 0);

test("denying bd update blocks claim, note and update without a prompt, and leaves the rest", {
  proves: ["PLG-PERM-4", "PLG-PERM-5", "PLG-PERM-7", "PLG-OP-7", "PLG-Q-1"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask"), onShell("deny", "bd update *")] });
  await project.tracker.seed("p-1");
  const blocked: Operation[] = [
    ["claim", { id: "p-1" }],
    ["note", NOTE],
    ["update", { id: "p-1", set: { priority: 0 } }],
  ];
  const steps = [...blocked, ["get", GET], ["close", { id: "p-1", reason: "r" }]].map((each) => op(cell, ...each));

  const turn = await (await project.session()).prompt("work", [...steps, say("ok")], { answers: ["once", "once"] });

  const statuses = turn.calls.map((each) => (each.calls?.[0] ?? each).status);
  expect(statuses).toEqual(["denied", "denied", "denied", "completed", "completed"]);
  expect(countOf(turn.requests[0])).toBe(OPERATIONS.length);
  expect(project.bd.matching("update")).toEqual([]);
  const stored = await project.tracker.show("p-1");
  expect([stored.status, stored.priority, stored.assignee, stored.notes]).toEqual(["closed", 2, undefined, undefined]);
});

test("an allow for bd covers typed calls, and an edit of the rules applies once they reload", {
  proves: ["PLG-PERM-4"],
}, async ({ open, cell }) => {
  const permissions = [onShell("ask"), onShell("allow", "bd *")];
  const project = await openBeads(open, cell, { permissions });
  await project.tracker.seed("p-1");
  const session = await project.session();

  const allowed = await perform(session, inTurn(cell, [["note", NOTE]]));
  await project.reconfigure({ permissions: [...permissions, onShell("deny", "bd *")] });
  const denied = await perform(session, inTurn(cell, [["note", NOTE]]));

  expect([...allowed.results, ...denied.results]).toMatchObject([
    { status: "acknowledged" },
    { thrown: expect.any(String) },
  ]);
  expect(denied.requests[0].text, "prime is not subject to the rules").toContain("<beads-context");
  expect((await project.tracker.show("p-1")).notes).toBe("n");
});

test("a grant saved at a shell prompt covers typed calls, but not another agent's deny", {
  proves: ["PLG-PERM-4"],
}, async ({ open, cell }) => {
  const agents = { careful: { mode: "primary" as const, permissions: [onShell("deny", "bd update *")] } };
  const project = await openBeads(open, cell, { permissions: [onShell("ask")], agents });
  await project.tracker.seed("p-1", "p-2");
  const steps = [shell("bd version"), op(cell, "note", NOTE), say("ok")];

  await (await project.session()).prompt("work", steps, { answers: ["always"] });
  await perform(await project.session({ agent: "careful" }), inTurn(cell, [["note", { ...NOTE, id: "p-2" }]]));

  const issues = await project.tracker.issues();
  expect(issues["p-1"].notes).toBe("n");
  expect(issues["p-2"].notes, "the deny still holds").toBeUndefined();
});

test("denying execute removes the operations, and leaves bd in the shell", {
  proves: ["PLG-PERM-5", "PLG-Q-1"],
  needs: ["code-mode"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask"), NO_EXECUTE] });
  await project.tracker.seed("p-1");
  const steps = [call("beads_get", GET), shell("bd show p-1 --json"), say("ok")];

  const turn = await (await project.session()).prompt("read", steps, { answers: ["once"] });

  const [request] = turn.requests;
  expect([countOf(request), hasCatalog(request), toolsOf(request).includes("execute")]).toEqual([0, false, false]);
  expect(turn.calls).toMatchObject([{ status: "error" }, { status: "completed", exit: 0 }]);
  expect(turn.permissions).toMatchObject([{ resources: ["bd show p-1 --json"] }]);
  expect(project.bd.matching("show")).toMatchObject([{ argv: ["show", "p-1", "--json"], cwd: project.directory }]);
});

test("denying the shell takes the operations away on 2.x, and blocks them on 1.x", {
  proves: ["PLG-PERM-5", "PLG-Q-1"],
}, async ({ open, cell }) => {
  const agent = (...permissions: Rule[]) => ({ mode: "primary" as const, permissions });
  const agents = { dry: agent(onShell("deny")), bare: agent(onShell("deny"), NO_EXECUTE) };
  const project = await openBeads(open, cell, { agents });
  const read = async (name: string) =>
    (await project.session({ agent: name })).prompt("read", [op(cell, "memories"), say("ok")]);
  const offered = ({ requests: [request] }: { requests: ModelRequest[] }) => ({
    operations: countOf(request),
    tools: toolsOf(request).filter((name) => /^(execute|shell|bash)$/.test(name)),
  });

  const [dry, bare] = [await read("dry"), await read("bare")];

  expect(linesOf(project.bd.calls)).toEqual([]);
  if (cell.has("code-mode")) {
    expect([offered(dry), offered(bare)]).toEqual([
      { operations: 0, tools: ["execute"] },
      { operations: 0, tools: [] },
    ]);
    expect([dry, bare].map(({ requests }) => hasCatalog(requests[0]))).toEqual([false, false]);
  } else {
    expect([offered(dry), dry.calls[0].status]).toEqual([{ operations: 11, tools: [] }, "denied"]);
  }
  expect(resultOf((await read("build")).calls[0]).status, "the control").toBe("found");
});

test("a switch to a permissive agent does not lift the deny of the agent that called", {
  proves: ["PLG-PERM-1", "PLG-Q-1"],
  needs: ["code-mode"],
}, async ({ open, cell }) => {
  const agents = { careful: { mode: "primary" as const, permissions: [onShell("deny", "bd update *")] } };
  const project = await openBeads(open, cell, { agents });
  await project.tracker.seed("p-1");
  const session = await project.session({ agent: "careful" });
  const held = hold(execute(`return await tools.beads.note(${JSON.stringify({ ...NOTE, text: "denied" })})`));

  const running = session.start("note it", [held, op(cell, "note", NOTE), say("ok")]);
  await held.reached;
  await session.switchAgent("build");
  held.release();

  expect((await running.done).calls.map(({ calls }) => calls?.[0].status)).toEqual(["denied", "completed"]);
  expect(linesOf(project.bd.calls)).toEqual([
    expect.stringContaining(`-notes n --json --actor ${actorOf(session.id)}`),
  ]);
});

test("a hold is thrown before the prompt, and again if it comes during the prompt", {
  proves: ["PLG-OP-7", "PLG-OP-19"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  await project.tracker.seed("p-1");
  const session = await project.session();
  await ask(session);
  const since = project.bd.mark();
  const held = [{ status: "error", output: expect.stringContaining("migration-pending") }];

  const running = session.start("note it", [op(cell, "note", NOTE), say("ok")]);
  const prompt = await running.permission();
  expect(since(), "an earlier result serves as the guard").toEqual([]);
  await project.tracker.setMarker("0.9.0");
  await prompt.answer("once");
  expect((await running.done).calls).toMatchObject(held);
  expect(subcommands(since())).toEqual(["context"]);

  expect((await session.prompt("again", [op(cell, "note", NOTE), say("ok")])).calls).toMatchObject(held);
  expect([linesOf(since()), await project.tracker.marker()]).toEqual([[], "0.9.0"]);
});

test("a location that leads outside the project asks for it first", {
  proves: ["PLG-PERM-6", "PLG-OP-7", "PLG-OP-19"],
}, async ({ open, cell, notApplicable }) => {
  if (cell.line === 1) notApplicable("1.x no longer serves a project whose folder has become a link");
  const permissions: Rule[] = [onShell("ask"), { tool: "external_directory", pattern: "*", effect: "ask" }];
  const project = await openBeads(open, cell, { permissions });
  const session = await project.session();
  const running = session.start("read", [op(cell, "memories"), say("ok")]);
  const inside = await running.permission();

  const real = moveOutside(project);
  await inside.answer("once");
  expect((await running.done).calls).toMatchObject([{ status: "error", output: expect.stringMatching(/location/) }]);
  expect([inside.tool, linesOf(project.bd.calls)]).toEqual(["shell", []]);

  const typed = await session.prompt("read", [op(cell, "memories"), say("ok")], { answers: "once" });
  // The host's own shell compares paths as they are written, so it asks only when it is given the real one.
  const native = await session.prompt("look", [shell("ls", { workdir: "../outside/moved" }), say("ok")], {
    answers: "once",
  });

  const asks = [{ tool: "external_directory", resources: [join(real, "*")] }, { tool: "shell" }];
  expect(typed.permissions).toMatchObject(asks);
  expect(native.permissions).toMatchObject(asks);
  expect(resultOf(typed.calls[0]).status).toBe("found");
});

/** Moves the project away, and leaves a link in its place. */
function moveOutside({ directory, outside }: Project): string {
  const real = join(outside, "moved");
  renameSync(directory, real);
  symlinkSync(real, directory);
  return real;
}
