import { expect, test } from "vitest";
import { project, skill, source } from "./support.js";

const legacy = { path: ".opencode/agent/legacy.md", id: "legacy", extra: [1] };
const empty = { agents: [], subagents: [], commands: [], skills: [], contexts: [] };
const stored = (profile = []) => ({
  version: "2.0.0",
  components: { ...empty, agents: [legacy], config: [{ id: "readme" }], tools: [{ id: "env" }] },
  profiles: { dev: { name: "Dev", components: profile } },
});
const library = {
  "content/agents/team/scout.md": source("scout", {
    type: "subagent",
    front: "mode: subagent",
    oac: "aliases: [finder]",
  }),
  "content/context/standards/code.md": source("code-style", { type: "context" }),
  "content/skills/s/SKILL.md": skill("s"),
};

test("an entry says what its source does", async () => {
  const oac = "version: 2.0.0\nauthor: someone\ntags: [t]\naliases: [b]\ndependencies: [agent:b]";
  const { build, json } = project({ "content/agents/x/y.md": source("a", { oac }) });
  await build();
  expect(json("registry.json").components).toEqual({
    ...empty,
    agents: [
      {
        ...{ id: "a", name: "N", type: "agent", path: ".opencode/agent/x/y.md", version: "2.0.0", description: "d" },
        ...{ author: "someone", tags: ["t"], aliases: ["b"], dependencies: ["agent:b"], category: "core" },
      },
    ],
  });
});

test("what the build never made is carried, and an entry whose source is gone is dropped", async () => {
  const { build, json, remove } = project({
    "content/agents/a.md": source("a"),
    "registry.json": JSON.stringify(stored()),
  });
  await build();
  expect(json("registry.json").components.agents.map(({ id }) => id)).toEqual(["legacy", "a"]);

  remove("content");
  await build();
  expect(JSON.stringify(json("registry.json"))).toBe(JSON.stringify(stored()));
});

test("a source takes over the entry of its id, and leaves its old section when its type changes", async () => {
  const { build, json, write } = project({
    "content/agents/a.md": source("legacy"),
    "registry.json": JSON.stringify(stored()),
  });
  await build();
  expect(json("registry.json").components.agents).toMatchObject([{ id: "legacy", path: ".opencode/agent/a.md" }]);

  write("content/agents/a.md", source("legacy", { type: "subagent" }));
  await build();
  expect(json("registry.json").components).toEqual({
    ...stored().components,
    agents: [],
    subagents: [expect.objectContaining({ id: "legacy" })],
  });
});

test.each([
  ...[
    "subagent:scout",
    "subagent:finder",
    "subagent:sc*",
    "subagent:team/*",
    "context:standards/*",
    "context:standards/code",
  ]
    .concat("context:code-style", "skill:*", "tool:env", "config:readme")
    .map((reference) => [reference, true]),
  ...["subagent:scou", "agent:scout", "context:guides/*", "context:standards", "nonsense:scout"].map((reference) => [
    reference,
    false,
  ]),
])("%s resolves, in a source and in a profile: %s", async (reference, alive) => {
  const { build, snapshot } = project({
    ...library,
    "content/agents/a.md": source("a", { oac: `dependencies: ["${reference}"]` }),
    "registry.json": JSON.stringify(stored([reference]), null, 2),
  });
  const dead = (severity) =>
    (alive ? [] : ["content/agents/a.md:8", "registry.json:32"]).map((place) =>
      expect.stringContaining(`${place}: ${severity}: The reference "${reference}" is dead`),
    );
  const before = snapshot();
  expect((await build({ dryRun: true })).said).toEqual(dead("warning"));
  expect((await build({ strict: true })).said).toEqual(dead("error"));
  expect(Object.keys(snapshot()).length > Object.keys(before).length).toBe(alive);
});

test("a carried entry's dead reference warns too", async () => {
  const registry = JSON.stringify({ components: { tools: [{ id: "t", dependencies: ["tool:gone"] }] } });
  const { said } = await project({ ...library, "registry.json": registry }).build();
  expect(said).toEqual([expect.stringContaining('registry.json:1: warning: The reference "tool:gone"')]);
});

test("a registry with a byte-order mark, CRLF, a comment and a trailing comma reads as a clean one", async () => {
  const text = JSON.stringify(stored(), null, 2);
  const clean = project({ ...library, "registry.json": text });
  const saved = project({
    ...library,
    "registry.json": `\uFEFF// ours\n${text.replace(/\n}$/, ",\n}")}`.replaceAll("\n", "\r\n"),
  });
  await clean.build();
  expect((await saved.build()).said).toEqual([expect.stringMatching(/registry.json: warning: .*comments/)]);
  expect(saved.read("registry.json")).toBe(clean.read("registry.json"));
});

test.each([
  ["{\n<<<<<<< ours\n}", "registry.json:2: error: This is not valid JSON"],
  ['{\n"components": []\n}', "registry.json:2: error: `components` cannot be []"],
  ['{ "profiles": {\n"a": {},\n"a": {} } }', 'registry.json:3: error: Duplicate key "a"'],
  ["[]", "registry.json:1: error: The file cannot be []"],
])("the damaged registry %j is reported and kept", async (text, error) => {
  const { build, read } = project({ ...library, "registry.json": text });
  expect((await build()).said).toEqual([expect.stringContaining(error)]);
  expect(read("registry.json")).toBe(text);
});
