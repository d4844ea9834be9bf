import { chmodSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Problems } from "../../harness/components/problems.js";
import { parseFrontmatter } from "../../harness/components/source/frontmatter.js";
import { readRules } from "../../harness/components/source/rules.js";
import { project, skill, source } from "./support.js";

const AGENT = "content/agents/a.md";
const said = async (text, file = AGENT) => (await project({ [file]: text }).build()).said;
const agent = (front) => source("a", { front });

describe("the OpenCode output", () => {
  test("is the source without its block, for any layout", () => {
    const other = fc.constantFrom(
      "# a comment\n",
      "\n",
      'permission:\n  bash:\n    "z *": deny # why\n    "*": ask\n',
      "description: |\n  oac:\n    id: decoy\n",
      "options: {\n  oac: 1\n}\n",
      "mode:   subagent  \n",
      "name: Use when: asked\n",
    );
    const block = fc.constantFrom(
      "oac:\n  id: a\n",
      "oac: { id: a } # flow\n",
      '"oac":\n    id: a\n\n# outer, but inside\n    tags:\n    - x\n    # last\n',
      "oac: {\n  id: a,\n}\n",
      "oac:\n  name: >\n    folded\n\n    # text\n",
    );
    const layout = [
      fc.uniqueArray(other),
      fc.nat(),
      block,
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("", "\uFEFF"),
    ];
    fc.assert(
      fc.property(fc.tuple(...layout), fc.string({ unit: "binary" }), ([others, position, oac, eol, bom], body) => {
        fc.pre(!(others.some((part) => part.includes("when:")) && others.some((part) => part.startsWith("options"))));
        const file = (parts) => bom + `---\n${parts.join("")}---\noac:\n---\n`.replaceAll("\n", eol) + body;
        const whole = file(others.toSpliced(position % (others.length + 1), 0, oac));
        expect(parseFrontmatter(whole, new Problems().about("a"))?.without("oac")).toBe(file(others));
      }),
      { seed: 9, numRuns: 600 },
    );
  });

  test("lands at the source's own path, whatever its id", async () => {
    const { build, read } = project({
      "content/agents/my team/é.md": source("other"),
      "content/commands/git/ship.md": source("other", { type: "command" }),
      "content/context/standards/code.md": "---\noac: { id: c, name: C, category: c, type: context }\n---\nRules.",
    });
    expect((await build()).said).toEqual([]);
    expect(read(".opencode/agent/my team/é.md")).toBe("---\ndescription: d\n---\nBody.\n");
    expect(read(".opencode/command/git/ship.md")).toBe("---\ndescription: d\n---\nBody.\n");
    expect(read(".opencode/context/standards/code.md")).toBe("---\n---\nRules.");
  });

  test("has a skill's other files beside it, with their modes and without litter", async () => {
    const { build, path, read } = project({
      "content/skills/s/SKILL.md": skill("s"),
      "content/skills/s/notes/a.md": "No block.\r\n",
      "content/skills/s/run.sh": "echo\0",
      "content/skills/s/.DS_Store": "",
    });
    chmodSync(path("content/skills/s/run.sh"), 0o755);
    const { outputs } = await build();
    expect(outputs.map((output) => output.path.slice(".opencode/skills/s/".length))).toEqual([
      "SKILL.md",
      "notes/a.md",
      "run.sh",
    ]);
    expect(read(".opencode/skills/s/notes/a.md")).toBe("No block.\r\n");
    expect(statSync(path(".opencode/skills/s/run.sh")).mode & 0o100).toBe(0o100);
  });
});

test("no text makes the parser throw, and one that it refuses gets an error with a line", () => {
  const pieces = [
    "a",
    ": ",
    ":",
    "\n",
    "  ",
    "- ",
    "*",
    "&",
    "<<",
    "{",
    "}",
    "[",
    "]",
    '"',
    "#",
    "|",
    "? ",
    "!!",
    "---",
    "\t",
    "permission",
    "tools",
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14, size: "max" }), (text) => {
      const problems = new Problems();
      const frontmatter = parseFrontmatter(`---\n${text}\n---\n`, problems.about("a"));
      expect(problems.errors > 0).toBe(frontmatter === undefined);
      if (frontmatter) readRules(frontmatter, problems.about("a"));
      expect(problems.all.every(({ line }) => line >= 1)).toBe(true);
    }),
    { seed: 9, numRuns: 4000 },
  );
});

test("rules keep their order, with `tools` first", async () => {
  const front =
    'tools: { bash: false, write: false }\npermission:\n  my_tool: ask\n  bash: { "*": deny, "ls *": allow }';
  const { components } = await project({ [AGENT]: agent(front) }).build();
  expect(components[0].rules.map(({ tool, pattern, effect }) => `${tool} ${pattern} ${effect}`)).toEqual([
    "bash * deny",
    "bash ls * allow",
    "edit * deny",
    "my_tool * ask",
  ]);
});

test("the block's values stay text, and a reference may be a map", async () => {
  const oac = "version: 1.10\ntags: [2024, true]\ndependencies: [{ type: agent, id: 404 }]";
  const { build, json } = project({ [AGENT]: source("404", { oac }) });
  expect((await build()).said).toEqual([]);
  expect(json("registry.json").components.agents).toMatchObject([
    { id: "404", version: "1.10", tags: ["2024", "true"], dependencies: ["agent:404"] },
  ]);
});

test.each([
  ["a duplicate pattern", agent('permission:\n  bash:\n    "a": deny\n    a: allow'), 5, "Duplicate key"],
  ["a duplicate field", agent("mode: all\nmode: all"), 3, "first given on line 2"],
  ["an integer pattern", agent('permission:\n  bash:\n    "*": deny\n    8080: allow'), 5, "integer-like"],
  ["a quoted integer pattern", agent('permission:\n  bash: { "8080": allow }'), 3, "integer-like"],
  ["`permissions`", agent("mode: all\npermissions:\n  bash: deny"), 3, "reads `permission:`"],
  ["a slip of `permission`", agent("permision: deny"), 2, "reads `permission:`"],
  ["a bare star", agent("permission:\n  bash:\n    *: deny"), 4, "Quote it"],
  ["a bare pattern", agent("permission:\n  read:\n    *.env: deny"), 4, "Quote it"],
  ["an unknown decision", agent("permission:\n  bash: never"), 3, "allow, ask or deny"],
  ["patterns where none are taken", agent('permission:\n  webfetch: { "*": deny }'), 3, "takes no patterns"],
  ["Claude Code's tool list", agent("tools: Read, Bash"), 2, "true or false"],
  ["an unknown mode", agent("mode: nope"), 2, '`mode` cannot be "nope"'],
  ["an unquoted colour", agent("color: #ff0000"), 2, "`color`"],
  ["a key that hides the rules", agent("system: x\npermission: deny"), 2, "ignores this agent's rules"],
  ["a colon beside a flow map", agent("description: Use: it\npermission: { bash: deny }"), 2, "Quote this line"],
  ["a no-break space", agent("mode:\u00a0all"), 2, "no-break space"],
  ["no targets", source("a", { oac: "targets: []" }), 8, "at least one target"],
  ["an unknown target", source("a", { oac: "targets:\n  - cursor" }), 9, "cursor"],
  ["an unknown key of the block", source("a", { oac: "alias: [b]" }), 8, "`oac.alias` is not a known key"],
  ["a reference without a type", source("a", { oac: "dependencies: [scout]" }), 8, "<type>:<id>"],
  ["the type of another folder", source("a", { type: "skill" }), 7, "agent or subagent"],
  ["no id", source("a").replace("  id: a\n", ""), 3, "`oac.id` is missing"],
  ["no block", "Just text.\n", 1, "no `oac:` block"],
  ["a blank first line", `\n${source("a")}`, 2, "very start"],
  ["no closing fence", "---\nmode: all\n", 1, "never ends"],
  ["bare carriage returns", source("a").replaceAll("\n", "\r"), 1, "carriage return"],
  [
    "an anchor in the block",
    "---\noac: { id: a, name: &n N, category: c, type: agent }\ndescription: *n\n---\n",
    2,
    "anchor",
  ],
  ["endless frontmatter", agent(`description: ${"x".repeat(70_000)}`), 1, "64 KiB"],
])("%s is an error with file and line", async (_, text, line, cause) => {
  expect(await said(text)).toEqual([expect.stringContaining(`${AGENT}:${line}: error: `)]);
  expect((await said(text))[0]).toContain(cause);
});

test("another encoding is named as the cause", async () => {
  expect(await said(Buffer.from(`\uFEFF${source("a")}`, "utf16le"))).toEqual([expect.stringContaining("not UTF-8")]);
});

test.each([
  ["`name`", AGENT, agent("name: Other"), /:2: warning: .*1\.x goes by `name`, "Other", and 2\.x by the path, "a"/],
  ["`write`", AGENT, agent("permission:\n  write: deny"), /:3: warning: .*1\.x ignores `write`.*`edit`/],
  [
    "`shell`",
    AGENT,
    agent("permission:\n  shell: { a: deny, b: deny }"),
    /:3: warning: .*1\.x ignores `shell`.*`bash`/,
  ],
  ["a slip in a permission", AGENT, agent("permission:\n  bahs: deny"), /Did you mean `bash`/],
  ["an unknown key", AGENT, agent("owner: me"), /sends the unknown key `owner`/],
  ["an unquoted colon", AGENT, agent("description: Use when: asked"), /:2: warning: .*second load/],
  ["a model without a provider", AGENT, agent("model: sonnet"), /provider\/model/],
  ["a subagent without a mode", AGENT, source("a", { type: "subagent" }), /mode: subagent/],
  ["a skill in another folder", "content/skills/x/SKILL.md", skill("s"), /"s", and 2\.x by the path, "x"/],
  ["a flat skill", "content/skills/s.md", skill("s"), /Only OpenCode 2\.x loads/],
  [
    "rules in a command",
    "content/commands/c.md",
    source("c", { type: "command", front: "permission: deny" }),
    /ignores/,
  ],
])("%s warns", async (_, file, text, warning) => {
  expect(await said(text, file)).toEqual([expect.stringMatching(warning)]);
});

test("a matching name, a plugin's permission and `tools.write` draw no warning", async () => {
  expect(await said(agent("name: a\ntools: { write: false }\npermission:\n  github_*: ask\n  deploy: deny"))).toEqual(
    [],
  );
});

test.each([
  ["id", source("a"), 'content/agents/b.md:4: error: Duplicate id "a": content/agents/a.md'],
  ["alias", source("b", { oac: "aliases: [a]" }), 'content/agents/b.md:8: error: Duplicate id or alias "a"'],
  ["name", source("b", { front: "name: a" }), "content/agents/b.md:2: error: Duplicate name on OpenCode 1.x"],
])("a second use of one %s is an error", async (_, second, error) => {
  const { said } = await project({ [AGENT]: source("a"), "content/agents/b.md": second }).build();
  expect(said[0]).toContain(error);
});

test("outputs that differ only in case are refused", async () => {
  const { said } = await project({ [AGENT]: source("a"), "content/agents/A.md": source("b") }).build();
  expect(said).toEqual([expect.stringMatching(/error: On macOS or Windows this is the same path/)]);
});

test("a link among the sources is followed only within the project", async () => {
  const outside = project({ "secret.txt": "s" });
  const { build, path, read } = project({ "content/skills/s/SKILL.md": skill("s"), LICENSE: "MIT" });
  symlinkSync("../../../LICENSE", path("content/skills/s/LICENSE"));
  await build();
  expect(read(".opencode/skills/s/LICENSE")).toBe("MIT");

  symlinkSync(outside.path("secret.txt"), path("content/skills/s/secret.txt"));
  symlinkSync("..", path("content/skills/s/loop"));
  expect((await build()).said).toEqual([
    expect.stringContaining("in a circle"),
    expect.stringContaining("leaves the project"),
  ]);
});
