import { child, expect, hold, say, shell, skill, test } from "opencode-assay";
import { added, COMMAND, textsOf } from "./support.js";

const proves = ["HOST-7"];
const name = "oc-beads:ready";

test("a plugin's namespaced command registers and runs", { proves }, async ({ open }) => {
  const project = await open({ plugins: [COMMAND] });
  const session = await project.session();

  const turn = await session.command(name, `--label "a b" 'c' \\d $1 雪`, [say("done")]);

  expect(await project.commands()).toContainEqual({ name, description: "The plugin's command" });
  expect(textsOf(turn.requests[0], "user")).toEqual([`plugin got <--label "a b" 'c' \\d $1 雪>`]);
});

test("a command's arguments are not expanded", { proves }, async ({ open }) => {
  const project = await open({ plugins: [COMMAND], files: { "notes.txt": "PRIVATE" } });
  const session = await project.session();
  const args = "!`echo ran` @notes.txt $& $$";

  const turn = await session.command(name, args, [say("done")]);

  expect(textsOf(turn.requests[0], "user"), "the arguments stay text").toEqual([`plugin got <${args}>`]);
  expect(turn.outcome).toBe("completed");
});

test("a user's command wins, and the plugin's returns when it is removed", { proves }, async ({ open }) => {
  const project = await open({ plugins: [COMMAND], commands: { [name]: { template: "user got <$ARGUMENTS>" } } });
  const session = await project.session();

  await session.command(name, "one", [say("done")]);
  await project.reconfigure({ commands: {} });
  const turn = await session.command(name, "two", [say("done")]);

  expect(textsOf(turn.requests[0], "user")).toEqual(["user got <one>", "plugin got <two>"]);
});

test("an unknown command fails, and the model is not asked", { proves }, async ({ open }) => {
  const project = await open();
  const session = await project.session();

  const turn = await session.command(name, "", []);

  expect(turn).toMatchObject({ outcome: "failed", error: expect.stringContaining(name), requests: [] });
});

test("a command fails where the turn that it starts has an unknown agent", { proves }, async ({ open }) => {
  const project = await open({ plugins: [COMMAND] });
  const session = await project.session({ agent: "nobody" });

  const turn = await session.command(name, "", []);

  expect(turn).toMatchObject({ outcome: "failed", error: expect.stringContaining("nobody"), requests: [] });
});

for (const [delivery, joins] of [
  ["steer", 1],
  ["queue", 2],
] as const) {
  test(`a command sent with ${delivery} delivery first appears in request ${joins + 1}`, {
    proves,
    needs: ["delivery"],
  }, async ({ open }) => {
    const session = await (await open({ plugins: [COMMAND] })).session();
    const held = hold(shell("true"));

    const running = session.start("go", [held, say("first done")]);
    await held.reached;
    await session.startCommand(name, "now", delivery === "queue" ? [say("second done")] : [], { delivery }).accepted;
    held.release();
    const { requests } = await running.done;

    expect(requests.findIndex(({ text }) => text.includes("plugin got <now>"))).toBe(joins);
  });
}

test("a command that names a subagent runs in a child session", async ({ open }) => {
  const project = await open({ commands: { look: { template: "look at $ARGUMENTS", agent: "general" } } });
  const session = await project.session();

  const turn = await session.command("look", "this", [child([shell("touch seen"), say("FOUND")]), say("done")]);

  expect(turn.children[0].requests[0].text).toContain("look at this");
  expect(turn.requests[0].text).toContain("FOUND");
  expect(await project.changes()).toEqual(added("seen"));
});

test("a skill is advertised, and its body arrives only when it is loaded", async ({ open }) => {
  const files = { ".opencode/skills/brew/SKILL.md": "---\nname: brew\ndescription: Makes tea\n---\nBOIL-WATER\n" };
  const project = await open({ files });
  const session = await project.session();

  const turn = await session.prompt("go", [skill("brew"), say("done")]);

  expect(await project.skills()).toContainEqual(expect.objectContaining({ name: "brew", description: "Makes tea" }));
  expect(turn.calls).toMatchObject([{ tool: "skill", input: { name: "brew" }, status: "completed" }]);
  expect(turn.requests[0].text).toContain("Makes tea");
  expect(turn.requests.map(({ text }) => text.includes("BOIL-WATER"))).toEqual([false, true]);
});
