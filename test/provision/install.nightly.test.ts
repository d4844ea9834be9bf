import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { createRepository } from "../../harness/sandbox/repository.js";
import { base, installed, packageOf, setUpSubjects, versionSeen } from "./subjects.js";
import { failureOf, folderWith, hex } from "./support.js";

async function withPeers() {
  const world = await setUpSubjects();
  world.release("core", "1.0.0");
  world.release("core", "2.0.0");
  world.release("old", "1.0.0", { peerDependencies: { core: "^1" } });
  world.release("new", "1.0.0", { peerDependencies: { core: "^2" } });
  return world;
}

test("a conflict between the peers of two of the plugin's peers is refused", async () => {
  const { prepareArchive } = await withPeers();

  expect(await failureOf(prepareArchive({ peerDependencies: { old: "1", new: "1" } }))).toMatchObject({
    reason: "conflict",
  });
});

test("a conflict that is deeper down is let through as the hosts let it, and its lock replays exactly", async () => {
  const { root, release, prepare, prepareArchive, registry } = await withPeers();
  const manifest = { dependencies: { old: "^1", core: "^2" } };

  const subject = await prepareArchive(manifest);
  release("old", "1.1.0");
  const replayed = await prepare(subject.archive, root, { dependencies: subject.dependencies });

  expect(replayed.dependencyFolder).not.toBe(subject.dependencyFolder);
  expect([versionSeen(replayed, "old"), versionSeen(replayed, "core")]).toEqual(["1.0.0", "2.0.0"]);
  registry.close();
  expect(await prepareArchive(manifest)).toEqual(subject);
});

test("a dependency that must go inside the plugin's folder is the one that the plugin gets, in a replay too", async () => {
  const { root, prepare, prepareArchive } = await withPeers();

  const subject = await prepareArchive({ dependencies: { core: "^2" }, peerDependencies: { old: "1" } });
  const replayed = await prepare(subject.archive, root, { dependencies: subject.dependencies });

  for (const each of [subject, replayed]) {
    expect([versionSeen(each, "core"), versionSeen(each, "old", "core")]).toEqual(["2.0.0", "1.0.0"]);
  }
});

test("a lock that was made with --force still replays, and one that lacks a package is refused", async () => {
  const { root, prepare } = await withPeers();
  const dependencies = { [base.name]: "file:package.tgz" };
  const folder = folderWith({
    "package.json": { name: "subject", private: true, dependencies },
    "package.tgz": packageOf({ ...base, peerDependencies: { core: "1.0.0", new: "1" } }),
    "empty.json": { lockfileVersion: 3, packages: {} },
  });
  await execa({ cwd: folder })`npm install --force --package-lock-only --omit-lockfile-registry-resolved --no-audit`;
  const replay = (lock) => prepare(join(folder, "package.tgz"), root, { dependencies: join(folder, lock) });

  expect(versionSeen(await replay("package-lock.json"), "new")).toBe("1.0.0");
  expect((await failureOf(replay("empty.json"))).message).toContain("the recorded lock does not have");
});

test.each([false, true])("a dependency on the plugin itself gets this copy (published: %s)", async (published) => {
  const { release, prepareArchive } = await setUpSubjects();
  release("addon", "1.0.0", { peerDependencies: { [base.name]: "*" } });
  if (published) release(base.name, "0.9.0");

  expect(versionSeen(await prepareArchive({ dependencies: { addon: "1" } }), "addon", base.name)).toBe("1.0.0");
});

test("no script of a git or folder dependency runs", async () => {
  const { root, prepareArchive } = await setUpSubjects();
  const scripts = Object.fromEntries(["prepare", "prepack", "install"].map((name) => [name, `touch "${root}/ran"`]));
  const manifest = (name) => JSON.stringify({ name, version: "1.0.0", scripts });
  const repository = folderWith({ "package.json": manifest("cloned") });
  await createRepository(repository);
  const link = join(tmpdir(), `assay-git-${process.pid}`);
  symlinkSync(repository, link);
  onTestFinished(() => rmSync(link));

  const subject = await prepareArchive(
    { dependencies: { cloned: `git+file://${link}`, inner: "file:inner" } },
    { "package/inner/package.json": manifest("inner") },
  );

  expect(versionSeen(subject, "cloned")).toBe("1.0.0");
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test("a bundled dependency is packed, and not asked of the registry", async () => {
  const { prepare } = await setUpSubjects();
  const folder = folderWith({
    "package.json": { ...base, dependencies: { inside: "1" }, bundledDependencies: ["inside"] },
    "node_modules/inside/package.json": { name: "inside", version: "1.2.3" },
  });

  expect(versionSeen(await prepare(".", folder), "inside")).toBe("1.2.3");
});

test.each([
  ["missing-dependency", { dependencies: { core: "^9" } }, /does not have core@\^9/],
  ["unsupported", { dependencies: { core: "workspace:*" } }, /workspace:/],
  ["unsupported", { os: ["aix"] }, /Unsupported platform/],
])("%s: %j", async (reason, manifest, message) => {
  const { prepareArchive } = await withPeers();

  expect(await failureOf(prepareArchive(manifest))).toMatchObject({ reason, message: expect.stringMatching(message) });
});

test("a registry that is away leaves the question open", async () => {
  const { prepareArchive, registry } = await setUpSubjects();
  registry.close();

  expect(await failureOf(prepareArchive({ dependencies: { dep: "1" } }))).toMatchObject({
    reason: "registry",
    exitCode: 3,
  });
});

test("dependencies that no kept plugin uses are removed, and ones that went missing are installed again", async () => {
  const { cache, prepareArchive } = await withPeers();

  for (const core of ["1.0.0", "2.0.0"]) await prepareArchive({ dependencies: { core } });
  rmSync((await prepareArchive({ dependencies: { core: "^2" } })).dependencyFolder, { recursive: true });

  expect(versionSeen(await prepareArchive({ dependencies: { core: "^2" } }), "core")).toBe("2.0.0");
  expect(readdirSync(join(cache, "dependencies"))).toHaveLength(2);
});

test("a single file that imports the host's own library gets it", async () => {
  const { release, prepare } = await setUpSubjects();
  release("@opencode-ai/plugin", "1.19.5");

  const subject = await prepare("a.ts", folderWith({ "a.ts": 'import { tool } from "@opencode-ai/plugin";' }));

  expect(versionSeen(subject, "@opencode-ai/plugin")).toBe("1.19.5");
});

test("a folder is built through npm run, and packed to the bytes of npm pack", async () => {
  const { prepare, root } = await setUpSubjects();
  const scripts = {
    prebuild: "cp in.js bin.js",
    build: "cp bin.js lib/out.js",
    prepublishOnly: "$npm_execpath run build",
  };
  const files = {
    "in.js": "new",
    "lib/out.js": "stale",
    "lib/.npmignore": "*.map",
    "lib/out.map": "",
    "README.md": "",
  };
  const folder = folderWith({ "package.json": { ...base, bin: "./bin.js", files: ["lib"], scripts }, ...files });

  const subject = await prepare(".", folder);
  await execa({ cwd: folder })`npm run build`;
  const { stdout: file } = await execa({ cwd: folder })`npm pack --silent --pack-destination ${root}`;

  expect(installed(subject, "lib/out.js")).toBe("new");
  expect(subject.sha256).toBe(hex(readFileSync(join(root, file))));
});
