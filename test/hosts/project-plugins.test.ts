import { expect, test } from "vitest";
import { findProjectPlugins, lacksPackage } from "../../harness/hosts/setup/project-plugins.js";
import { folderWith } from "../support/assay.js";

const overlookedIn = (line, files, env = {}) =>
  findProjectPlugins(line, { directory: folderWith(files), env }).overlooked.map(({ name }) => name);

test.each([
  ["the key of 2.x", { "opencode.json": '\uFEFF{ "plugins": [{ "package": "a@1" }] }' }, ["a"], []],
  ["a plugin under both keys", { "opencode.json": '{ "plugin": ["a"], "plugins": ["a@1"] }' }, [], []],
  ["a subfolder", { ".opencode/plugins/sub/index.js": "" }, ["sub"], []],
  [
    "a listed subfolder",
    { ".opencode/plugins/sub/index.js": "", "opencode.json": '{ "plugin": ["./.opencode/plugins/sub"] }' },
    [],
    [],
  ],
  ["an .mjs file", { ".opencode/plugin/guard.mjs": "" }, ["guard.mjs"], ["guard.mjs"]],
  [
    "what another plugin imports",
    {
      ".opencode/plugins/a.js": 'import "./shared.mjs"; import "./lib/index.js";',
      ".opencode/plugins/shared.mjs": "",
      ".opencode/plugins/lib/index.js": "",
    },
    [],
    [],
  ],
])("which line overlooks %s", (_, files, onV1, onV2) => {
  expect([overlookedIn(1, files), overlookedIn(2, files)]).toEqual([onV1, onV2]);
});

test("a host that was told to ignore the project is not expected to load its plugins", () => {
  expect(overlookedIn(1, { ".opencode/plugin/guard.mjs": "" }, { OPENCODE_DISABLE_PROJECT_CONFIG: "1" })).toEqual([]);
});

test.each([
  ["Cannot find package '@opencode-ai/plugin' imported from /p/a.js", true],
  ["Cannot find module './b.js' imported from /p/a.js", false],
  ["Cannot find module '/p/missing.js' imported from /$bunfs/root/chunk.js", false],
])("%s could be the sandbox's fault: %s", (error, expected) => {
  expect(lacksPackage({ name: "a", status: "failed", error })).toBe(expected);
});
