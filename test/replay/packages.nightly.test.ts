import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { setUp, tgz } from "../provision/support.js";
import { assay, assayJson, executable, folderWith } from "../support/assay.js";

test("the subject's dependencies and the case's packages come back in their recorded versions", async () => {
  const { root, publish, registry } = await setUp();
  const release = (name, version) => {
    const manifest = JSON.stringify({ name, version });
    publish(name, version, tgz({ "package/package.json": manifest, "package/index.js": `exports.v = "${version}";` }));
  };
  for (const name of ["part", "helper"]) release(name, "1.0.0");
  const cwd = folderWith({
    "package.json": "{}",
    "assay.config.ts": `export default { suites: { main: { subject: "./plugin", hosts: [] } } };`,
    "plugin/package.json": JSON.stringify({ name: "whole", version: "1.0.0", dependencies: { part: "^1.0.0" } }),
    "a.case.ts": `import { readFileSync } from "node:fs";
      import helper from "helper";
      import { expect, test } from "opencode-assay";
      import { quote } from "shlex";
      test("versions", ({ subject }) => {
        const part = JSON.parse(readFileSync(subject.directory + "/../part/package.json", "utf8"));
        expect([part.version, helper.v, quote("a b")]).toEqual(["1.0.0", "1.0.0", "'a b'"]);
      });`,
  });
  await execa("npm", ["install", "helper", "--no-audit"], { cwd });
  await execa("cp", ["-R", join(executable, "../../node_modules/shlex"), "node_modules"], { cwd });
  const { ledger, verdict } = await assayJson(cwd, ["run"]);
  for (const name of ["part", "helper"]) release(name, "1.1.0");
  const anew = (name) => ({ env: { ASSAY_CACHE: join(root, name), npm_config_cache: join(root, name, "npm") } });

  const again = await assayJson(folderWith(), ["replay", ledger, "versions"], anew("second"));
  delete registry.routes["/helper"];
  const without = await assay(folderWith(), ["replay", ledger, "versions"], anew("third"));

  expect([verdict, again.verdict, again.replay.reproduced]).toEqual(["qualified", "qualified", true]);
  expect([without.exitCode, without.stderr]).toEqual([3, expect.stringContaining("imports helper@1.0.0, which npm")]);
});
