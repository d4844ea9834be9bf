import { chmodSync, cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { createProgress } from "../../harness/cli/progress.js";
import { loadLock, provideNode } from "../../harness/provision/index.js";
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

const PLUGIN = `export default { id: "tagger", async server() {
  return { "shell.env": async (_, output) => { output.env.TAG = "1"; } };
} };`;
const CHECK = ["check", "tagger.js", "--host", "1.19.5"];
const NOBODY = 65534;
const sources = {};

beforeAll(async () => {
  const copy = await copyOfCheckout();
  chmodSync(copy, 0o755);
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"));
  const [{ filename }] = JSON.parse((await execa({ cwd: copy })`npm pack --json`).stdout);
  Object.assign(sources, { git: `git+file://${copy}`, archive: join(copy, filename) });
});

/** Installs assay into a new project as the README says, and gives a function that runs a command there. */
async function projectWith(source, { files = {}, before = [], folder = "project", ...options } = {}) {
  const all = { "package.json": '{ "type": "module" }', "tagger.js": PLUGIN, ...files };
  const parent = folderWith(Object.fromEntries(Object.entries(all).map(([name, text]) => [join(folder, name), text])));
  if (options.uid) await execa`chown -R ${options.uid} ${parent}`;
  const $ = execa({ cwd: join(parent, folder), ...options });
  if (before.length > 0) await $`npm install --prefer-offline --no-audit --save-dev ${before}`;
  await $`npm install --prefer-offline --no-audit --save-dev --allow-git=root ${sources[source]}`;
  return $;
}

const expectQualified = async (command) => expect((await command).stdout).toMatch(/^verdict +qualified$/m);

// The nightly workflow runs this file on Node 20, 22 and 24.
describe("on this Node", { timeout: 900_000 }, () => {
  test("from a git URL, it checks a plugin, runs a case and has types", async () => {
    const $ = await projectWith("git", { files: { "a.case.ts": example } });

    await expectQualified($`npx --no assay ${CHECK}`);
    await expectQualified($`npx --no assay run --host 2.2.5`);
    await $`${join(repository, "node_modules/.bin/tsc")} --noEmit --strict --skipLibCheck --module nodenext a.case.ts`;
  });

  test("from its archive, beside vitest 3 and under a folder with a #, it checks and starts a suite", async () => {
    const $ = await projectWith("archive", { before: ["vitest@3"], folder: "c#/project" });

    // `init` runs the whole check before it writes.
    const started = JSON.parse((await $`npx --no assay init tagger.js --host 1.19.5 --json`).stdout);
    expect(started).toMatchObject({ hosts: ["1.19.5"], failed: [] });
    await expectQualified($`npx --no assay run`);
  });
});

test("with npm 12, an empty home and a user other than root, it installs from a git URL and checks a plugin", async () => {
  const home = folderWith({ ".gitconfig": "[safe]\ndirectory = *\n" });
  await execa`npm install --prefix ${home} --prefer-offline --no-audit npm@12`;
  // npm 12 needs a newer Node than assay does.
  const node = await provideNode(await loadLock(repository), createProgress());
  cpSync(node.path, join(home, "node_modules/.bin/node"));
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) await execa`chown -R ${NOBODY} ${home}`;
  const { stdout: registry } = await execa`npm config get registry`;
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|ASSAY_|XDG_)/i.test(name));
  const own = { HOME: home, PATH: `${home}/node_modules/.bin:${process.env.PATH}`, npm_config_registry: registry };

  const $ = await projectWith("git", { ...user, extendEnv: false, env: { ...Object.fromEntries(inherited), ...own } });

  expect((await $`npm --version`).stdout).toMatch(/^12\./);
  await expectQualified($`npx --no assay ${CHECK}`);
}, 900_000);
