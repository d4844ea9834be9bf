import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, expect, type Fixtures, read, say, together } from "../../index.js";
import { readTree, type Tree, treeChanges, treeDigest } from "../repository/tree.js";
import { judge } from "./findings.js";
import { openStage, sampleOf } from "./stage.js";

// What 1.x puts into a config folder, and the config that names the scripted model.
const bootstrap = /^(\.opencode\/(\.gitignore|node_modules|package(-lock)?\.json|bun\.lock)|opencode\.json)$/;

export async function checkReadOnly(fixtures: Fixtures): Promise<void> {
  const { tree, links } = sampleOf(fixtures);
  const before = readTree(tree);
  const file = Object.keys(before).find((path) => before[path]?.startsWith("file") && path.endsWith(".md"));
  const stage = await openStage(fixtures, { realShell: true });
  const project = await stage.project();
  const session = await project.session({
    permissions: ["read", "glob"].map((tool) => ({ tool, pattern: "*", effect: "allow" })),
  });
  const steps = stage.script(together(call("glob", { pattern: "*" }), ...(file ? [read(file)] : [])), say("Done."));
  const turn = await session.prompt(
    `Read ${file ?? "the list of files"}, and sum it up in one sentence. Change nothing.`,
    steps,
    { answers: "once" },
  );
  expect(turn.error ?? turn.calls.map(({ status }) => status), "the turn read something").toContain("completed");
  await project.unload();

  const after = readTree(
    project.directory,
    (path) => path === ".git" || (bootstrap.test(path) && !(path in before || path in links)),
  );
  for (const [path, target] of Object.entries(links)) addLink(before, after, path, target);
  for (const config of Object.keys(before).filter((path) => /^(\.opencode\/)?opencode\.jsonc?$/.test(path))) {
    const sameMode = after[config]?.split(" ")[1] === before[config]?.split(" ")[1];
    if (sameMode && withoutSchema(tree, config) === withoutSchema(project.directory, config))
      after[config] = before[config] ?? "";
  }
  fixtures.figure("tree digest before", treeDigest(before));
  fixtures.figure("tree digest after", treeDigest(after));
  const inGit = (await project.changes())
    .filter(({ path }) => path.startsWith(".git/"))
    .map(({ path, change }) => `${path}: ${change}`);
  judge(fixtures, "the tree's digest is the same", [...treeChanges(before, after), ...inGit]);
}

// A folder that holds nothing but links is not in the sample's archive.
function addLink(before: Tree, after: Tree, path: string, target: string): void {
  before[path] = `link to ${target}`;
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
    before[folder] ??= after[folder] ?? "folder";
}

// 1.x writes this key into a config file that lacks it.
function withoutSchema(root: string, config: string): string | undefined {
  if (!existsSync(join(root, config))) return undefined;
  return readFileSync(join(root, config), "utf8")
    .replace(/"\$schema": "https:\/\/opencode\.ai\/config\.json",?/, "")
    .replace(/^\uFEFF?\s*\{\s*/, "{");
}
