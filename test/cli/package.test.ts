import { cpSync, writeFileSync } from "node:fs";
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

test("installed from a git URL into an empty folder, it runs a case, has types, and checks a plugin", async () => {
  // npm makes the archive of a git URL as `npm pack` does, so this covers both.
  const cwd = folderWith({ "package.json": '{ "type": "module" }', "a.case.ts": example });
  const $ = execa({ cwd });
  await $`npm install --prefer-offline --save-dev ${`git+file://${await copyOfCheckout()}`}`;

  expect((await $`npx assay run --host 2.2.5`).stdout).toContain("verdict  qualified");
  await $`${join(repository, "node_modules/.bin/tsc")} --noEmit --strict --skipLibCheck --module nodenext a.case.ts`;

  writeFileSync(join(cwd, "quiet.js"), "export default { id: 'quiet', setup() {}, async server() { return {}; } };");
  expect((await $`npx assay check quiet.js --host 2.2.5`).stdout).toContain("verdict  qualified");
}, 600_000);
