import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { lock } from "proper-lockfile";
import { describe, expect, test } from "vitest";
import { applyChanges } from "../../harness/components/apply.js";
import { LOCK } from "../../harness/components/build.js";
import { textContent } from "../../harness/components/content.js";
import { forClaude, project, skill, source } from "./support.js";

const [A, B, OUT_A, OUT_B] = [
  "content/agents/a.md",
  "content/agents/team/b.md",
  ".opencode/agent/a.md",
  ".opencode/agent/team/b.md",
];
const MANIFEST = "assay.manifest.json";
const files = {
  [A]: source("a", { oac: forClaude("Read") }),
  [B]: source("b"),
  "content/skills/s/SKILL.md": skill("s"),
};

async function built() {
  const made = project(files);
  await made.build();
  return made;
}

test("the output depends on the sources alone, and a second build changes nothing", async () => {
  const history = fc.array(fc.shuffledSubarray(Object.keys(files), { minLength: 1 }), { maxLength: 3 });
  const expected = (await built()).snapshot();
  await fc.assert(
    fc.asyncProperty(history, async (earlier) => {
      const { build, write, remove, snapshot, drift } = project({ "content/x": "" });
      for (const names of [...earlier, Object.keys(files)]) {
        remove("content");
        for (const name of names) write(name, files[name]);
        await build();
      }
      expect(snapshot()).toEqual(expected);
      expect((await build()).changes).toEqual([]);
      expect(drift()).toEqual([]);
    }),
    { seed: 9, numRuns: 25 },
  );
});

describe("removal", () => {
  test("takes an orphan and its empty folder, and no file that the manifest does not list", async () => {
    const { build, write, remove, path } = await built();
    write(".opencode/agent/mine.md", "Mine.");
    remove(B);
    await build();
    expect([".opencode/agent/team", ".opencode/agent/mine.md"].map((name) => existsSync(path(name)))).toEqual([
      false,
      true,
    ]);
  });

  test("keeps an edited orphan, and reports it on every build", async () => {
    const { build, write, remove, read, drift } = await built();
    write(OUT_B, "Edited.");
    remove(B);
    for (const _ of [1, 2])
      expect((await build()).said).toEqual([expect.stringMatching(/team\/b.md: warning: .*kept/)]);
    expect(read(OUT_B)).toBe("Edited.");
    expect(read("registry.json")).not.toContain("team/b.md");
    expect(drift()).toEqual([`edited ${OUT_B}`]);
  });

  test("takes nothing without a manifest", async () => {
    const { build, remove, path } = await built();
    remove(B);
    remove(MANIFEST);
    await build();
    expect(existsSync(path(OUT_B))).toBe(true);
  });

  test.each(["../x.md", ".opencode/agent/../../content/agents/a.md", "/etc/x", "README.md"])(
    "never follows a manifest to %s",
    async (listed) => {
      const { build, json, write } = await built();
      write(MANIFEST, JSON.stringify({ ...json(MANIFEST), files: { [listed]: "0" } }));
      expect((await build()).said).toEqual([expect.stringMatching(/assay.manifest.json:1: error: .*leaves/)]);
    },
  );
});

describe("a failed build writes nothing", () => {
  test("when one source is bad", async () => {
    const { build, write, remove, snapshot } = await built();
    remove(B);
    write("content/agents/new.md", source("new"));
    write("content/agents/z.md", source("z", { front: "mode: nope" }));
    const before = snapshot();
    expect((await build()).problems.errors).toBe(1);
    expect(snapshot()).toEqual(before);
  });

  test("when a write fails half-way", () => {
    const { root, snapshot } = project({ kept: "old", gone: "old", blocker: "a file" });
    const [before, after] = [textContent("old"), textContent("new")];
    const changes = [
      { path: "kept", before, after },
      { path: "gone", before },
      { path: "new/deep/file", after },
      { path: "blocker/file", after },
    ];
    const original = snapshot();
    expect(() => applyChanges(root, changes)).toThrow("has changed nothing");
    expect(snapshot()).toEqual(original);
  });

  test("when it would replace a file that no build made, unless that was approved", async () => {
    const { build, read } = project({ ...files, [OUT_A]: "Mine." });
    expect((await build()).said).toEqual([expect.stringContaining(`${OUT_A}: error: No build made this file`)]);
    expect(read(OUT_A)).toBe("Mine.");
    await build({ approve: (await build({ dryRun: true })).digest });
    expect(read(OUT_A)).toContain("Body.");
  });

  test.each([
    [".opencode", (outside) => outside, "leaves the project"],
    [OUT_A, (outside) => `${outside}/a.md`, "a link"],
    ["registry.json", (outside) => `${outside}/a.md`, "a link"],
    [".opencode/agent", () => "../content/agents", "overwrite its sources"],
  ])("when %s is a link", async (name, target, cause) => {
    const outside = project();
    const { build, path } = project(files);
    if (name.includes("/")) mkdirSync(path(name.replace(/\/[^/]+$/, "")), { recursive: true });
    symlinkSync(target(outside.root), path(name));
    expect((await build()).said).toEqual([expect.stringContaining(cause)]);
    expect(outside.snapshot()).toEqual({});
    expect(readFileSync(path(A), "utf8")).toBe(files[A]);
  });
});

describe("an approval", () => {
  test("applies the dry run, which itself wrote nothing", async () => {
    const { build, snapshot } = project(files);
    const before = snapshot();
    const { digest } = await build({ dryRun: true });
    expect(snapshot()).toEqual(before);
    await build({ approve: digest });
    expect(snapshot()).toEqual((await built()).snapshot());
  });

  test.each([
    ["a source changed", B, source("b", { body: "Other." })],
    ["a source changed in a way that no output shows", B, source("b", { oac: "# note" })],
    ["a source appeared", "content/agents/c.md", source("c")],
    ["a target that it would write changed", OUT_A, "Edited."],
    ["a target that it would leave changed", OUT_B, "Edited."],
    ["the registry changed", "registry.json", "{}"],
  ])("is refused when %s", async (_, name, content) => {
    const { build, write, snapshot } = await built();
    write(A, source("a", { body: "New." }));
    const { digest } = await build({ dryRun: true });
    write(name, content);
    const before = snapshot();
    await expect(build({ approve: digest })).rejects.toThrow("has changed since the dry run");
    expect(snapshot()).toEqual(before);
  });

  test("is refused while another build runs", async () => {
    const { build, root, path } = project(files);
    const { digest } = await build({ dryRun: true });
    const release = await lock(root, { lockfilePath: path(LOCK), realpath: false });
    await expect(build({ approve: digest })).rejects.toThrow("Another build is running");
    await release();
    expect((await build({ approve: digest })).changes).not.toEqual([]);
  });
});

describe("the drift gate", () => {
  test.each([
    [[`edited ${OUT_B}`], ({ write }) => write(OUT_B, "Edited.")],
    [["edited plugins/claude-code/agents/a.md"], ({ write }) => write("plugins/claude-code/agents/a.md", "")],
    [[`missing ${OUT_B}`], ({ remove }) => remove(OUT_B)],
    [[`stale ${OUT_B}`], ({ path }) => chmodSync(path(OUT_B), 0o755)],
    [[`stale ${OUT_B}`, `stale ${MANIFEST}`], ({ write }) => write(B, source("b", { body: "New." }))],
    [[`stale ${OUT_B}`, "stale registry.json", `stale ${MANIFEST}`], ({ remove }) => remove(B)],
    [["stale registry.json"], ({ write, read }) => write("registry.json", read("registry.json").replace('"N"', '"M"'))],
    [["missing registry.json"], ({ remove }) => remove("registry.json")],
    [[`stale ${MANIFEST}`], ({ write, read }) => write(MANIFEST, read(MANIFEST).replace(/[0-9a-f]{64}/, "0"))],
    [[`missing ${MANIFEST}`], ({ remove }) => remove(MANIFEST)],
  ])("finds %j, which a build mends", async (expected, damage) => {
    const made = await built();
    damage(made);
    expect(made.drift()).toEqual(expected);
    await made.build();
    expect(made.drift()).toEqual([]);
  });

  test("passes a checkout with CRLF, in which an orphan still counts as unedited", async () => {
    const { snapshot, write, drift, remove, build, path } = await built();
    for (const [name, text] of Object.entries(snapshot())) if (text) write(name, text.replaceAll("\n", "\r\n"));
    expect(drift()).toEqual([]);
    remove(B);
    await build();
    expect(existsSync(path(OUT_B))).toBe(false);
  });
});
