import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test, vi } from "vitest";
import { base, installed, setUpSubjects, versionSeen } from "./subjects.js";
import { failureOf, folderWith } from "./support.js";

const tools = mkdtempSync(join(tmpdir(), "assay-managers-"));

beforeAll(async () => {
  await execa`npm install --prefix ${tools} --no-audit --ignore-scripts pnpm@10.34.9 bun@1.4.4`;
  await execa({ cwd: join(tools, "node_modules/bun") })`node install.js`;
  return () => rmSync(tools, { recursive: true });
});

async function workspace(manager, manifest) {
  const world = await setUpSubjects();
  vi.stubEnv("PATH", join(tools, "node_modules/.bin") + delimiter + process.env.PATH);
  world.release("lib", "1.2.3");
  const root = folderWith({
    "package.json": { name: "root", private: true, workspaces: ["demo", "lib"] },
    ...(manager === "pnpm" && { "pnpm-workspace.yaml": "packages: [demo, lib]\n" }),
    "lib/package.json": { name: "lib", version: "1.2.3" },
    "demo/package.json": { ...base, dependencies: { lib: "workspace:^" }, ...manifest },
    "demo/out.js": "",
  });
  await execa({ cwd: root })`${manager} install --ignore-scripts`;
  return () => world.prepare("demo", root);
}

test.each(["pnpm", "bun"])("%s resolves workspace: ranges, and each script runs once", async (manager) => {
  const scripts = { prepublishOnly: "echo first >> out.js", prepack: "echo second >> out.js" };
  const prepare = await workspace(manager, { scripts });

  const subject = await prepare();

  expect(subject.manifest.dependencies).toEqual({ lib: "^1.2.3" });
  expect(versionSeen(subject, "lib")).toBe("1.2.3");
  expect(installed(subject, "out.js")).toBe("first\nsecond\n");
});

test.each(["pnpm", "bun"])("%s reports a broken build with its output", async (manager) => {
  const prepare = await workspace(manager, { scripts: { prepack: "echo E$((40 + 2)); exit 1" } });

  expect(await failureOf(prepare())).toMatchObject({ reason: "build", message: expect.stringContaining("E42") });
});

test("pnpm applies publishConfig", async () => {
  const prepare = await workspace("pnpm", { main: "src/index.ts", publishConfig: { main: "out.js" } });

  expect((await prepare()).manifest.main).toBe("out.js");
});
