import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { chooseFiles } from "../../harness/check/repository/copy.js";
import { demandCommit } from "../../harness/check/repository/git.js";
import { takeInventory } from "../../harness/check/repository/inventory.js";
import { isRepository } from "../../harness/check/repository/recognize.js";
import { snapshot, snapshotDigest } from "../../harness/sandbox/tree.js";
import { project } from "../components/support.js";
import { assay, folderWith } from "../support/assay.js";

import { committed } from "./support.js";

test.each([
  ["case", ["docs/A.md", "docs/a.md"]],
  ["a folder's case", ["Docs/a.md", "docs/b.md"]],
  ["NFC", ["caf\u00e9.md", "cafe\u0301.md"]],
])("paths that collide by %s are refused before any copy", async (_, names) => {
  const { root, path } = project(Object.fromEntries(["AGENTS.md", ...names].map((name) => [name, "x"])));
  const temporary = folderWith();
  const { exitCode, stderr } = await assay(root, ["check", "."], { env: { TMPDIR: temporary } });
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining("collide") });
  expect([readdirSync(temporary), existsSync(path("ledgers"))]).toEqual([[], false]);
});

describe("--commit", () => {
  test.each([
    ["another commit", () => "0123456789", "is at commit"],
    ["a branch's name", () => "main", "takes a commit's hash"],
    ["an edit", ({ write }) => write("AGENTS.md", "y"), "M AGENTS.md"],
    ["an untracked file", ({ write }) => write("new/file", "y"), "new/file"],
    [
      "an edit that git was told to overlook",
      ({ git }) => void git("update-index", "--assume-unchanged", "AGENTS.md"),
      "hidden",
    ],
  ])("refuses %s", async (_, change, cause) => {
    const made = project({ "AGENTS.md": "x" });
    const { git, head } = committed(made.root);
    await expect(demandCommit(made.root, change({ ...made, git }) ?? head)).rejects.toThrow(cause);
  });

  test("overlooks the ledger of an earlier check", async () => {
    const { root, write } = project({ "AGENTS.md": "x" });
    const { head } = committed(root);
    write("ledgers/run-0001/ledger.jsonl", "");
    expect(await demandCommit(root, head)).toBe(head);
  });
});

describe("the copy", () => {
  test("has what git does not ignore and what the hosts read, and no secrets", async () => {
    const names = [
      "AGENTS.md",
      "build/out",
      ".opencode/agent/a.md",
      ".opencode/node_modules/x",
      "api/.env.local",
      ".env.example",
    ];
    const { root, write } = project({
      ...Object.fromEntries(names.map((name) => [name, "x"])),
      ".gitignore": "build\n.opencode\n",
    });
    committed(root);
    write("new.txt", "x");
    const tracked = [".env.example", ".gitignore", "AGENTS.md"];
    expect(await chooseFiles(root, { committed: true })).toEqual(tracked);
    expect(await chooseFiles(root, { committed: false })).toEqual(
      [...tracked, ".opencode/agent/a.md", "new.txt"].sort(),
    );
  });

  test("is refused when a host would write through a link to the outside", async () => {
    const { root, path } = project({ "AGENTS.md": "x" });
    symlinkSync(project().root, path(".opencode"));
    await expect(chooseFiles(root, { committed: false })).rejects.toThrow("leaves the repository");
  });
});

test.each([
  ["content", ({ write }) => write("a", "y")],
  ["mode", ({ path }) => chmodSync(path("a"), 0o755)],
  ["path", ({ path }) => mkdirSync(path("empty"))],
  ["link target", ({ path, remove }) => [remove("link"), symlinkSync("./a", path("link"))]],
  ["type", ({ write, remove }) => [remove("link"), write("link", "x")]],
])("the tree's digest covers each %s", (_, change) => {
  const made = project({ a: "x" });
  symlinkSync("a", made.path("link"));
  const before = snapshotDigest(snapshot(made.root, undefined, { folders: true }));
  made.write("a", "x");
  expect(snapshotDigest(snapshot(made.root, undefined, { folders: true }))).toBe(before);
  change(made);
  expect(snapshotDigest(snapshot(made.root, undefined, { folders: true }))).not.toBe(before);
});

test.each([
  [true, {}],
  [true, { "package.json": '{ "name": "app", "main": "index.js" }', "index.js": "export const id = 1;" }],
  [true, { "package.json": '{ "name": "my-opencode-setup", "private": true }' }],
  [false, { "package.json": '{ "name": "opencode-x", "main": "dist/index.js" }' }],
  [false, { "package.json": '{ "name": "x" }', "index.js": 'export default { id: "x", setup() {} };' }],
  [false, { "package.json": '{ "main": "p.js" }', "p.js": "export default async () => ({});" }],
])("isRepository is %s for AGENTS.md beside %j", (expected, files) => {
  expect(isRepository(project({ "AGENTS.md": "x", ...files }).root)).toBe(expected);
});

test("a folder with nothing but a config is a repository, unless it is a package", () => {
  const config = { "opencode.jsonc": '{ "plugin": ["a"] }' };
  expect(isRepository(project(config).root)).toBe(true);
  expect(isRepository(project({ ...config, "package.json": '{ "main": "p.js" }' }).root)).toBe(false);
});

test("rules count wherever their author put them", () => {
  const { root } = project({
    ".opencode/agent/map.md": "---\npermissions:\n  bash: deny\n---\n",
    ".opencode/agent/list.md": '---\npermissions:\n  - { action: shell, resource: "*", effect: deny }\n---\n',
    "opencode.jsonc": '\uFEFF{\r\n// ours\r\n"agent": { "json": {\r\n"tools": { "write": false } } },\r\n}',
  });
  expect(
    takeInventory(root).items.flatMap(({ file, rules }) => rules.map(({ tool, line }) => `${file}:${line} ${tool}`)),
  ).toEqual([".opencode/agent/list.md:3 shell", ".opencode/agent/map.md:3 bash", "opencode.jsonc:4 edit"]);
});
