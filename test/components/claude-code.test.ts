import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { forClaude, project, source } from "./support.js";

const AGENT = "content/agents/a.md";
const TOOLS = ["Read", "Write", "Edit", "Glob", "Grep", "Bash", "WebFetch", "Task"];

test("an agent gets flat lists, under the name and model of its overrides", async () => {
  const front = 'description: "Tests: all"\nmodel: openai/gpt-5\ntemperature: 0';
  const oac = forClaude("Grep, Read", ", name: test-engineer, model: sonnet");
  const { build, read } = project({ [AGENT]: source("a", { front, oac }) });
  expect((await build()).said).toEqual([]);
  expect(read("plugins/claude-code/agents/test-engineer.md")).toBe(`---
name: test-engineer
description: "Tests: all"
tools: Read, Grep
disallowedTools: Write, Edit, Glob, Bash, WebFetch, Task
model: sonnet
---
Body.
`);
});

test("each tool lands in exactly one list, in order", async () => {
  const { build, read, write } = project();
  const list = (value) => (typeof value === "string" ? value.split(", ") : (value ?? []));
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(TOOLS), async (granted) => {
      write(AGENT, source("a", { oac: forClaude(granted.join(", ")) }));
      await build();
      const { tools, disallowedTools } = parse(read("plugins/claude-code/agents/a.md").split("---\n")[1]);
      expect(tools).toBeDefined();
      expect(list(tools)).toEqual(TOOLS.filter((tool) => granted.includes(tool)));
      expect(list(disallowedTools)).toEqual(TOOLS.filter((tool) => !granted.includes(tool)));
    }),
    { seed: 9, numRuns: 30, examples: [[[]], [TOOLS]] },
  );
});

test.each([
  ["Bash", '{ bash: { "*": deny, "ls *": allow } }', true],
  ["Bash", '{ bash: { "rm *": ask } }', true],
  ["Grep", "deny", true],
  ["Write", "{ edit: deny }", true],
  ["Task", "{ task: { general: deny } }", true],
  ["Bash", "{ bash: allow, edit: deny }", false],
  ["Read", '{ "*": deny, read: allow }', false],
  ["Bash", '{ bash: { "rm *": deny, "r*": allow } }', false],
  ["Read", "{ bash: deny }", false],
])("granting %s over %s warns on every build: %s", async (tool, permission, wider) => {
  const front = `description: d\npermission: ${permission}`;
  const { build } = project({ [AGENT]: source("a", { front, oac: forClaude(tool) }) });
  const expected = wider ? [expect.stringContaining(`warning: Claude Code's grant of ${tool} is wider`)] : [];
  expect((await build()).said).toEqual(expected);
  expect((await build({ strict: true })).said).toEqual(expected);
});

test.each([
  ["no tools", AGENT, source("a", { oac: "targets: [claude-code]" }), "`oac.overrides.claude-code.tools`"],
  ["an unknown tool", AGENT, source("a", { oac: forClaude("Reed") }), '"Reed"'],
  ["a name that is a path", AGENT, source("a", { oac: forClaude("Read", ", name: ../../x") }), "cannot name an agent"],
  ["no description", AGENT, source("a", { front: "mode: all", oac: forClaude("Read") }), "needs a `description`"],
  [
    "a command",
    "content/commands/c.md",
    source("c", { type: "command", oac: forClaude("") }),
    "cannot express a command",
  ],
])("%s is an error", async (_, file, text, cause) => {
  const { said, problems } = await project({ [file]: text }).build();
  expect(said).toEqual([expect.stringContaining(cause)]);
  expect(problems.errors).toBe(1);
});

test("two agents cannot share a name there", async () => {
  const oac = forClaude("Read", ", name: same");
  const { said } = await project({
    [AGENT]: source("a", { oac }),
    "content/agents/b.md": source("b", { oac }),
  }).build();
  expect(said).toEqual([
    expect.stringContaining("error: content/agents/a.md is built to plugins/claude-code/agents/same.md too"),
  ]);
});

test("an agent for Claude Code alone has no OpenCode file", async () => {
  const oac = forClaude("Read").replace("opencode, ", "");
  const { outputs } = await project({ [AGENT]: source("a", { oac }) }).build();
  expect(outputs.map(({ path }) => path)).toEqual(["plugins/claude-code/agents/a.md"]);
});
