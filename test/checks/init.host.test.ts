import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { assay, assayJson, folderWith, hostFlags, oneLineOrBoth } from "../support/assay.js";
import { FIXTURES } from "./support.js";

// One tool does not work, and on 2.x the other is offered to scripts only.
const plugin = `const broken = { description: "Fails", execute: async () => { throw new Error("offline"); } };
  const city = { type: "string" };
  export default {
    id: "demo",
    server: async () => ({ tool: { ping: { ...broken, args: {} }, weather: { description: "Tells", args: { city }, execute: async () => "Sunny" } } }),
    async setup(ctx) {
      if (!ctx.session) return;
      await ctx.tool.transform((tools) => {
        tools.add({ ...broken, name: "ping", input: { type: "object", properties: {} } });
        tools.namespace({ name: "sky", description: "The sky" });
        const input = { type: "object", properties: { city }, required: ["city"] };
        tools.add({ name: "weather", description: "Tells", options: { namespace: "sky" }, input, execute: async () => ({ content: "Sunny" }) });
      });
    },
  };`;

test("init writes a suite with a case for each tool that works, says why the other has none, and overwrites nothing", async () => {
  const folder = folderWith({
    "package.json": '{"name":"demo","version":"1.0.0","type":"module","main":"index.js"}',
    "index.js": plugin,
  });
  const hosts = oneLineOrBoth("2.2.5");
  const text = (path) => readFileSync(join(folder, path), "utf8");

  const started = await assayJson(folder, ["init", ...hostFlags(hosts)]);
  const run = await assayJson(folder, ["run"]);
  const again = await assay(folder, ["init"]);

  expect(started).toMatchObject({ exitCode: 0, hosts, failed: hosts.length > 1 ? ["same on both lines"] : [] });
  expect(started.outside).toEqual([]);
  expect(started.skipped).toEqual([{ kind: "tool", name: "ping", why: expect.stringContaining('"offline"') }]);
  expect(text("cases/plugin.case.ts")).toContain('call("sky_weather", {"city":"example"})');
  expect(Object.keys(JSON.parse(text("assay.lock.json")).opencode)).toEqual(hosts);
  expect(parse(text(".github/workflows/assay.yml")).jobs.assay.steps).toContainEqual(
    expect.objectContaining({ run: "npx --no assay run" }),
  );
  const passed = run.results.filter(({ outcome }) => outcome === "passed");
  expect(new Set(passed.map((result) => result.case))).toEqual(new Set(started.cases));
  expect(run.exitCode).toBe(0);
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
