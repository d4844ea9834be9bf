import { expect, say, test } from "opencode-assay";
import { textsOf } from "./support.js";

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
