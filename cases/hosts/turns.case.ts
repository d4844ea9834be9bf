import {
  call,
  compute,
  execute,
  expect,
  fault,
  reasoning,
  say,
  shell,
  subagent,
  test,
  together,
  write,
} from "opencode-assay";
import { added, statuses, TYPED, textsOf, toolsOf } from "./support.js";

const proves = ["HOST-10"];

test("quotes, backslashes and any script pass through a turn unchanged", { proves }, async ({ open }) => {
  const text = `"double" 'single' back\\slash \\n café 雪 🦀`;
  const project = await open({ name: "café 雪" });
  const session = await project.session();

  const turn = await session.prompt(text, [write("note", text), shell("cat note"), say(text)]);

  expect(textsOf(turn.requests[0], "user")).toEqual([text]);
  expect(await project.read("note")).toBe(text);
  expect(textsOf(turn.requests[2], "tool")[1]).toBe(text);
  expect(turn.text).toBe(text);
});

test("steps: 1 changes the first request", { proves }, async ({ open }) => {
  const project = await open({ agents: { one: { mode: "primary", steps: 1 }, two: { mode: "primary", steps: 2 } } });

  for (const agent of ["one", "two"]) await (await project.session({ agent })).prompt("go", [say("done")]);

  expect(project.requests.map(({ text }) => text.includes("MAXIMUM STEPS REACHED"))).toEqual([true, false]);
});

test("the output and the exit of a failing command are kept", async ({ open }) => {
  const session = await (await open()).session();

  const echo = compute((request) => say(textsOf(request, "tool")[0]));
  const turn = await session.prompt("go", [shell("echo E$((40 + 2)); exit 3"), echo]);

  expect(turn.calls).toMatchObject([{ tool: "shell", status: "completed", exit: 3 }]);
  expect(turn.text).toContain("E42");
});

test("a command that overruns its time-out is an error", async ({ open }) => {
  const session = await (await open()).session();

  const turn = await session.prompt("go", [shell("sleep 600", { timeout: 100 }), say("done")]);

  expect(turn.calls).toMatchObject([{ status: "error" }]);
  expect(turn.calls[0].output).toMatch(/time.?out|timed out/i);
});

test("several calls of one response all run, and reasoning is not the answer", async ({ open }) => {
  const project = await open();
  const session = await project.session();

  const steps = [together(say("first"), shell("touch a"), shell("touch b")), reasoning("A-THOUGHT", say("done"))];
  const turn = await session.prompt("go", steps);

  expect(await project.changes()).toEqual(added("a", "b"));
  expect(turn.text).toBe("done");
  expect(JSON.stringify(turn.messages.at(-1)?.raw)).toContain("A-THOUGHT");
});

test("an unknown tool and broken arguments are errors that the model hears of", async ({ open, cell }) => {
  const project = await open();
  const session = await project.session();
  // Gemini sends no call whose arguments are broken.
  const broken = cell.dialect === "gemini" ? [] : [fault.malformed(shell("touch a"))];

  const turn = await session.prompt("go", [call("nothing"), ...broken, shell("touch b"), say("done")]);

  expect(statuses(turn)).toEqual(["error", ...broken.map(() => "error"), "completed"]);
  expect(textsOf(turn.requests[1 + broken.length], "tool")).toEqual([
    expect.stringContaining("nothing"),
    ...broken.map(() => expect.stringContaining("JSON")),
  ]);
  expect(await project.changes()).toEqual(added("b"));
});

test("a search of code mode finds a plugin's tool, which has no direct twin", { needs: ["code-mode"] }, async ({
  open,
}) => {
  const session = await (await open({ plugins: [TYPED] })).session();

  const turn = await session.prompt("go", [execute('return await search({ query: "creates a file" })'), say("done")]);

  expect(turn.calls).toMatchObject([{ status: "completed", output: expect.stringContaining("tools.probe.inner") }]);
  expect(toolsOf(turn.requests[0]).filter((name) => name.startsWith("probe"))).toEqual(["probe_touch"]);
});

test("an inner call that failed shows, though its script caught the error", { needs: ["code-mode"] }, async ({
  open,
}) => {
  const project = await open({ plugins: [TYPED] });
  const code =
    'for (const name of ["no/folder", "a"]) { try { await tools.probe.inner({ name }) } catch {} } return "fine"';

  const turn = await (await project.session()).prompt("go", [execute(code), say("done")]);

  expect(turn.calls).toMatchObject([{ status: "error", calls: [{ status: "error" }, { status: "completed" }] }]);
  expect(await project.changes()).toEqual(added("a"));
});

test("two subagents at once each follow their own script, and report to the parent", async ({ open }) => {
  const project = await open();
  const session = await project.session();
  const helper = (name: string) => subagent("general", `make ${name}`, [shell(`touch ${name}`), say(`MADE-${name}`)]);

  const turn = await session.prompt("go", [together(helper("a"), helper("b")), say("done")]);

  expect(turn.calls.map(({ output }) => /MADE-./.exec(output)?.[0])).toEqual(["MADE-a", "MADE-b"]);
  expect(await session.children()).toHaveLength(2);
  expect(await project.changes()).toEqual(added("a", "b"));
});
