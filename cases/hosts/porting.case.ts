import { expect, fault, say, shell, test } from "opencode-assay";
import { EVENTS, HOOKS } from "./porting.js";
import { ask, statuses } from "./support.js";

const proves = ["HOST-PORT"];

test("one session reaches each hook and event, or its counterpart", { proves }, async ({ open, cell }) => {
  const plugins = [{ path: "fixtures/probes/porting", options: { hooks: HOOKS } }];
  const project = await open({ plugins, permissions: [ask("shell")] });
  const session = await project.session();

  await session.prompt("go", [shell("touch a"), say("done")], { answers: "once" });
  await session.compact();
  await session.prompt("again", [fault.badRequest()]);
  await session.delete();

  const names = [HOOKS, EVENTS].flatMap((pairs) => (cell.line === 1 ? Object.keys(pairs) : Object.values(pairs)));
  const seen = async () => (await project.read("seen")).split("\n");
  await expect.poll(seen, { timeout: 10_000 }).toEqual(expect.arrayContaining(names));
  expect((await seen()).includes("session.idle")).toBe(cell.line === 1);
});

test("a plugin's hook can deny a call, and no user is asked", { proves }, async ({ open, cell, notApplicable }) => {
  if (cell.line === 1) notApplicable("1.x never calls a plugin's `permission.ask`.");
  const deny = `(request) => void Object.assign(request, { effect: "deny", message: "Not today." })`;
  const source = `export default { id: "deny", setup: async (ctx) => void (await ctx.permission.hook("evaluate", ${deny})) };`;
  const project = await open({ plugins: [{ source }] });

  const turn = await (await project.session()).prompt("go", [shell("touch a"), say("done")]);

  expect(statuses(turn)).toEqual(["denied"]);
  expect(turn.calls[0].output).toContain("Not today.");
  expect(await project.changes()).toEqual([]);
});
