import { fileURLToPath } from "node:url";
import { applyPatch, parsePatch } from "diff";
import { execa } from "execa";
import { expect, test } from "vitest";
import { project, source } from "./support.js";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const components = (cwd, ...args) =>
  execa(process.execPath, [`${repository}bin/assay.js`, "components", ...args], { cwd, reject: false });

test("the components of oc-beads have not drifted, and draw no warning", async () => {
  const { exitCode, stdout, stderr } = await components(repository, "check", "plugin", "--strict");
  expect({ exitCode, stdout, stderr }).toEqual({
    exitCode: 0,
    stdout: expect.stringMatching(/^\d+ components, no drift/),
    stderr: "",
  });
});

test("a dry run prints the very diff that its approval applies", async () => {
  const { root, build, write, remove, snapshot } = project({
    "content/agents/a.md": source("a"),
    "content/agents/gone.md": source("gone"),
  });
  await build();
  write("content/agents/a.md", source("a", { body: "Other.\n" }));
  write("content/agents/new.md", source("new", { body: "No newline." }));
  remove("content/agents/gone.md");
  const expected = snapshot();

  const [, diff, digest] = /^(.*\n)2 components, 5 files to change.*digest (\w+)$/s.exec(
    (await components(root, "build", "--dry-run")).stdout,
  );
  for (const patch of parsePatch(diff)) {
    if (patch.newFileName === "/dev/null") delete expected[patch.oldFileName.slice(2)];
    else expected[patch.newFileName.slice(2)] = applyPatch(expected[patch.newFileName.slice(2)] ?? "", patch);
  }
  expect((await components(root, "build", "--approve", digest)).exitCode).toBe(0);
  expect(snapshot()).toEqual(expected);
});

test("drift exits 1, and the JSON names it", async () => {
  const { root, build, write } = project({ "content/agents/a.md": source("a") });
  await build();
  write(".opencode/agent/a.md", "Edited.");
  const { exitCode, stdout } = await components(root, "check", "--json");
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, drift: [{ path: ".opencode/agent/a.md", state: "edited" }] });
});

test.each([
  [["build"], 1, "content/agents/a.md:2: error: `mode`"],
  [["build", "content"], 2, "There is no content/"],
  [["build", "--approve", "abc"], 2, "64 hex digits"],
])("%j exits %i with its cause", async (args, code, cause) => {
  const { root } = project({ "content/agents/a.md": source("a", { front: "mode: nope" }) });
  const { exitCode, stderr } = await components(root, ...args);
  expect({ exitCode, stderr }).toEqual({ exitCode: code, stderr: expect.stringContaining(cause) });
});
