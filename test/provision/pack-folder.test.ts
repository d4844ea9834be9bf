import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { packageRoot } from "../../harness/package.js";
import { base, installed, setUpSubjects } from "./subjects.js";
import { failureOf, filesIn, folderWith, hex } from "./support.js";

const building = (scripts, more = {}) =>
  folderWith({ "package.json": { ...base, files: ["out.js"], scripts }, "in.js": "new", "out.js": "stale", ...more });

test.each(["prepublishOnly", "prepack", "prepare"])("a build in %s runs each time", async (script) => {
  const { prepare } = await setUpSubjects();
  const folder = building({ [script]: "cp in.js out.js" });
  vi.stubEnv("npm_config_ignore_scripts", "true");

  const first = await prepare(".", folder);
  writeFileSync(join(folder, "in.js"), "newer");
  const second = await prepare(".", folder);

  expect([installed(first, "out.js"), installed(second, "out.js")]).toEqual(["new", "newer"]);
  expect(filesIn(first.modules).sort()).toEqual(["out.js", "package.json"]);
  expect(first).toMatchObject({ ...base, sha256: hex(readFileSync(first.archive)), dependencies: null });
  expect(filesIn(folder).sort()).toEqual(["in.js", "out.js", "package.json"]);
});

test("scripts run in the order of publishing, which stays a dry run, and none that follows it", async () => {
  const { prepare } = await setUpSubjects();
  const events = ["prepublishOnly", "prepack", "prepare", "postpack", "prepublish", "publish", "postpublish"];
  const log = 'echo "$npm_lifecycle_event $npm_config_dry_run" >> out.js';
  const folder = building(Object.fromEntries(events.map((event) => [event, log])), { "out.js": "" });

  const subject = await prepare(".", folder);

  expect(installed(subject, "out.js")).toBe("prepublishOnly true\nprepack false\nprepare false\n");
  expect(readFileSync(join(folder, "out.js"), "utf8")).toBe(`${installed(subject, "out.js")}postpack false\n`);
});

test("a broken build is an error with its output, whatever an earlier build left", async () => {
  const { prepare } = await setUpSubjects();
  const folder = building({ prepublishOnly: "echo TS$((2300 + 4)); echo E$((40 + 2)) >&2; exit 1" });

  expect(await failureOf(prepare(".", folder))).toMatchObject({
    reason: "build",
    message: 'The build of @scope/demo failed in its "prepublishOnly" script:\nTS2304\nE42',
  });
});

test("a folder is built by one run at a time", async () => {
  const { prepare } = await setUpSubjects();
  const folder = building({ prepack: "mkdir building", postpack: "rmdir building" });

  const [one, two] = await Promise.all([prepare(".", folder), prepare(folder)]);

  expect(one).toEqual(two);
});

test("a byte order mark, and a # or % in the path, change nothing", async () => {
  const { prepare } = await setUpSubjects();
  const root = folderWith({ "c# 100%25/package.json": `\uFEFF${JSON.stringify(base)}`, "c# 100%25/index.js": "one" });

  expect(installed(await prepare("c# 100%25", root), "index.js")).toBe("one");
});

test("in an npm workspace, what the root ignores is left out, as npm leaves it out", async () => {
  const { prepare } = await setUpSubjects();
  const root = folderWith({
    "package.json": { workspaces: ["demo"] },
    ".gitignore": "dist\n",
    "demo/package.json": base,
    "demo/dist/index.js": "",
  });

  expect(filesIn((await prepare("demo", root)).modules)).toEqual(["package.json"]);
});

describe("a script that runs assay does not loop", () => {
  const module = JSON.stringify(join(packageRoot, "dist/harness/provision/index.js"));
  const again = `const progress = { step: () => ({ update() {}, done() {} }), note() {} };
    await (await import(${module})).prepareSubject(".", { cwd: ".", progress });`;

  test.each([
    ["prepublishOnly", `node "${packageRoot}/bin/assay.js" check .`],
    ["prepack", "env -u ASSAY_PACKING node again.mjs"],
  ])("%s: %s", async (script, command) => {
    const { prepare } = await setUpSubjects();
    const folder = building({ [script]: `echo once >> out.js && ${command}` }, { "out.js": "", "again.mjs": again });

    expect(installed(await prepare(".", folder), "out.js")).toBe("once\n");
  });
});

describe.each([
  ["pnpm", "pnpm-lock.yaml"],
  ["bun", "bun.lock"],
])("a %s project on a machine without it", (manager, lock) => {
  test("is packed as npm would, with a note", async () => {
    const { prepare, progress } = await setUpSubjects();
    vi.stubEnv("PATH", "");

    await prepare(".", folderWith({ "package.json": { ...base, publishConfig: { access: "public" } }, [lock]: "" }));

    expect(progress.lines).toContainEqual(expect.stringContaining(`${manager} is not on PATH`));
  });

  test.each([{ dependencies: { lib: "workspace:^" } }, { publishConfig: { main: "dist/index.js" } }])(
    "is refused if npm would leave %j unresolved",
    async (fields) => {
      const { prepare } = await setUpSubjects();
      vi.stubEnv("PATH", "");

      const error = await failureOf(
        prepare("demo", folderWith({ "demo/package.json": { ...base, ...fields }, [lock]: "" })),
      );

      expect(error).toMatchObject({ exitCode: 2, remedy: expect.stringContaining(`Install ${manager}`) });
    },
  );
});

test("a Yarn workspace is refused, and not blamed for a range that Yarn would resolve", async () => {
  const { prepare } = await setUpSubjects();
  const folder = folderWith({ "package.json": { ...base, dependencies: { lib: "workspace:^" } }, "yarn.lock": "" });

  expect(await failureOf(prepare(".", folder))).toMatchObject({
    exitCode: 2,
    remedy: expect.stringContaining("yarn pack"),
  });
});
