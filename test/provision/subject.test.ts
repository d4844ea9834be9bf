import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { base, installed, packageOf, setUpSubjects } from "./subjects.js";
import { failureOf, filesIn, folderWith, hex, tgz } from "./support.js";

test("a single file becomes a package, the same each time", async () => {
  const { prepare } = await setUpSubjects();
  const folder = folderWith({ "My Plugin.ts": "1" });

  const subject = await prepare("My Plugin.ts", folder);

  expect(subject).toMatchObject({ name: "my-plugin", dependencies: null, manifest: { main: "index.ts" } });
  expect(await prepare("My Plugin.ts", folder)).toEqual(subject);
});

test("an npm spec gives the published archive, and an exact one works offline afterwards", async () => {
  const { release, prepare, registry } = await setUpSubjects();
  const { archive } = release("demo", "1.2.3");

  const subject = await prepare("demo@1.2.3");
  registry.close();

  expect(subject).toMatchObject({ name: "demo", version: "1.2.3", sha256: hex(archive) });
  expect(await prepare("demo@1.2.3")).toEqual(subject);
});

test("a version that is newer than npm's cached list is found", async () => {
  const { release, prepare } = await setUpSubjects();
  release("demo", "1.0.0");
  await prepare("demo@1.0.0");
  release("demo", "1.1.0");

  expect(await prepare("demo@1.1.0")).toMatchObject({ version: "1.1.0" });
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
    [".", {}, /is not a package: it has no package.json/],
    [".", { "package.json": "{ name: 1 }" }, /it is not JSON/],
    [".", { "package.json": { name: "demo" } }, /it needs a version/],
    [".", { "package.json": failing }, /The build of @scope\/demo failed.*E42/s],
    ["./gone", {}, /gone does not exist/],
    ["user/repository", {}, /not the name of a package on npm/],
    ["no-such-package", {}, /the npm registry has no such package/],
    ["demo@9.9.9", {}, /no such version of that package/],
    ["notes.txt", { "notes.txt": "" }, /neither a JavaScript or TypeScript file nor a .tgz/],
    ["a.tgz", { "a.tgz": "" }, /is broken/],
    ["a.tgz", { "a.tgz": whole.subarray(0, whole.length - 30) }, /is broken/],
    ["a.tgz", { "a.tgz": tgz({ "package/index.js": "" }) }, /is not a package/],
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
