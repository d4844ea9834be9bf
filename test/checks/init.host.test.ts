import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { sampleOf } from "../../harness/init/uses.js";
import { catalogNames, catalogTools } from "../../harness/suites/plugin/catalog.js";
import { assay, assayJson, folderWith, HOSTS } from "../support/assay.js";
import { FIXTURES } from "./support.js";

// The tool that asks for least does not work, and on 2.x the other is offered to scripts only.
const plugin = `const broken = { description: "Fails", execute: async () => { throw new Error("offline"); } };
  const city = { type: "string" };
  export default {
    id: "demo",
    server: async () => ({ tool: { ping: { ...broken, args: {} }, weather: { description: "Tells", args: { city }, execute: async () => "Sunny" } } }),
    async setup(ctx) {
      if (!ctx.session) return;
      await ctx.tool.transform((tools) => {
        tools.namespace({ name: "sky", description: "The sky" });
        const input = { type: "object", properties: { city }, required: ["city"] };
        tools.add({ name: "weather", description: "Tells", options: { namespace: "sky" }, input, execute: async () => ({ content: "Sunny" }) });
      });
    },
  };`;

test("init writes a suite whose first case uses a tool of the plugin and passes, and overwrites nothing", async () => {
  const folder = folderWith({
    "package.json": '{"name":"demo","version":"1.0.0","type":"module","main":"index.js"}',
    "index.js": plugin,
  });
  const text = (path) => readFileSync(join(folder, path), "utf8");

  const started = await assayJson(folder, ["init"]);
  const run = await assayJson(folder, ["run"]);
  const again = await assay(folder, ["init"]);

  expect(started).toMatchObject({ exitCode: 0, hosts: HOSTS, failed: [] });
  expect(text("cases/plugin.case.ts")).toMatch(/call\("weather", \{"city":"example"\}\).*tools\.sky\.weather/s);
  expect(Object.keys(JSON.parse(text("assay.lock.json")).opencode)).toEqual(HOSTS);
  expect(parse(text(".github/workflows/assay.yml")).jobs.assay.steps).toContainEqual({ run: "npx --no assay run" });
  expect(run).toMatchObject({ exitCode: 0, results: [{ outcome: "passed" }, { outcome: "passed" }] });
  expect(again).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("has a suite already") });
});

test("init writes nothing for a plugin that does not load", async () => {
  const folder = folderWith();

  const { exitCode, stderr } = await assay(folder, [
    "init",
    join(FIXTURES, "faulty/loads.throws.js"),
    "--host",
    "2.2.5",
  ]);

  expect(stderr).toMatch(/did not load on any host.*no licence key/s);
  expect([exitCode, existsSync(join(folder, "assay.config.ts"))]).toEqual([1, false]);
});

test("a tool of code mode gets the least input that its signature asks for", () => {
  const system = `- work (3 tools, 1 shown) // Work
  - tools.work.plan({
  /** Which one */
  id: string,
  note?: string,
  kind: "bug" | "task",
  size: number,
  tags: Array<string>,
}): Promise<{
  result: string,
}> // Plans`;

  expect(catalogNames(system)).toEqual(["work.plan", "2 more in work"]);
  expect(sampleOf(catalogTools(system)[0].schema)).toEqual({ id: "example", kind: "bug", size: 1, tags: [] });
});
