import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Tracker, test } from "opencode-assay";
import { ALICE, byVersion, CONTRACT, create, idsOf, read, remember, seeded, success } from "./support.js";

const MEMORY = 'Use <b> & "quotes" as they are: 雪';

async function prime(bd: Tracker, ...flags: string[]): Promise<string> {
  const { exit, stdout } = await bd.run(["prime", "--full", ...flags]);
  expect(exit).toBe(0);
  return stdout;
}

test("prime is the same after an issue write, and gains a new memory unescaped", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  const first = await prime(bd);

  success(await create(bd, "An issue"));
  const second = await prime(bd);
  success(await remember(bd, "style", MEMORY));

  expect(first).toContain("bd ready");
  expect(second).toBe(first);
  expect(await prime(bd)).toContain(MEMORY);
});

test("prime prints nothing, and succeeds, without a workspace", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await rm(bd.workspace, { recursive: true });

  expect(await prime(bd)).toBe("");
});

test("PRIME.md replaces prime's text, and an empty one empties it", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  await writeFile(join(bd.workspace, "PRIME.md"), "Our own rules.\n");
  expect((await prime(bd)).trim()).toBe("Our own rules.");
  await writeFile(join(bd.workspace, "PRIME.md"), "");
  expect((await prime(bd)).trim()).toBe("");
});

test("prime leaves out the memories of a damaged store, and succeeds", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  success(await remember(bd, "style", MEMORY));
  await bd.damage();

  const text = await prime(bd);

  expect(text).toContain("bd ready");
  expect(text).not.toContain(MEMORY);
});

test("prime gives up on a locked store and still prints, while a read waits", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  success(await remember(bd, "style", MEMORY));
  const release = await bd.lock();
  const finished: string[] = [];

  const show = read(bd, ["show", "p-1"]).finally(() => finished.push("show"));
  const text = await prime(bd);
  expect(finished).toEqual([]);
  await release();

  expect(text).toContain("bd ready");
  expect(text).not.toContain(MEMORY);
  expect(idsOf(await show)).toEqual(["p-1"]);
});

test("--stealth drops git push from prime", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await bd.git("commit", "--allow-empty", "--message", "Start");
  await bd.git("remote", "add", "origin", bd.directory);
  await bd.git("fetch", "origin");
  await bd.git("branch", "--set-upstream-to", `origin/${await bd.git("branch", "--show-current")}`);

  expect(await prime(bd)).toContain("git push");
  expect(await prime(bd, "--stealth")).not.toContain("git push");
});

test("after both probes, bootstrap still fetches a fresh clone's issues", CONTRACT, async ({ tracker, cell }) => {
  const bd = await seeded(tracker, "p-1");
  await bd.makeFreshClone();

  await bd.run(["version"]);
  expect(success(await bd.run(["context", "--json"]))).toMatchObject({ dolt_mode: "embedded" });
  expect(existsSync(join(bd.workspace, "embeddeddolt"))).toBe(false);

  expect((await bd.run(["bootstrap", "--yes"])).exit).toBe(0);
  expect(await bd.marker(), "bootstrap writes no marker").toBeNull();
  expect(idsOf(await read(bd, ["ready"]))).toEqual(["p-1"]);
  expect(await bd.marker()).toBe(cell.bd);
});

test("prime in a fresh clone breaks bootstrap", CONTRACT, async ({ tracker, notApplicable }) => {
  const bd = await seeded(tracker, "p-1");
  if (byVersion(bd, false, true)) notApplicable("the plugin never primes a fresh clone, so a newer bd may do either");
  await bd.makeFreshClone();

  await prime(bd);
  const { exit, stderr } = await bd.run(["bootstrap", "--yes"]);

  expect([exit, stderr]).toEqual([1, expect.stringContaining("database exists")]);
});

test("setup opencode writes a full block whose body is not in prime", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  expect((await bd.run(["setup", "opencode"])).exit).toBe(0);

  const block = /<!-- BEGIN BEADS INTEGRATION [^>]*profile:full[^>]*-->(.+)<!-- END BEADS INTEGRATION -->/s;
  const body = block.exec(await readFile(join(bd.directory, "AGENTS.md"), "utf8"))?.[1]?.trim();
  expect(body).toContain("bd ready");
  expect(await prime(bd)).not.toContain(body);
});

test("the argv of idle sync is unknown to 1.0.5, and understood by 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  const { exit, stderr } = await bd.run(["sync", "--no-adopt", "--json", "--actor", ALICE]);

  const unknown = /unknown (command|flag)/.test(stderr);
  expect({ exit, unknown }).toMatchObject(byVersion(bd, { exit: 1, unknown: true }, { unknown: false }));
  expect(await bd.json(["dolt", "remote", "list"]), "no remote was adopted").toSatisfy((list) => !list?.length);
});
