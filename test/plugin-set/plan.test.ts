import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { entriesOfSetup } from "../../harness/check/many/entries.js";
import { installAll } from "../../harness/check/many/install.js";
import { whyNotRun } from "../../harness/check/many/plan.js";
import { findRelease } from "../../harness/hosts/setup/releases.js";
import { findPlugins } from "../../harness/hosts/setup/setup.js";
import { findHostOnPath } from "../../harness/provision/binaries/identify.js";
import { folderWith, recordProgress, setUp } from "../provision/support.js";
import { HOSTS } from "../support/assay.js";

const COMMIT = `p@github:me/p#${"a".repeat(40)}`;
const inCache = (folder, version = "1.0.0") => ({
  [`.cache/opencode/${folder}/node_modules/p/package.json`]: { name: "p", version },
});
const source = (pattern) => ({ source: expect.stringMatching(pattern) });
const unchecked = { unchecked: expect.any(String) };

test.each([
  ["p", inCache("packages/p@latest"), source(/^p@1\.0\.0$/), source(/^p$/)],
  ["p@^1", { ...inCache("npm/p@^1/9"), ...inCache("npm/p@^1/10", "1.1.0") }, source(/\^1$/), source(/^p@1\.1\.0$/)],
  ["p@github:me/p", inCache("packages/p@github:me/p"), source(/node_modules\/p$/), unchecked],
  [COMMIT, inCache(`packages/${COMMIT}`), source(/node_modules\/p$/), source(/node_modules\/p$/)],
  ["~/p", { "p/index.js": "" }, source(/^\/.*\/p$/), source(/^\/.*\/p$/)],
  ["~/p.js", { "p.js": "" }, unchecked, unchecked],
  ["no spec!", {}, unchecked, unchecked],
])("each line runs its cached release of %s, or else what it would install", (spec, files, ...releases) => {
  const home = folderWith({ "app/opencode.json": { plugin: [spec] }, ...files });
  const around = { directory: join(home, "app"), home };
  expect(([1, 2] as const).map((line) => findRelease(line, findPlugins(line, around)[0], around))).toEqual(releases);
});

async function install(files, isOffline = true) {
  await setUp();
  const home = folderWith({ "app/.git/HEAD": "", ...files });
  const env = { MODE: "strict", NOTES_TOKEN: "t0ken", OTHER_TOKEN: "other", XDG_DATA_HOME: "/data" };
  const entries = entriesOfSetup({ directory: join(home, "app"), home, env }, HOSTS, isOffline);
  return installAll(entries, folderWith(), recordProgress());
}

const NOTES = {
  "app/opencode.json": { plugin: [["./notes.js", { mode: "{env:MODE}", rules: "./rules.txt", level: 2 }]] },
  "app/notes.js": 'read("style.jsonc", "opencode.json", process.env.NOTES_TOKEN, process.env.XDG_DATA_HOME);',
  "app/rules.txt": "my rules",
  "app/.opencode/notes.json": "in the project",
  ".config/opencode/style.jsonc": "my style",
  ".config/opencode/opencode.json": { provider: {} },
  ".config/opencode/other.json": "another plugin's",
  ".config/notes/config.toml": "named after it",
};

test("without a network, a plugin gets its real options, files and variables, and no others", async () => {
  const [{ configured }] = await install(NOTES);
  expect(configured.hosts.get(HOSTS[0]).options).toEqual({ mode: "strict", rules: "./rules.txt", level: 2 });
  expect(configured.settings).toEqual({
    home: { ".config/opencode/style.jsonc": "my style", ".config/notes/config.toml": "named after it" },
    project: { ".opencode/notes.json": "in the project", "rules.txt": "my rules" },
    env: { NOTES_TOKEN: "t0ken" },
  });
  expect(configured.supplied).toEqual(expect.arrayContaining(["strict", "2", "t0ken", "my style"]));
  expect(configured.withheld).toEqual([]);
});

test("with a network it gets none of them, and they are named", async () => {
  const [{ configured }] = await install(NOTES, false);
  expect(configured.hosts.get(HOSTS[0]).options.mode).toBe("withheld-by-assay");
  expect(configured.settings).toBeUndefined();
  expect(configured.withheld).toEqual(expect.arrayContaining(["mode", "NOTES_TOKEN", "rules.txt"]));
});

test("what the new host drops fails there, though another file has its name, and what cannot be had is blocked", async () => {
  const plugins = await install({
    ".config/opencode/tui.json": { plugin: ["./status.js"] },
    ".config/opencode/status.js": "",
    "app/opencode.json": { plugin: ["github:me/p"] },
    "app/.opencode/plugins/db.js": "",
    "app/.opencode/tools/db.js": "export default { execute() {} };",
  });
  const outcomes = plugins.map((plugin) => [
    plugin.label,
    ...HOSTS.map((host) => whyNotRun(host, plugin, plugins, HOSTS[0])?.outcome),
  ]);
  expect(outcomes).toEqual([
    ["github:me/p", "blocked", "blocked"],
    ["plugins/db.js", undefined, undefined],
    ["status.js", undefined, "failed"],
    ["tools/db.js", undefined, "failed"],
  ]);
});

test.each(["opencode-shim", "manager"])("the shim %s is asked for its version in the user's home", async (name) => {
  const home = folderWith({ version: HOSTS[0], [`bin/${name}`]: '#!/bin/sh\ncat "$HOME/version"\n' });
  symlinkSync(name, join(home, "bin/opencode"));
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", join(home, "bin") + delimiter + process.env.PATH);
  expect(await findHostOnPath().finally(vi.unstubAllEnvs)).toBe(HOSTS[0]);
});
