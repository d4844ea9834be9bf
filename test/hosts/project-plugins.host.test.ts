import { expect, test } from "vitest";
import { assayJson, bothLines, folderWith, HOSTS } from "../support/assay.js";

const good = (id) => `export default { id: "${id}", setup() {}, server: async () => ({}) };`;
const lateHook =
  'export default { id: "late", setup() { throw new Error("too late"); }, server: async () => ({ config() { throw new Error("too late"); } }) };';

const cases = `
import { expect, test } from "opencode-assay";
test("every spelling", async ({ open, cell }) => {
  const project = await open({ from: "mixed", expects: { loadFailure: true } });
  const plugins = await project.plugins();
  const ifLine = (line) => (cell.line === line ? "active" : "skipped");
  expect(Object.fromEntries(plugins.map(({ name, status }) => [name, status]))).toEqual({
    "good.ts": "active", "a földer": "active", below: "active", "single.js": ifLine(1), second: ifLine(2),
    "not-on-npm": "failed", "missing.js": "failed", "throws.js": "failed", "unread.mjs": "skipped",
    "empty.js": cell.line === 1 ? "skipped" : "failed",
  });
  expect(plugins.find(({ name }) => name === "throws.js").error).toMatch(/boom"?$/);
  if (cell.line === 2) expect(plugins.find(({ name }) => name === "empty.js").error).toContain('Missing key at ["default"]');
});
test("files", async ({ open }) => {
  expect(await open({ files: { ".opencode/plugin/late.js": ${JSON.stringify(lateHook)} } })).toBeDefined();
});
test("config", async ({ open, cell }) => {
  expect(await open({ config: { [cell.line === 1 ? "plugin" : "plugins"]: ["not-on-npm@1.0.0"] } })).toBeDefined();
});`;

test("the plugins that a project names itself are guarded", async () => {
  const folder = folderWith({
    "a.case.ts": cases,
    "mixed/opencode.jsonc": `{ // ours\r\n"plugin": [["./a földer", {}], "./single.js", "not-on-npm", "./missing.js"],\r\n"plugins": ["./second"], }`,
    "mixed/.opencode/opencode.json": '{ "plugin": ["../below"] }',
    "mixed/a földer/index.js": good("folder"),
    "mixed/below/index.js": good("below"),
    "mixed/second/index.js": good("second"),
    "mixed/single.js": good("single"),
    "mixed/.opencode/plugin/good.ts": good("good"),
    "mixed/.opencode/plugins/throws.js": 'throw new Error("boom");',
    "mixed/.opencode/plugins/empty.js": "export {};",
    "mixed/.opencode/plugins/unread.mjs": good("unread"),
  });

  const { result } = await assayJson(folder, ["run", ...bothLines]);

  for (const host of HOSTS) {
    expect(["every spelling", "files", "config"].map((title) => result(title, host))).toMatchObject([
      { outcome: "passed", reason: null },
      { outcome: "failed", reason: expect.stringMatching(/late.js did not load.*too late/s) },
      { outcome: "failed", reason: expect.stringMatching(/not-on-npm did not load.*no network/s) },
    ]);
  }
});
