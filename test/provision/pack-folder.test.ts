import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { AS_ON_A_MAC, hasStandIn } from "../sandbox/as-on-a-mac.js";
import { base, installed, setUpSubjects } from "./subjects.js";
import { failureOf, filesIn, folderWith, hex } from "./support.js";

const hasNamespaces = (await probeIsolation()).isolation !== "process";
const building = (scripts, more = {}) =>
  folderWith({ "package.json": { ...base, files: ["out.js"], scripts }, "in.js": "new", "out.js": "stale", ...more });

test("a build runs each time, on a copy", async () => {
  const { prepare } = await setUpSubjects();
  const folder = building({ prepack: "cp in.js out.js" });

  const first = await prepare(".", folder);
  writeFileSync(join(folder, "in.js"), "newer");
  const second = await prepare(".", folder);

  expect([installed(first, "out.js"), installed(second, "out.js")]).toEqual(["new", "newer"]);
  expect(filesIn(first.modules).sort()).toEqual(["out.js", "package.json"]);
  expect(first).toMatchObject({ ...base, sha256: hex(readFileSync(first.archive)), dependencies: null });
  expect(readFileSync(join(folder, "out.js"), "utf8")).toBe("stale");
});

test("scripts run in the order of publishing, which stays a dry run, and none that follows it", async () => {
  const { prepare } = await setUpSubjects();
  const events = ["prepublishOnly", "prepack", "prepare", "postpack", "prepublish", "publish", "postpublish"];
  const log = 'echo "$npm_lifecycle_event $npm_config_dry_run" >> out.js';
  const folder = building(Object.fromEntries(events.map((event) => [event, log])), { "out.js": "" });

  const subject = await prepare(".", folder);

  expect(installed(subject, "out.js")).toBe("prepublishOnly true\nprepack false\nprepare false\n");
  expect(readFileSync(join(subject.buildFolder, "out.js"), "utf8")).toMatch(/prepare false\npostpack false\n$/);
});

test("a broken build is an error with its output, whatever an earlier build left", async () => {
  const { prepare } = await setUpSubjects();
  const folder = building({ prepublishOnly: "echo TS$((2300 + 4)); echo E$((40 + 2)) >&2; exit 1" });

  expect(await failureOf(prepare(".", folder))).toMatchObject({
    reason: "build",
    message: 'The build of @scope/demo failed in its "prepublishOnly" script:\nTS2304\nE42',
    remedy: expect.stringContaining("`npm pack`"),
  });
});

test.runIf(hasNamespaces)("a build has none of the user's variables, files, git config or network", async () => {
  const { prepare, registry } = await setUpSubjects();
  vi.stubEnv("MY_API_KEY", "made-up");
  const look = `const [, , url, beside] = process.argv;
    const reached = await fetch(url).then(() => true, () => false);
    const { existsSync } = await import("node:fs");
    console.log(process.env.MY_API_KEY, reached, existsSync(beside), existsSync(".git/config"));`;
  const root = folderWith({ "notes.txt": "", "demo/look.mjs": look, "demo/.git/config": "" });
  const script = `node look.mjs ${registry.url} "${root}/notes.txt" > out.js; touch ../marker`;
  writeFileSync(join(root, "demo/package.json"), JSON.stringify({ ...base, scripts: { prepare: script } }));

  expect(installed(await prepare("demo", root), "out.js")).toBe("undefined false false false\n");
  expect(filesIn(root).sort()).toEqual(["config", "look.mjs", "notes.txt", "package.json"]);
});

test.each(["", "process", ...(hasStandIn ? ["seatbelt"] : [])])(
  "a build reads its workspace and its dependencies (isolation %j)",
  async (isolation) => {
    const { prepare } = await setUpSubjects();
    vi.stubEnv("ASSAY_ISOLATION", isolation);
    vi.stubEnv("PATH", AS_ON_A_MAC.PATH);
    const prepack = "echo sibling > ../lib/made.txt && tool > out.js";
    const root = folderWith({
      "linked/package.json": {},
      "linked/text.txt": "linked\n",
      "work/package.json": { workspaces: ["demo", "lib"] },
      "work/lib/package.json": { name: "lib" },
      "work/demo/package.json": { ...base, scripts: { prepack } },
      "work/node_modules/.bin/tool": "#!/bin/sh\ncat ../lib/made.txt ../node_modules/linked/text.txt\n",
    });
    symlinkSync("../../linked", join(root, "work/node_modules/linked"));

    expect(installed(await prepare("work/demo", root), "out.js")).toBe("sibling\nlinked\n");
    expect(filesIn(join(root, "work/lib"))).toEqual(["package.json"]);
  },
);

test("with ignore-scripts a folder is packed as it is, with a note", async () => {
  const { prepare, progress } = await setUpSubjects();
  vi.stubEnv("npm_config_ignore_scripts", "true");

  expect(installed(await prepare(".", building({ prepare: "cp in.js out.js" })), "out.js")).toBe("stale");
  expect(progress.lines).toContainEqual(expect.stringContaining("ignore-scripts"));
});

test("with no sandbox, a build that must be confined is refused", async () => {
  const { prepare } = await setUpSubjects();
  vi.stubEnv("ASSAY_ISOLATION", "process");

  const error = await failureOf(prepare(".", building({ prepack: "true" }), { requireSandbox: true }));

  expect(error).toMatchObject({ exitCode: 2, remedy: expect.stringContaining("--risk-files-and-network") });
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

test("a script that runs assay does not loop, even if a task runner drops its variables", async () => {
  const { prepare } = await setUpSubjects();
  const folder = building({ prepublishOnly: "env -u ASSAY_PACKING assay verify . 2> out.js" });

  expect(installed(await prepare(".", folder), "out.js")).toContain("another assay is packing @scope/demo");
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
