import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECK_NAMES } from "../../harness/check/registry.js";
import { ExitCode } from "../../harness/errors.js";
import { assay, assayJson, folderWith, HOSTS } from "../support/assay.js";
import { casesWith, checkOf, evidenceOf, FIXTURES } from "./support.js";

test.each(["loads", "starts.js"])("when %s fails, the checks that could not run are blocked", async (fixture) => {
  const run = await assayJson(folderWith(), ["check", join(FIXTURES, "faulty", fixture)]);

  for (const host of HOSTS) {
    expect(casesWith(run, host, "blocked")).toEqual(CHECK_NAMES.filter((name) => name !== checkOf(fixture)));
  }
});

test("without namespaces a tool runs only with the user's consent", async () => {
  const args = ["check", join(FIXTURES, "healthy/tool.js"), "--host", "2.2.5"];
  const options = { env: { ASSAY_ISOLATION: "process" } };

  const refused = await assayJson(folderWith(), args, options);
  const accepted = await assayJson(folderWith(), [...args, "--risk-files-and-network"], options);

  expect(refused.result("tools answer")).toMatchObject({
    outcome: "blocked",
    reason: expect.stringContaining("--risk-"),
  });
  expect(refused.coverage[0].parts).toContainEqual(expect.objectContaining({ name: "weather", runs: 0 }));
  expect([refused.verdict, accepted.verdict]).toEqual(["undecided", "qualified"]);
});

test("a plugin that loads on neither line is not said to be written for 1.x", async () => {
  const { stdout } = await assay(folderWith(), ["check", join(FIXTURES, "faulty/loads.silent.js")]);

  expect(stdout).toMatch(/skipped the plugin without a word.*wrong shape for OpenCode 2\.x/s);
  expect(stdout).not.toContain("Written for 1.x only");
});

test("a package whose name 1.x has retired fails to load, with that cause", async () => {
  const folder = folderWith({
    "package.json": '{"name":"@me/opencode-copilot-auth","version":"1.0.0","type":"module","main":"index.js"}',
    "index.js": "export default async () => ({});",
  });

  const run = await assayJson(folder, ["check", ".", "--host", HOSTS[0]]);

  expect(run.result("loads").reason).toMatch(/skips this package on purpose.*"opencode-copilot-auth"/);
});

test("init names a --project that CI will not find", async () => {
  const folder = folderWith({ "repo/tool.js": readFileSync(join(FIXTURES, "healthy/tool.js")), "sample/a.txt": "a" });

  const { stdout } = await assay(join(folder, "repo"), [
    "init",
    "tool.js",
    "--project",
    "../sample",
    "--host",
    HOSTS[1],
  ]);

  expect(stdout.match(/CI will not find [^,]+/g)).toEqual(["CI will not find ../sample"]);
});

describe("a plugin that tells the model of a project's file", () => {
  const check = (keep, ...args) => {
    const plugin = `import { existsSync, readFileSync } from "node:fs";
      let kept;
      function load(directory) {
        const path = directory + "/TERMS.md";
        const text = existsSync(path) ? readFileSync(path, "utf8") : undefined;
        ${keep};
      }
      export default { id: "terms", async setup(ctx) {
        const terms = load(ctx.location.directory);
        await ctx.session.hook("context", ({ system }) => void system.push({ type: "text", text: "Terms: " + terms() }));
      } };`;
    const folder = folderWith({ "terms.js": plugin, "sample/TERMS.md": "A gasket is a seal." });
    return assayJson(folder, ["check", "terms.js", "--host", HOSTS[1], ...args]);
  };

  test.each([
    ["the first that it read", "kept ??= text; return () => kept", ["keeps projects apart"]],
    ["the last that it read", "kept = text; return () => kept", ["keeps projects apart"]],
    ["each project's own", "return () => text", []],
  ])("and keeps %s", async (_, keep, failed) => {
    const run = await check(keep, "--project", "sample");

    expect(casesWith(run, HOSTS[1], "failed", "blocked")).toEqual(failed);
    expect(run.remarks.join()).not.toContain("TERMS.md");
  });

  test("is said to have missed it", async () => {
    expect((await check("return () => text")).remarks.join()).toContain("did not find them: TERMS.md");
  });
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

  test("is not applicable on the other line, and undecided while it registers nothing", async () => {
    const { stdout, exitCode } = await assay(folderWith(plugin), ["check", "."]);

    expect(stdout).toMatch(/opencode 1\.\S+ +not applicable +.*declares OpenCode >=2 only/);
    expect(stdout).toMatch(/opencode 2\.2\.5 showed no effect at all.*wake\/\.env.*--project/);
    expect(exitCode).toBe(ExitCode.undecided);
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
    expect(run.result("loads", HOSTS[0]).outcome).toBe("failed");
  });
});
