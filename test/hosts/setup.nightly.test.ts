import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, bothLines, folderWith, repository } from "../support/assay.js";

// Each plugin says its own name when the host sets it up. A listed one is a folder, which both lines take.
const CASE = `import { expect, test } from "opencode-assay";
import { findPlugins } from ${JSON.stringify(join(repository, "dist/harness/hosts/setup.js"))};

const source = (name) => \`const say = () => void console.log("LOADED \${name}");
  export default { id: "\${name}", server: async () => say() ?? {}, setup: (ctx) => ctx.session && say() };\`;
const loose = (path) => ({ [path]: source(path.split("/").at(-1)) });
const listed = (folder, file, lists) => ({
  [folder + file]: JSON.stringify(Object.fromEntries(Object.entries(lists).map(([key, name]) => [key, ["./" + name]]))),
  ...Object.fromEntries(Object.values(lists).map((name) => [folder + name + "/index.js", source(name)])),
});

test("the host loads what findPlugins finds, in that order", async ({ open, cell }) => {
  const project = await open({
    files: {
      ...listed("", "opencode.json", { plugin: "x-project", plugins: "x-new-key" }),
      ...listed("", "opencode.jsonc", { plugin: "x-commented" }),
      ...listed(".opencode/", "opencode.json", { plugin: "x-hidden" }),
      ...loose(".opencode/plugins/x-loose.js"),
      ...loose(".opencode/plugins/x-module.mjs"),
      ".opencode/plugins/x-folder/index.js": source("x-folder"),
    },
    host: {
      ancestor: listed("", "opencode.json", { plugin: "x-above" }),
      home: {
        ...listed(".config/opencode/", "config.json", { plugin: "x-replaced" }),
        ...listed(".config/opencode/", "opencode.jsonc", { plugin: "x-global" }),
        ...loose(".config/opencode/plugin/x-global.ts"),
        ...loose(".opencode/plugins/x-home.js"),
      },
    },
    expects: { loadFailure: true, ignoredConfig: true },
  });

  const found = findPlugins(cell.line, { directory: project.directory, home: project.home });

  const names = found.map(({ name }) => name).filter((name) => name.startsWith("x-"));
  expect(names.length).toBeGreaterThan(5);
  await expect.poll(() => project.output().stdout.match(/(?<=LOADED )\\S+/g)?.join()).toBe(names.join());
});`;

test("the rules for finding plugins are those of the real hosts", async () => {
  const { results } = await assayJson(folderWith({ "find.case.ts": CASE }), ["run", ...bothLines]);

  expect(results).toMatchObject([
    { outcome: "passed", reason: null },
    { outcome: "passed", reason: null },
  ]);
});
