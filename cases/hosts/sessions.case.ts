import { call, expect, hold, reasoning, say, subagent, test, together, write } from "opencode-assay";
import { added, textsOf } from "./support.js";

test("a switch of agent and model applies to the next turn, with the same history", async ({ open }) => {
  const agents = { poet: { mode: "primary" as const, prompt: "POET-PROMPT" } };
  const project = await open({ agents, models: { other: {} } });
  const session = await project.session();

  await session.prompt("go", [say("OLD-ANSWER")]);
  await session.switchAgent("poet");
  await session.switchModel("other");
  const turn = await session.prompt("again", [say("done")]);

  expect(project.requests.map(({ model, text }) => [model, text.includes("POET-PROMPT")])).toEqual([
    ["m", false],
    ["other", true],
  ]);
  expect([turn.agents, textsOf(turn.requests[0], "assistant")]).toEqual([["poet"], ["OLD-ANSWER"]]);
});

test("an agent in a Markdown file has its prompt and its rules", async ({ open }) => {
  const agent = "---\ndescription: Reads\nmode: primary\npermission:\n  bash: deny\n---\nREADER-PROMPT\n";
  const project = await open({ files: { ".opencode/agents/reader.md": agent } });

  const turn = await (await project.session({ agent: "reader" })).prompt("go", [say("done")]);

  const reader = (await project.agents()).find(({ name }) => name === "reader");
  expect(reader?.permissions).toContainEqual({ tool: "shell", pattern: "*", effect: "deny" });
  expect(turn.requests[0].system.join("\n")).toContain("READER-PROMPT");
});

test("a fork has its source's history, and then the two part", async ({ open }) => {
  const session = await (await open()).session();
  await session.prompt("shared", [say("done")]);

  const fork = await session.fork();
  const there = await fork.prompt("only there", [say("done")]);
  const here = await session.prompt("only here", [say("done")]);

  expect(textsOf(there.requests[0], "user")).toEqual(["shared", "only there"]);
  expect(textsOf(here.requests[0], "user")).toEqual(["shared", "only here"]);
});

test("an undo takes back a turn and its files, a redo returns them, and a prompt makes it final", async ({ open }) => {
  const project = await open({ snapshots: true });
  const session = await project.session();
  await session.prompt("first", [write("a", "a"), say("done")]);
  await session.prompt("second", [write("b", "b"), say("done")]);

  await session.undo();
  expect(await project.changes()).toEqual(added("a"));
  expect((await session.messages()).map(({ text }) => text)).not.toContain("second");

  await session.redo();
  expect(await project.changes()).toEqual(added("a", "b"));

  await session.undo();
  const turn = await session.prompt("third", [say("done")]);
  expect(textsOf(turn.requests[0], "user")).toEqual(["first", "third"]);
  await expect(session.redo()).rejects.toThrow("no turn to redo");
});

test("an undo stops a running turn, and after two of them 1.x redoes one and 2.x both", async ({ open, cell }) => {
  const session = await (await open({ snapshots: false })).session();
  await session.prompt("first", [say("done")]);
  const held = hold(say("late"));
  const running = session.start("second", [held]);
  await held.reached;

  await session.undo();
  expect((await running.done).outcome).toBe("stopped");
  await session.undo();
  await expect(session.undo()).rejects.toThrow("no turn to undo");
  await session.redo();

  const prompts = (await session.messages()).filter(({ role }) => role === "user").map(({ text }) => text);
  expect(prompts).toEqual(cell.line === 1 ? ["first"] : ["first", "second"]);
});

test("a resumed subagent has its earlier history", async ({ open }) => {
  const session = await (await open()).session();
  const first = await session.prompt("go", [
    subagent("general", "look", [call("glob", { pattern: "*" }), say("FOUND")]),
    say("done"),
  ]);
  const resume = first.children[0].session;

  const turn = await session.prompt("more", [subagent("general", "again", [say("same")], { resume }), say("done")]);

  expect(turn.calls).toMatchObject([{ input: { resume }, status: "completed" }]);
  expect(turn.children).toMatchObject([{ session: resume, calls: [] }]);
  expect(turn.children[0].requests[0].text).toContain("FOUND");
});

test("the model keeps a to-do list", async ({ open }) => {
  const session = await (await open({ todos: true })).session();
  const todos = [{ content: "Write tests", status: "pending", priority: "high" }];

  const turn = await session.prompt("plan", [call("todowrite", { todos }), say("done")]);

  expect(turn.calls).toMatchObject([{ tool: "todowrite", status: "completed" }]);
});

test("Claude takes what the host sends back of thinking and white space, and an agent's last step", async ({
  open,
}) => {
  const model = "claude-sonnet-4-6";
  const project = await open({ model, models: { [model]: { dialect: "messages" } }, agents: { build: { steps: 2 } } });
  const steps = [reasoning(" hm\n", together(say("\n"), write("a", ""))), say("done")];

  const turn = await (await project.session()).prompt("go", steps);

  expect([turn.text, turn.requests[1].messages.at(-1)?.role]).toEqual(["done", "assistant"]);
});

test("a deleted session is gone, and its neighbour stays", async ({ open }) => {
  const project = await open();
  const [gone, kept] = [await project.session(), await project.session({ title: "Kept" })];

  await gone.delete();

  await expect(gone.info()).rejects.toThrow("404");
  expect(await kept.info()).toMatchObject({ title: "Kept" });
});

test("a session without a title asks the model for one, beside its turn", async ({ open }) => {
  const project = await open();
  const session = await project.session({ title: null });

  const turn = await session.prompt("go", [say("done")]);

  await expect.poll(async () => (await session.info()).title, { timeout: 30_000 }).toBe("A title");
  expect(turn.text).toBe("done");
  expect(project.requests.map(({ purpose }) => purpose).sort()).toEqual(["title", "turn"]);
});
