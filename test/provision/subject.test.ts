import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { prepareSubject } from "../../harness/provision/index.js";
import { failureOf, filesIn, folderWith, hex, setUp, tgz } from "./support.js";

const base = { name: "@scope/demo", version: "1.0.0" };
const packageOf = (manifest, files = {}) => tgz({ "package/package.json": JSON.stringify(manifest), ...files });
const installed = (subject, path) => readFileSync(join(subject.modules, subject.name, path), "utf8");

async function setUpSubjects() {
  const world = await setUp();
  const release = (name, version, rest = {}) =>
    world.publish(name, version, packageOf({ name, version, ...rest }), rest);
  const prepare = (spec, cwd = world.root, rest = {}) =>
    prepareSubject(spec, { cwd, progress: world.progress, ...rest });
  return { ...world, release, prepare };
}

describe("a folder", () => {
  const built = { ...base, files: ["out.js"], scripts: { prepack: "cp in.js out.js" } };

  test("is built afresh each time, even under ignore-scripts, and ships only its files", async () => {
    const { prepare } = await setUpSubjects();
    const folder = folderWith({ "package.json": `\uFEFF${JSON.stringify(built)}`, "in.js": "one", "out.js": "stale" });
    vi.stubEnv("npm_config_ignore_scripts", "true");

    const first = await prepare(".", folder);
    writeFileSync(join(folder, "in.js"), "two");
    const second = await prepare(".", folder);

    expect([installed(first, "out.js"), installed(second, "out.js")]).toEqual(["one", "two"]);
    expect(filesIn(first.modules).sort()).toEqual(["out.js", "package.json"]);
    expect(first).toMatchObject({ ...base, sha256: hex(readFileSync(first.archive)), dependencies: null });
    expect(filesIn(folder).sort()).toEqual(["in.js", "out.js", "package.json"]);
  });

  test("is built by one run at a time", async () => {
    const { prepare } = await setUpSubjects();
    const scripts = { prepack: "mkdir building", postpack: "rmdir building" };
    const folder = folderWith({ "package.json": { ...base, scripts } });

    const [one, two] = await Promise.all([prepare(".", folder), prepare(folder)]);

    expect(one).toEqual(two);
  });
});

describe("dependencies", () => {
  test("are installed without scripts or dev dependencies, despite a peer conflict, and replayed exactly", async () => {
    const { root, release, prepare, registry } = await setUpSubjects();
    const scripts = { postinstall: `touch "${root}/ran"` };
    release("peer", "1.0.0");
    release("peer", "2.0.0");
    release("only-peer", "1.0.0");
    release("dep", "1.0.0", { scripts, peerDependencies: { peer: "^1" } });
    const dependencies = { dep: "^1", peer: "^2" };
    const manifest = {
      ...base,
      scripts,
      dependencies,
      peerDependencies: { "only-peer": "*" },
      devDependencies: { no: "1" },
    };
    writeFileSync(join(root, "demo.tgz"), packageOf(manifest));
    const versionOf = (subject, name) => JSON.parse(readFileSync(join(subject.modules, name, "package.json"))).version;

    const subject = await prepare("demo.tgz");
    release("dep", "1.1.0");
    const replayed = await prepare(subject.archive, root, { dependencies: subject.dependencies });

    expect([versionOf(subject, "dep"), versionOf(subject, "only-peer")]).toEqual(["1.0.0", "1.0.0"]);
    expect(existsSync(join(root, "ran"))).toBe(false);
    expect(readFileSync(subject.dependencies, "utf8")).not.toMatch(/127\.0\.0\.1|assay tést/);
    expect(replayed.modules).not.toBe(subject.modules);
    expect(versionOf(replayed, "dep")).toBe("1.0.0");
    registry.close();
    expect(await prepare("demo.tgz")).toEqual(subject);
  });

  test("that are not published are the subject's fault", async () => {
    const { root, prepare, cache } = await setUpSubjects();
    writeFileSync(join(root, "demo.tgz"), packageOf({ ...base, dependencies: { unpublished: "1" } }));

    const error = await failureOf(prepare("demo.tgz"));

    expect(error).toMatchObject({
      exitCode: 1,
      message: expect.stringMatching(/could not be installed.*unpublished/s),
    });
    expect(filesIn(cache)).toEqual([]);
  });

  test("that cannot be fetched leave the question open", async () => {
    const { root, prepare, registry } = await setUpSubjects();
    writeFileSync(join(root, "demo.tgz"), packageOf({ ...base, dependencies: { dep: "1" } }));
    registry.close();

    expect(await failureOf(prepare("demo.tgz"))).toMatchObject({ exitCode: 3 });
  });
});

test("a single file becomes a package, with the host's own library only if it imports that", async () => {
  const { release, prepare } = await setUpSubjects();
  release("@opencode-ai/plugin", "1.19.5");
  const folder = folderWith({ "My Plugin.ts": 'import { tool } from "@opencode-ai/plugin";', "plain.js": "1" });

  const [typed, plain] = [await prepare("My Plugin.ts", folder), await prepare("plain.js", folder)];

  expect(typed.manifest).toMatchObject({ name: "my-plugin", main: "index.ts" });
  expect(existsSync(join(typed.modules, "@opencode-ai/plugin"))).toBe(true);
  expect(plain).toMatchObject({ name: "plain", dependencies: null });
  expect(await prepare("plain.js", folder)).toEqual(plain);
});

test("an npm spec gives the published archive, and an exact one works offline afterwards", async () => {
  const { release, prepare, registry } = await setUpSubjects();
  const { archive } = release("demo", "1.2.3");

  const subject = await prepare("demo@1.2.3");
  registry.close();

  expect(subject).toMatchObject({ name: "demo", version: "1.2.3", sha256: hex(archive) });
  expect(await prepare("demo@1.2.3")).toEqual(subject);
});

test("an installed copy that was changed is installed again", async () => {
  const { prepare } = await setUpSubjects();
  const folder = folderWith({ "a.js": "original" });
  const subject = await prepare("a.js", folder);
  writeFileSync(join(subject.modules, "a/index.js"), "changed");

  expect(installed(await prepare("a.js", folder), "index.js")).toBe("original");
});

describe("bad input has a message of its own", () => {
  const whole = packageOf(base, { "package/index.js": hex("a") + hex("b") });
  const failing = { ...base, scripts: { prepack: "echo E$((40 + 2)) >&2; exit 1" } };
  test.each([
    [".", {}, /is no package: it has no package.json/],
    [".", { "package.json": "{ name: 1 }" }, /it is not JSON/],
    [".", { "package.json": { name: "demo" } }, /it needs a version/],
    [".", { "package.json": failing }, /The build of @scope\/demo failed.*E42/s],
    ["./gone", {}, /gone does not exist/],
    ["user/repository", {}, /no spec of a package on npm/],
    ["no-such-package", {}, /the npm registry has no such package/],
    ["demo@9.9.9", {}, /no such version of that package/],
    ["notes.txt", { "notes.txt": "" }, /neither a JavaScript or TypeScript file nor a .tgz/],
    ["a.tgz", { "a.tgz": "" }, /is broken/],
    ["a.tgz", { "a.tgz": whole.subarray(0, whole.length - 30) }, /is broken/],
    ["a.tgz", { "a.tgz": tgz({ "package/index.js": "" }) }, /is no package/],
    ["a.tgz", { "a.tgz": packageOf({ ...base, name: "../../up" }) }, /not a valid package name/],
    ["a.tgz", { "a.tgz": packageOf(base, { "package/../../up": "" }) }, /leaves its folder/],
  ])("%s (%#)", async (spec, files, message) => {
    const { prepare, release, cache } = await setUpSubjects();
    release("demo", "1.0.0");

    const error = await failureOf(prepare(spec, folderWith(files)));

    expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
    expect(filesIn(cache)).toEqual([]);
  });
});
