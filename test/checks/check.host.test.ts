import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { assay, assayJson, folderWith, hostFlags, oneLineOrBoth } from "../support/assay.js";
import { combined } from "./support.js";

test("a healthy plugin qualifies with sealed evidence, its coverage, warnings and figures", async () => {
  const hosts = oneLineOrBoth("2.2.5");
  const folder = combined(
    ["careful-tool", "guard", "helpers", "mcp-server", "warned"].map((name) => `healthy/${name}.js`),
  );

  const run = await assayJson(folder, ["check", ".", "--allow", "keeps quiet", ...hostFlags(hosts)]);

  expect(run.results.filter(({ outcome }) => !["passed", "not-applicable"].includes(outcome))).toEqual([]);
  for (const host of hosts) {
    const onHost = (each) => each.host === host;
    const figure = (name) => run.figures.filter(onHost).find((each) => each.name === name);
    expect(["tools", "agents", "commands"].map((name) => figure(name).value)).toEqual([
      "save",
      "proofreader",
      "proofread",
    ]);
    for (const name of ["start-up", "request: system text", "subagent's request: system text"]) {
      expect(figure(name).value).toBeGreaterThan(figure(name).baseline);
    }
    expect(run.coverage.find(onHost).parts.filter(({ runs, refused = 0 }) => runs <= refused)).toEqual([]);
    expect(
      run.warnings
        .filter(onHost)
        .map(({ text }) => text)
        .join("\n"),
    ).toMatch(/x-effort: high.*execPath.*sent twice.*plan_day/s);
  }
  expect(run.exitCode).toBe(0);
  expect((await assay(folder, ["verify", run.ledger, "--head", run.head])).exitCode).toBe(0);
  expect(readFileSync(join(run.ledger, "ledger.jsonl"), "utf8")).not.toMatch(/assay tést|assay-check-/);
});

test("a plugin for 1.x only takes one line on 2.x, with no blocked rows", async () => {
  const folder = folderWith({ "old.js": "export const Old = async () => ({});" });

  const { stdout, exitCode } = await assay(folder, ["check", "old.js", "--host", "2.2.5"]);

  expect(stdout).toMatch(
    /^opencode 2\.2\.5 +fails "loads" +Written for 1\.x only: export default \{ id, server, setup \}/m,
  );
  expect(stdout).not.toMatch(/FAILED|Not judged|keeps quiet/);
  expect(exitCode).toBe(1);
});

describe("bad input has a message of its own", () => {
  const manifest = (fields) => ({ "package.json": JSON.stringify({ name: "demo", version: "1.0.0", ...fields }) });
  const plugin = { "p.js": "", "plain.txt": "" };
  test.each([
    [["."], {}, /is not a package/],
    [["."], manifest({}), /demo is no plugin/],
    [["."], manifest({ main: "dist/index.js" }), /leaves no entry file: package.json names dist\/index.js/],
    [["."], manifest({ scripts: { prepack: "exit 1" } }), /The build of demo failed/],
    [["./gone.tgz"], {}, /does not exist/],
    [["a.tgz"], { "a.tgz": "junk" }, /is broken/],
    [["p.js", "--allow", "loads"], plugin, /cannot be allowed to fail/],
    [["p.js", "--allow", "quiet"], plugin, /no check named "quiet".*keeps quiet/s],
    [["p.js", "--project", "plain.txt"], plugin, /is not a folder/],
    [["p.js", "--bin", "plain.txt"], plugin, /is not an executable file/],
    [["p.js", "--env", "ASSAY_NOT_SET"], plugin, /is not set here/],
    [["p.js", "p.js", "--coverage"], plugin, /sources of one plugin/],
    [[".", "--env", "A=b"], { "AGENTS.md": "" }, /checked as a repository, and --env/],
  ])("%j (%#)", async (args, files, message) => {
    const { stderr, exitCode } = await assay(folderWith(files), ["check", ...args]);

    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(exitCode).toBe(2);
  });
});
