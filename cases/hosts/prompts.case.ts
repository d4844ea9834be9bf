import { expect, hold, maybe, say, shell, subagent, test, unreached } from "opencode-assay";
import { added, allow, ask, deny, inner, statuses, TYPED, textsOf, typed } from "./support.js";

const asking = { plugins: [TYPED], permissions: [ask("shell")] };

test("a check carries the agent that made the call, after the session's has changed", { proves: ["HOST-2"] }, async ({
  open,
}) => {
  const agent = (denied: string) => ({ mode: "primary" as const, permissions: [deny("shell", `bd ${denied}`)] });
  const project = await open({ plugins: [TYPED], agents: { first: agent("a"), second: agent("b") } });
  const session = await project.session({ agent: "first" });
  const held = hold(typed("a"));

  const running = session.start("go", [held]);
  await held.reached;
  await session.switchAgent("second");
  await session.start("go on", [typed("a"), say("done")]).accepted;
  held.release();
  const turn = await running.done;

  expect(turn.agents).toEqual(["first", "second", "second"]);
  expect(turn.calls).toMatchObject([{ status: "denied" }, { output: expect.stringContaining("second made a") }]);
});

test("a check in a child session carries the child's agent", { proves: ["HOST-2"] }, async ({ open }) => {
  const helper = { mode: "subagent" as const, description: "Helps", permissions: [ask("shell")] };
  const project = await open({ plugins: [TYPED], agents: { helper } });
  const session = await project.session();

  const steps = [typed("parent"), subagent("helper", "help", [typed("child"), say("helped")]), say("done")];
  const turn = await session.prompt("go", steps, { answers: ["once"] });

  expect(turn.permissions).toMatchObject([{ session: turn.children[0].session, resources: ["bd child"] }]);
  expect(turn.children[0].calls[0].output).toContain("helper made child");
  expect(await project.changes()).toEqual(added("child", "parent"));
});

test("an allowed call runs unasked, and an asked one waits for its answer", { proves: ["HOST-3"] }, async ({
  open,
}) => {
  const project = await open({ ...asking, permissions: [ask("shell"), allow("shell", "bd free")] });
  const session = await project.session();

  const running = session.start("go", [typed("free"), typed("asked"), say("done")]);
  const prompt = await running.permission();

  expect(await session.pending()).toMatchObject([{ tool: "shell", resources: ["bd asked"] }]);
  expect(await project.changes()).toEqual(added("free"));
  await prompt.answer("once");
  expect(statuses(await running.done)).toEqual(["completed", "completed"]);
  expect(await project.changes()).toEqual(added("asked", "free"));
});

test("once approves one call, and the same call asks again", { proves: ["HOST-3"] }, async ({ open }) => {
  const project = await open(asking);
  const session = await project.session();

  const steps = [shell("echo x >> log"), shell("echo x >> log"), say("done")];
  const turn = await session.prompt("go", steps, { answers: ["once", "once"] });

  expect(turn.permissions).toHaveLength(2);
  expect(await project.read("log")).toBe("x\nx\n");
});

test("feedback reaches the model, and the rejected target is neither run nor retried", { proves: ["HOST-3"] }, async ({
  open,
}) => {
  const project = await open(asking);
  const session = await project.session();

  const steps = [shell("touch native"), typed("typed"), typed("control"), say("done")];
  const turn = await session.prompt("go", steps, { answers: [{ reject: "NOT-THAT" }, { reject: "NOR-THIS" }, "once"] });

  expect(statuses(turn)).toEqual(["declined", "declined", "completed"]);
  expect(textsOf(turn.requests[2], "tool")).toEqual([
    expect.stringContaining("NOT-THAT"),
    expect.stringContaining("NOR-THIS"),
  ]);
  expect(await project.changes()).toEqual(added("control"));
});

test("feedback reaches the model from code mode", { proves: ["HOST-3"], needs: ["code-mode"] }, async ({ open }) => {
  const project = await open(asking);
  const session = await project.session();

  const steps = [inner("secret"), inner("control"), say("done")];
  const turn = await session.prompt("go", steps, { answers: [{ reject: "NOT-THAT" }, "once"] });

  expect(turn.calls.map(({ calls }) => calls?.[0].status)).toEqual(["declined", "completed"]);
  expect(textsOf(turn.requests[1], "tool")).toEqual([expect.stringContaining("NOT-THAT")]);
  expect(await project.changes()).toEqual(added("control"));
});

test("a compound command asks for each of its parts", { proves: ["HOST-6"] }, async ({ open }) => {
  const project = await open(asking);
  const session = await project.session();

  const turn = await session.prompt("go", [shell("touch a && mkdir b; touch b/c"), say("done")], { answers: ["once"] });

  expect(turn.permissions[0].resources).toEqual(["touch a", "mkdir b", "touch b/c"]);
  expect(await project.changes()).toEqual(added("a", "b/c"));
});

for (const [what, target] of [
  ["the shell", (name: string) => shell(`touch ${name}`)],
  ["a direct tool", typed],
] as const) {
  test(`a decline of ${what} ends the step`, { proves: ["HOST-8"] }, async ({ open, settle }) => {
    const project = await open(asking);
    const session = await project.session();

    const steps = [target("control"), target("secret"), unreached(say("going on"))];
    const turn = await session.prompt("go", steps, { answers: ["once", "reject"] });
    await settle(300);

    expect([turn.outcome, ...statuses(turn)]).toEqual(["declined", "completed", "declined"]);
    expect(project.requests).toHaveLength(2);
    expect(await project.changes()).toEqual(added("control"));
  });
}

test("a decline in code mode ends the step", { proves: ["HOST-8"], needs: ["code-mode"] }, async ({ open, settle }) => {
  const project = await open(asking);
  const session = await project.session();

  const steps = [inner("control"), inner("secret"), maybe(say("going on"))];
  const turn = await session.prompt("go", steps, { answers: ["once", "reject"] });
  await settle(300);

  expect(project.requests.length, "no request follows the decline").toBe(2);
  expect(turn.calls.map(({ calls }) => calls?.[0].status)).toEqual(["completed", "declined"]);
  expect(await project.changes()).toEqual(added("control"));
});

test("the shell and a typed tool ask for the same external directory, and run in it", { proves: ["HOST-5"] }, async ({
  open,
}) => {
  const project = await open({ plugins: [TYPED], permissions: [ask("external_directory")] });
  const session = await project.session();
  const { outside } = project;

  const steps = [shell("pwd", { workdir: "../outside" }), typed("made", "../outside"), say("done")];
  const turn = await session.prompt("go", steps, { answers: ["once", "once"] });

  expect(turn.permissions).toMatchObject(Array(2).fill({ tool: "external_directory", resources: [`${outside}/*`] }));
  expect(turn.calls.map(({ output }) => output.trim())).toEqual([outside, `build made made in ${outside}`]);
});

test("a denied external directory stops both, and inside the project both run in its folder", {
  proves: ["HOST-5"],
}, async ({ open }) => {
  const project = await open({ plugins: [TYPED], permissions: [deny("external_directory")] });
  const session = await project.session();
  const { outside } = project;

  const steps = [
    shell("touch a", { workdir: "../outside" }),
    typed("b", "../outside"),
    shell("touch a"),
    typed("b"),
    say("done"),
  ];
  const turn = await session.prompt("go", steps);

  expect(statuses(turn)).toEqual(["denied", "denied", "completed", "completed"]);
  expect([await project.exists(`${outside}/a`), await project.exists(`${outside}/b`)]).toEqual([false, false]);
  expect(await project.changes()).toEqual(added("a", "b"));
});
