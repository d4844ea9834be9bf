import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { chooseFiles } from "../../harness/components/repository/copy.js";
import { demandCommit } from "../../harness/components/repository/git.js";
import { isRepository } from "../../harness/components/repository/index.js";
import { takeInventory } from "../../harness/components/repository/inventory.js";
import { snapshot, snapshotDigest } from "../../harness/sandbox/tree.js";
import { assay, assayJson, bothLines, folderWith, HOSTS, repository } from "../support/assay.js";
import { project } from "./support.js";

const samples = join(repository, "fixtures/repositories");

function committed(root) {
  const git = (...args) =>
    execaSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], { cwd: root }).stdout;
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--no-gpg-sign", "--message", "Start");
  return { git, head: git("rev-parse", "HEAD") };
}

test("a healthy repository passes every check on both lines, and is left as it was", async () => {
  const { root, path } = project();
  cpSync(join(samples, "healthy"), root, { recursive: true });
  symlinkSync("AGENTS.md", path("CLAUDE.md"));
  const { head } = committed(root);
  const before = snapshot(root, undefined, { folders: true });

  const { results, exitCode, commit, untried } = await assayJson(folderWith(), [
    "check",
    root,
    "--commit",
    head.slice(0, 8),
    ...bothLines,
  ]);

  expect(results.filter(({ outcome }) => outcome !== "passed")).toEqual([]);
  expect({ exitCode, commit, passed: results.length }).toEqual({ exitCode: 0, commit: head, passed: 7 * HOSTS.length });
  expect(untried.map(({ rule }) => rule)).toEqual(
    HOSTS.map(() => '.opencode/agent/reviewer.md:14 read "~/.ssh/*" deny'),
  );
  expect(snapshot(root, undefined, { folders: true })).toEqual(before);
});

test("each faulty sample fails its check on both lines", async () => {
  const faults = {
    instructions: ["the instructions reach the model", "agents.md: its text is not in the first request"],
    discovery: ["each skill, agent and command is discovered", ".agents/skills/lost/skill.md"],
    commands: ["each command dispatches", "shipper"],
    skills: ["each skill loads", "Skills are switched off"],
    denies: ["each deny holds after a positive control", "a later rule undoes it"],
    "read-only": ["a read-only turn leaves the tree the same", "last-opened.txt: absent became file"],
    frontmatter: ["no frontmatter is dropped or leaks to the provider", "twice.md:4: error: Duplicate key"],
  };
  expect(readdirSync(samples).sort()).toEqual([...Object.keys(faults), "healthy"].sort());
  // One repository with all of the faults takes a seventh of the time.
  const root = folderWith();
  for (const name of Object.keys(faults)) cpSync(join(samples, name), root, { recursive: true });

  const { result, exitCode } = await assayJson(folderWith(), ["check", root, ...bothLines]);

  expect(exitCode).toBe(1);
  for (const host of HOSTS) {
    for (const [title, cause] of Object.values(faults)) {
      expect(result(title, host)).toMatchObject({ outcome: "failed", reason: expect.stringContaining(cause) });
    }
  }
  expect(result(faults.frontmatter[0], HOSTS[0]).reason).toMatch(/owner\\?" to the provider/);
});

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
