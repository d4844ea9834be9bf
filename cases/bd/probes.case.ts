import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Tracker, test } from "opencode-assay";
import { CONTRACT, idsOf, read, seeded, success } from "./support.js";

const NO_WORKSPACE = { schema_version: 1, error: "cannot resolve repo context: no .beads directory found" };
const CONTEXT = ["context", "--json"];

test("version prints its own number first", CONTRACT, async ({ tracker, cell }) => {
  const { exit, stdout } = await (await tracker()).run(["version"]);

  expect([exit, stdout.match(/\d+\.\d+\.\d+/)?.[0]]).toEqual([0, cell.bd]);
});

test("context names the workspace, the version and the mode", CONTRACT, async ({ tracker, cell }) => {
  const bd = await tracker();

  expect(success(await bd.run(CONTEXT))).toMatchObject({
    beads_dir: await realpath(bd.workspace),
    bd_version: cell.bd,
    dolt_mode: "embedded",
    is_worktree: false,
    is_redirected: false,
  });
});

test("neither probe touches a store that is due for migration", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await bd.setMarker("0.9.0");
  const before = await digests(bd);

  const exits = [(await bd.run(["version"])).exit, (await bd.run(CONTEXT)).exit];

  expect(exits).toEqual([0, 0]);
  expect(await digests(bd)).toEqual(before);
  await read(bd, ["ready"]);
  expect(await digests(bd), "the control: a read does touch it").not.toEqual(before);
});

test("context names the main workspace from a subfolder and from a worktree", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  const [subfolder, worktree] = [join(bd.directory, "src", "é x"), join(bd.directory, "tree")];
  await mkdir(subfolder, { recursive: true });
  await bd.git("commit", "--allow-empty", "--message", "Start");
  await bd.git("worktree", "add", "--detach", worktree);
  const beads_dir = await realpath(bd.workspace);

  expect(success(await bd.run(CONTEXT, { cwd: subfolder }))).toMatchObject({ beads_dir, is_worktree: false });
  expect(success(await bd.run(CONTEXT, { cwd: worktree }))).toMatchObject({ beads_dir, is_worktree: true });
});

test("context gives one exact error without a .beads, and with an empty one", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await rm(bd.workspace, { recursive: true });
  const absent = await bd.run(CONTEXT);
  await mkdir(bd.workspace);
  const empty = await bd.run(CONTEXT);

  for (const { exit, stdout } of [absent, empty]) expect([exit, JSON.parse(stdout)]).toEqual([1, NO_WORKSPACE]);
});

test("context gives another error outside a git repository, where reads work", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  const env = { BEADS_DIR: bd.workspace };
  await rename(join(bd.directory, ".git"), join(bd.directory, "no-git"));

  const { exit, stdout } = await bd.run(CONTEXT, { env });

  expect([exit, JSON.parse(stdout).error]).toEqual([1, expect.stringContaining("not a git repository")]);
  expect(idsOf(await bd.run(["ready", "--json", "--sandbox"], { env }))).toEqual(["p-1"]);
});

test("context succeeds on a store that is damaged, or locked", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await bd.damage();
  await bd.lock();
  await writeFile(join(bd.workspace, "metadata.json"), "junk");

  expect(success(await bd.run(CONTEXT))).toMatchObject({ beads_dir: await realpath(bd.workspace) });
});

test("BD_JSON_ENVELOPE=1 wraps every reply, and 0 does not", CONTRACT, async ({ tracker, cell }) => {
  const bd = await tracker();
  const under = async (value: string, argv: string[]) =>
    success(await bd.run(argv, { env: { BD_JSON_ENVELOPE: value } }));

  expect(await under("1", CONTEXT)).toMatchObject({ schema_version: 1, data: { bd_version: cell.bd } });
  expect(await under("1", ["ready", "--json", "--sandbox"])).toEqual({ schema_version: 1, data: [] });
  expect(await under("0", CONTEXT)).toMatchObject({ bd_version: cell.bd });
  expect(await under("0", ["ready", "--json", "--sandbox"])).toEqual([]);
});

test("a new store is marked with the version that made it", CONTRACT, async ({ tracker, cell }) => {
  expect(await (await tracker()).marker()).toBe(cell.bd);
});

for (const command of ["ready", "ready --readonly", "migrate schema"]) {
  test(`${command} rewrites an old version marker`, CONTRACT, async ({ tracker, cell }) => {
    const bd = await tracker();
    await bd.setMarker("1.0.0");

    const { exit } = await bd.run(command.split(" "));

    expect([exit, await bd.marker()]).toEqual([0, cell.bd]);
  });
}

test("prime keeps an old version marker", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await bd.setMarker("1.0.0");

  const { exit } = await bd.run(["prime", "--full"]);

  expect([exit, await bd.marker()]).toEqual([0, "1.0.0"]);
});

async function digests(bd: Tracker): Promise<Record<string, string>> {
  const entries = await readdir(bd.workspace, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const digest = async (path: string) =>
    createHash("sha256")
      .update(await readFile(path))
      .digest("hex");
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await digest(path)])));
}
