import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { archiveLocal } from "../../harness/check/many/local.js";
import { withholdKeys, withoutLogin } from "../../harness/check/many/withhold.js";
import { folderWith } from "../support/assay.js";

test.each([
  { apiKey: "hunter2" },
  { account: { access_token: ["hunter2"] } },
  { headers: { "X-Team": "hunter2" } },
  { login: "sk-hunter2-abcdefgh" },
  { id: "hunter2AAAAbbbb0000cccc1111" },
  { server: "https://me:hunter2@example.test/" },
  { server: "https://example.test/?k=hunter2" },
  { args: ["--token", "hunter2"] },
  { args: ["--password=hunter2"] },
  { passphrase: "hunter2" },
  { database: "Server=db;Pwd=hunter2" },
])("what may be a key is withheld: %j", (given) => {
  const { options, withheld } = withholdKeys(given);
  expect(JSON.stringify(options)).not.toContain("hunter2");
  expect(withheld).toHaveLength(1);
});

test("ordinary options stay as they are", () => {
  const options = {
    model: "anthropic/claude-sonnet",
    maxTokens: 9,
    deny: ["rm -rf"],
  };
  expect(withholdKeys(options)).toEqual({ options, withheld: [] });
});

test("a spec loses its login", () => {
  expect(withoutLogin("x@git+https://me:hunter2@example.test/x.git?t=hunter2")).toBe(
    "x@git+https://example.test/x.git",
  );
});

async function copyOf(files, path) {
  const cwd = join(dirname(await archiveLocal(join(folderWith(files), path), folderWith())), "package");
  return {
    files: globSync("**", { cwd, dot: true }).sort(),
    ...JSON.parse(readFileSync(join(cwd, "package.json"), "utf8")),
  };
}

test("a loose file is copied with what it imports, and with the packages that the user has", async () => {
  const files = {
    "plugins/My guard.ts": `import type { Plugin } from "@opencode-ai/plugin";\nimport "../lib/rules.js";\nimport "node:fs";\nimport c from "../opencode.json";`,
    "plugins/other.ts": "",
    "lib/rules.ts": `import a from "a/sub"; const b = require("@s/b"); read("./rules.md");`,
    "lib/rules.md": "",
    "opencode.json": "{}",
    "package.json": JSON.stringify({ dependencies: { a: "^1", "@s/b": "^2", unused: "1" } }),
    "node_modules/a/package.json": '{ "version": "1.2.3" }',
  };
  const copy = await copyOf(files, "plugins/My guard.ts");
  expect(copy.files).toEqual(["lib/rules.md", "lib/rules.ts", "package.json", "plugins/My guard.ts"]);
  expect(copy).toMatchObject({ name: "my-guard", main: "plugins/My guard.ts" });
  expect(copy.dependencies).toEqual({ a: "1.2.3", "@s/b": "^2" });
});

test("a folder is copied without its scripts, its config and its hidden files", async () => {
  const manifest = JSON.stringify({ name: "mine", main: "dist/a.js", scripts: { prepack: "touch built" } });
  const files = {
    "package.json": manifest,
    "dist/a.js": "",
    "data.json": "",
    ".env": "",
    "opencode.jsonc": "",
    "auth.json": "",
  };
  const copy = await copyOf(files, ".");
  expect(copy.files).toEqual(["data.json", "dist/a.js", "package.json"]);
  expect(copy.scripts).toBeUndefined();
});
