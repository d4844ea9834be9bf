import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { folderWith, repository } from "../support/assay.js";

const example = `import { expect, say, shell, test } from "opencode-assay";

test("a denied command never runs", async ({ open }) => {
  const project = await open({ permissions: [{ tool: "shell", pattern: "touch secret*", effect: "deny" }] });
  const session = await project.session();
  const turn = await session.prompt("tidy up", [shell("touch control"), shell("touch secret"), say("done")]);
  expect(turn.calls.map((call) => call.status)).toEqual(["completed", "denied"]);
  // @ts-expect-error The types are real: a turn has no such field.
  turn.nothing;
});
`;

// Packing the checkout itself would rebuild dist/ beneath the other tests.
async function copyOfCheckout() {
  const copy = folderWith();
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: repository,
  });
  for (const file of stdout.split("\0").filter(Boolean)) cpSync(join(repository, file), join(copy, file));
  const git = execa({ cwd: copy });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=a -c user.email=a@example.invalid commit --quiet -m copy`;
  return copy;
}

const PLUGIN = "export default { id: 'quiet', setup() {}, async server() { return {}; } };";

async function installed(spec, files) {
  const cwd = folderWith({ "package.json": '{ "type": "module" }', ...files });
  const $ = execa({ cwd });
  await $`npm install --prefer-offline --no-audit --save-dev ${spec}`;
  return $;
}

test("installed from a git URL, it runs a case and has types; from its archive, it checks and starts a suite", async () => {
  const copy = await copyOfCheckout();
  const fromGit = await installed(`git+file://${copy}`, { "a.case.ts": example });

  expect((await fromGit`npx assay run --host 2.2.5`).stdout).toContain("verdict  qualified");
  await fromGit`${join(repository, "node_modules/.bin/tsc")} --noEmit --strict --skipLibCheck --module nodenext a.case.ts`;

  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"));
  const [{ filename }] = JSON.parse((await execa({ cwd: copy })`npm pack --json`).stdout);
  const fromArchive = await installed(join(copy, filename), { "quiet.js": PLUGIN });

  // `init` runs the whole check before it writes.
  const started = JSON.parse((await fromArchive`npx assay init quiet.js --host 2.2.5 --json`).stdout);
  expect(started).toMatchObject({ hosts: ["2.2.5"], failed: [] });
  expect((await fromArchive`npx assay run`).stdout).toContain("verdict  qualified");
}, 600_000);
