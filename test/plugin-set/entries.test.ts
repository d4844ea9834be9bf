import { join } from "node:path";
import { expect, test } from "vitest";
import { entriesOf, entriesOfSetup } from "../../harness/check/many/entries.js";
import { assay, folderWith, HOSTS } from "../support/assay.js";

test("each plugin gets a label of its own, and one path counts once however it is written", () => {
  const cwd = folderWith({ "a/index.js": "", "b/index.js": "", "c.js": "" });
  const specs = ["a/index.js", "./b/index.js", "c.js", "./a/../c.js", "together", "x@1.0.0"];
  const labels = entriesOf(specs.map((spec) => ({ spec, cwd }))).map(({ label }) => label);
  expect(labels).toEqual(["a/index.js", "b/index.js", "c.js", "together (2)", "x@1.0.0"]);
});

test("a plugin of a set-up has each host's own order and options", () => {
  const config = { plugin: [["a", { token: "hunter2" }]], plugins: [{ package: "b", options: { level: 2 } }] };
  const directory = folderWith({ "opencode.json": JSON.stringify(config), ".opencode/plugins/c.ts": "" });
  const entries = entriesOfSetup({ directory }, HOSTS, true);
  const hosts = Object.fromEntries(
    entries.map(({ label, configured }) => [label, Object.fromEntries(configured?.hosts ?? [])]),
  );
  expect(hosts).toMatchObject({
    a: {
      [HOSTS[0]]: { place: 0, options: { token: "hunter2" } },
      "2.2.5": { place: 1, options: { token: "hunter2" } },
    },
    "c.ts": { [HOSTS[0]]: { place: 1, spelling: "loose" }, "2.2.5": { place: 0, spelling: "loose" } },
    b: { "2.2.5": { place: 2, options: { level: 2 } } },
  });
});

test.each([
  [{}, ".", /would load no plugin in/],
  [{ "opencode.json": '{ "plugin": [] }' }, ".", /would load no plugin in/],
  [{}, "gone", /gone, given to --setup, is not a folder/],
])("a set-up with nothing to check is refused: %j %s", (files, folder, message) => {
  expect(() => entriesOfSetup({ directory: join(folderWith(files), folder) }, HOSTS, true)).toThrow(message);
});

test("a config that is named as the subject is checked as a set-up, and its mistake is reported with the line", async () => {
  const cwd = folderWith({ "opencode.json": '{\n"plugin": ["a" "b"]\n}' });
  const { exitCode, stderr } = await assay(cwd, ["check", "opencode.json", "--host", "2.2.5"], { env: { HOME: cwd } });
  expect(stderr).toMatch(/opencode\.json, line 2: the config is not valid JSON/);
  expect(exitCode).toBe(2);
});
