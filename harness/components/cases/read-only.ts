import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, expect, type Fixtures, read, say, together } from "../../index.js";
import { compareSnapshots, type Snapshot, snapshot, snapshotDigest } from "../../sandbox/tree.js";
import { judge } from "./findings.js";
import { openStage, sampleOf } from "./stage.js";

// What 1.x puts into a config folder, and the config that names the scripted model.
const bootstrap = /^(\.opencode\/(\.gitignore|node_modules|package(-lock)?\.json|bun\.lock)|opencode\.json)$/;

export async function checkReadOnly(fixtures: Fixtures): Promise<void> {
  const { tree, links } = sampleOf(fixtures);
  const before = snapshot(tree, undefined, { folders: true });
  const file = [...before.keys()].find((path) => before.get(path)?.startsWith("file") && path.endsWith(".md"));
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

  const after = snapshot(
    project.directory,
    (path) => path === ".git" || (bootstrap.test(path) && !(before.has(path) || path in links)),
    { folders: true },
  );
  for (const [path, target] of Object.entries(links)) addLink(before, after, path, target);
  for (const config of [...before.keys()].filter((path) => /^(\.opencode\/)?opencode\.jsonc?$/.test(path))) {
    const sameMode = after.get(config)?.split(" ")[1] === before.get(config)?.split(" ")[1];
    if (sameMode && withoutSchema(tree, config) === withoutSchema(project.directory, config))
      after.set(config, before.get(config) ?? "");
  }
  fixtures.figure("tree digest before", snapshotDigest(before));
  fixtures.figure("tree digest after", snapshotDigest(after));
  const inGit = (await project.changes())
    .filter(({ path }) => path.startsWith(".git/"))
    .map(({ path, change }) => `${path}: ${change}`);
  judge(fixtures, "the tree's digest is the same", [
    ...compareSnapshots(before, after).map(
      ({ path }) => `${path}: ${before.get(path) ?? "absent"} became ${after.get(path) ?? "absent"}`,
    ),
    ...inGit,
  ]);
}

// A folder that holds nothing but links is not in the sample's archive.
function addLink(before: Snapshot, after: Snapshot, path: string, target: string): void {
  before.set(path, `link to ${target}`);
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
    before.set(folder, before.get(folder) ?? after.get(folder) ?? "folder");
}

// 1.x writes this key into a config file that lacks it.
function withoutSchema(root: string, config: string): string | undefined {
  if (!existsSync(join(root, config))) return undefined;
  return readFileSync(join(root, config), "utf8")
    .replace(/"\$schema": "https:\/\/opencode\.ai\/config\.json",?/, "")
    .replace(/^\uFEFF?\s*\{\s*/, "{");
}
