import { expect, read, say, shell, test, together, write } from "opencode-assay";
import { added, allow, deny, inner, statuses, TYPED, toolsOf, typed } from "./support.js";

test("denying the shell wholly hides it, and a direct tool that declares it", { proves: ["HOST-1"] }, async ({
  open,
  cell,
}) => {
  // A 1.x tool cannot declare a permission, so only a rule with its own name hides it.
  const rules = cell.line === 1 ? [deny("shell"), deny("probe_touch")] : [deny("shell")];
  const project = await open({ plugins: [TYPED], agents: { locked: { mode: "primary", permissions: rules } } });
  const [free, locked] = [await project.session(), await project.session({ agent: "locked" })];

  const control = await free.prompt("go", [typed("control"), say("done")]);
  const turn = await locked.prompt("go", [together(typed("typed"), shell("touch native")), say("done")]);

  const hidden = toolsOf(control.requests[0]).filter((name) => !toolsOf(turn.requests[0]).includes(name));
  expect(hidden).toEqual(expect.arrayContaining(["probe_touch", cell.line === 1 ? "bash" : "shell"]));
  expect(statuses(turn)).toEqual(["error", "error"]);
  expect(await project.changes()).toEqual(added("control"));
});

test("denying the shell wholly hides a code-mode tool that declares it", {
  proves: ["HOST-1"],
  needs: ["code-mode"],
}, async ({ open }) => {
  const project = await open({ plugins: [TYPED] });
  const [free, locked] = [await project.session(), await project.session({ permissions: [deny("shell")] })];

  const control = await free.prompt("go", [inner("control"), say("done")]);
  const turn = await locked.prompt("go", [inner("secret"), say("done")]);

  expect(control.requests[0].text).toContain("tools.probe.inner");
  expect(turn.requests[0].text).not.toContain("tools.probe.inner");
  expect(turn.calls).toMatchObject([{ status: "error", calls: [], output: expect.stringContaining("Unknown tool") }]);
  expect(await project.changes()).toEqual(added("control"));
});

test("a selective deny hides nothing and blocks that resource", { proves: ["HOST-1"] }, async ({ open }) => {
  const project = await open({ plugins: [TYPED], permissions: [deny("shell", "bd secret"), deny("shell", "touch x")] });
  const session = await project.session();

  const turn = await session.prompt("go", [
    typed("secret"),
    shell("touch x"),
    typed("a"),
    shell("touch b"),
    say("done"),
  ]);

  expect(toolsOf(turn.requests[0])).toContain("probe_touch");
  expect(statuses(turn)).toEqual(["denied", "denied", "completed", "completed"]);
  expect(await project.changes()).toEqual(added("a", "b"));
});

test("a selective deny blocks that resource in code mode", { proves: ["HOST-1"], needs: ["code-mode"] }, async ({
  open,
}) => {
  const project = await open({ plugins: [TYPED], permissions: [deny("shell", "bd secret")] });
  const session = await project.session();

  const turn = await session.prompt("go", [inner("secret"), inner("control"), say("done")]);

  expect(turn.requests[0].text).toContain("tools.probe.inner");
  expect(turn.calls).toMatchObject([
    { status: "error", calls: [{ tool: "probe.inner", status: "denied" }] },
    { status: "completed", calls: [{ tool: "probe.inner", status: "completed" }] },
  ]);
  expect(await project.changes()).toEqual(added("control"));
});

test("denying execute hides the tools of code mode", { proves: ["HOST-8"], needs: ["code-mode"] }, async ({ open }) => {
  const project = await open({ plugins: [TYPED] });
  const [free, locked] = [await project.session(), await project.session({ permissions: [deny("execute")] })];

  const control = await free.prompt("go", [inner("control"), say("done")]);
  const turn = await locked.prompt("go", [inner("secret"), say("done")]);

  expect(toolsOf(control.requests[0])).not.toContain("probe_inner");
  expect(toolsOf(turn.requests[0]), "no code-mode tool is offered directly").not.toContain("probe_inner");
  expect(toolsOf(turn.requests[0])).not.toContain("execute");
  expect(await project.changes()).toEqual(added("control"));
});

test("the last matching rule wins, however specific an earlier one is", { proves: ["HOST-6"] }, async ({ open }) => {
  const permissions = [
    deny("shell", "touch a1"),
    allow("shell", "touch a*"),
    allow("shell", "touch b1"),
    deny("shell", "touch b*"),
  ];
  const project = await open({ permissions });
  const session = await project.session();

  const turn = await session.prompt("go", [shell("touch a1"), shell("touch b1"), say("done")]);

  expect(statuses(turn)).toEqual(["completed", "denied"]);
  expect(await project.changes()).toEqual(added("a1"));
});

test("a session's rule comes after a configured one", { proves: ["HOST-6"] }, async ({ open }) => {
  const project = await open({ permissions: [deny("shell", "touch *")] });
  const session = await project.session({ permissions: [allow("shell", "touch mine")] });

  const turn = await session.prompt("go", [shell("touch mine"), shell("touch other"), say("done")]);

  expect(statuses(turn)).toEqual(["completed", "denied"]);
  expect(await project.changes()).toEqual(added("mine"));
});

test("one denied part blocks a whole compound command", { proves: ["HOST-6"] }, async ({ open }) => {
  const project = await open({ permissions: [deny("shell", "touch secret")] });
  const session = await project.session();
  const lines = [
    "touch a && touch secret",
    "touch b; touch secret",
    "touch c | touch secret",
    "touch d $(touch secret)",
  ];

  const turn = await session.prompt("go", [
    together(...lines.map((line) => shell(line))),
    shell("touch x && touch y"),
    say("done"),
  ]);

  expect(statuses(turn)).toEqual(["denied", "denied", "denied", "denied", "completed"]);
  expect(await project.changes()).toEqual(added("x", "y"));
});

test("rules for reading and editing match a path", { proves: ["HOST-6"] }, async ({ open }) => {
  const files = { "open.txt": "OPEN", "secret.txt": "HIDDEN" };
  const project = await open({ files, permissions: [deny("read", "*secret*"), deny("edit", "*secret*")] });
  const session = await project.session();

  const calls = together(read("open.txt"), read("secret.txt"), write("new.txt", "x"), write("secret.md", "x"));
  const turn = await session.prompt("go", [calls, say("done")]);

  expect(statuses(turn)).toEqual(["completed", "denied", "completed", "denied"]);
  expect(turn.requests[1].text.match(/OPEN|HIDDEN/g)).toEqual(["OPEN"]);
  expect(await project.changes()).toEqual(added("new.txt"));
});
