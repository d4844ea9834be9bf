import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECK_NAMES } from "../../harness/suites/plugin/registry.js";
import { assay, assayJson, folderWith, HOSTS } from "../support/assay.js";
import { casesWith, checkOf, combined, evidenceOf, FIXTURES, NAMED } from "./support.js";

const faulty = (name) => join(FIXTURES, "faulty", name);
const allBut = (...names) => CHECK_NAMES.filter((name) => !names.includes(name));

test("each of many faults fails its own check, which names the thing, on both lines", async () => {
  const faults = [
    "imports-under-node.bun.js",
    "keeps-the-turn.js",
    "keeps-quiet.js",
    "one-system-message.js",
    "valid-tools.js",
    "respects-permissions.js",
    "keeps-the-cache.js",
    "survives-compaction.js",
    "agents-and-commands-work.model.js",
    "leaves-the-project-alone.js",
    "cleans-up.js",
  ];

  const run = await assayJson(combined(faults.map((name) => `faulty/${name}`)), [
    "check",
    ".",
    "--allow",
    "keeps-quiet",
  ]);

  for (const host of HOSTS) {
    expect(casesWith(run, host, "passed")).toEqual(["loads", "starts", "comes to rest"]);
    expect(casesWith(run, host, "known-failure")).toEqual(["keeps quiet"]);
    for (const name of faults) expect(run.result(checkOf(name), host).reason).toMatch(NAMED[name]);
  }
  expect(run.result("cleans up").reason).toMatch(/Processes pile up.*To fix it: Kill each child/s);
  expect(run.exitCode).toBe(1);
});

test("a healthy plugin qualifies with sealed evidence and its figures, though a check was allowed to fail", async () => {
  const folder = combined(["tool", "instruction", "observer", "helpers"].map((name) => `healthy/${name}.js`));

  const run = await assayJson(folder, ["check", ".", "--allow", "keeps quiet"]);

  for (const host of HOSTS) {
    const figure = (name) => run.figures.find((each) => each.host === host && each.name === name);
    expect(casesWith(run, host, "passed")).toEqual(CHECK_NAMES);
    expect(["tools", "agents", "commands"].map((name) => figure(name).value)).toEqual([
      "weather",
      "proofreader",
      "proofread",
    ]);
    for (const name of ["request: system text", "request: tools", "subagent's request: system text"]) {
      expect(figure(name).value).toBeGreaterThan(figure(name).baseline);
    }
    expect(figure("start-up").baseline).toBeGreaterThan(0);
  }
  expect(run).toMatchObject({ exitCode: 0, remarks: [] });
  expect((await assay(folder, ["verify", run.ledger, "--head", run.head])).exitCode).toBe(0);
  expect(readFileSync(join(run.ledger, "ledger.jsonl"), "utf8")).not.toMatch(/assay tést|assay-check-/);
});

test.each(["loads", "starts.js"])("when %s fails, the checks that could not run are blocked", async (fixture) => {
  const run = await assayJson(folderWith(), ["check", faulty(fixture)]);

  for (const host of HOSTS) {
    expect(run.result(checkOf(fixture), host)).toMatchObject({
      outcome: "failed",
      reason: expect.stringMatching(NAMED[fixture]),
    });
    expect(casesWith(run, host, "blocked")).toEqual(allBut(checkOf(fixture)));
  }
  expect(run.exitCode).toBe(1);
});

test("a loop fails one check, and leaves the others to be judged", async () => {
  const run = await assayJson(folderWith(), ["check", faulty("comes-to-rest.js")]);

  for (const host of HOSTS) expect(casesWith(run, host, "failed", "blocked", "error")).toEqual(["comes to rest"]);
});

describe("a plugin for 2.x only, which sleeps until it finds a file, a variable, a program and an option", () => {
  const plugin = {
    "package.json": JSON.stringify({
      name: "sleeper",
      version: "1.0.0",
      type: "module",
      main: "index.js",
      engines: { opencode: ">=2" },
    }),
    "index.js": `import { execFileSync } from "node:child_process";
      import { existsSync } from "node:fs";
      export default { id: "sleeper", async setup(ctx) {
        if (!existsSync(ctx.location.directory + "/wake/.env") || !process.env.MOOD || !ctx.options.word) return;
        const text = [ctx.options.word, process.env.MOOD, process.env.API_KEY, execFileSync("greet")].join(" ");
        await ctx.session.hook("context", ({ system }) => void system.push({ type: "text", text }));
      } };`,
  };

  test("is not applicable on the other line, and the summary says that it showed no effect", async () => {
    const { stdout, exitCode } = await assay(folderWith(plugin), ["check", "."]);

    expect(stdout).toContain("Not applicable on opencode 1.19.5. Its manifest declares OpenCode >=2 only.");
    expect(stdout).toMatch(/no effect at all on opencode 2\.2\.5\..*--project, --env or --bin/);
    expect(exitCode).toBe(0);
  });

  test("wakes when they are supplied, and must work on every host that is named", async () => {
    const folder = folderWith({
      "sample/wake/.env": "PASSWORD=in-a-dotenv-file",
      "tools/greet": "#!/bin/sh\necho E$((40 + 2))",
    });
    const supplied = [
      "--project",
      "sample",
      "--bin",
      "tools",
      "--env",
      "MOOD=awake",
      "--env",
      "API_KEY",
      "--options",
      '{"word":"wide"}',
    ];
    const hosts = HOSTS.flatMap((host) => ["--host", host]);

    const run = await assayJson(folder, ["check", folderWith(plugin), ...supplied, ...hosts], {
      env: { API_KEY: "not-for-the-ledger" },
    });

    const evidence = evidenceOf(run.ledger);
    expect(evidence).toMatch(/wide awake \S+ E42/);
    expect(evidence).not.toMatch(/not-for-the-ledger|in-a-dotenv-file/);
    expect(run.result("survives compaction", "2.2.5").outcome).toBe("passed");
    expect(run.result("loads", "1.19.5").outcome).toBe("failed");
  });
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
    [[".", "--env", "A=b"], { "AGENTS.md": "" }, /checked as a repository, and --env/],
  ])("%j (%#)", async (args, files, message) => {
    const { stderr, exitCode } = await assay(folderWith(files), ["check", ...args]);

    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(exitCode).toBe(2);
  });
});
