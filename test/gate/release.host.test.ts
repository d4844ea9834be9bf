// The whole way, on real hosts: shards, merge, gate, report, accept, verify.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { newKey, rewrite } from "../ledger/fixture.js";
import { assay, assayJson, folderWith, HOSTS, repository } from "../support/assay.js";

const reviewer = newKey("ada@example.com");
const project = folderWith({
  "plugin/package.json": JSON.stringify({ name: "demo", version: "1.0.0", type: "module", main: "index.js" }),
  "plugin/index.js": `export default { id: "demo", setup() {}, server: async () => ({}) };`,
  reviewers: reviewer.line,
  "assay.config.ts": `export default {
    suites: { plugin: { files: "*.case.ts", subject: "./demo-1.0.0.tgz", hosts: ${JSON.stringify(HOSTS)} } },
    requirements: { "SHELL-1": "A command's output reaches the model." },
  };`,
  "shell.case.ts": `import { expect, say, shell, test } from "opencode-assay";
    test("output reaches the model", { proves: ["SHELL-1"] }, async ({ open }) => {
      const session = await (await open()).session();
      const turn = await session.prompt("lint it", [shell("echo E$((40 + 2))"), say("done")]);
      expect(turn.requests.at(-1)?.text).toContain("E42");
    });`,
});
const run = (...args) => assay(project, args);
const GATE = ["--subject", "demo-1.0.0.tgz", "--reviewers", "reviewers", "--pinned-binaries", "--no-reuse"];
const shards = [];

beforeAll(async () => {
  await execa("npm", ["pack", "./plugin"], { cwd: project });
  for (const shard of await Promise.all(
    ["1/2", "2/2"].map((part) => assayJson(project, ["run", "--fresh", "--shard", part])),
  )) {
    expect(shard).toMatchObject({ verdict: "qualified", results: { length: 1 } });
    shards.push(shard.ledger);
  }
});

test("shards become one signed release ledger; then one byte changes, and each step refuses", async () => {
  expect(await run("gate", shards[0])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("Missing shard: 2/2"),
  });
  const { head, verdict } = await assayJson(project, ["merge", ...shards, "--out", "merged"]);
  expect(verdict).toBe("qualified");
  expect((await assayJson(project, ["gate", "merged", ...GATE])).reasons).toEqual([
    expect.stringContaining("reviewer"),
  ]);
  await run("report", "merged", "--out", "report.html");
  expect(readFileSync(join(project, "report.html"), "utf8")).toContain("<title>demo 1.0.0: qualified</title>");
  expect((await run("accept", "merged", "--key", reviewer.key, "--head", head)).exitCode).toBe(0);
  await run("archive", "merged", "--out", "release.tgz");
  expect((await run("verify", "release.tgz", "--head", head)).stdout).toContain(reviewer.fingerprint);
  expect(await assayJson(project, ["gate", "release.tgz", ...GATE])).toMatchObject({
    exitCode: 0,
    head,
    results: { length: 2 },
  });

  cpSync(join(project, "merged"), join(project, "changed"), { recursive: true });
  rewrite(join(project, "changed/ledger.jsonl"), (text) => text.replace("lint it", "lint at"));
  const steps = [
    ["merge", "--out", "again"],
    ["gate"],
    ["report", "--out", "changed.html"],
    ["accept", "--key", reviewer.key],
    ["verify"],
    ["show"],
    ["diff", "merged"],
    ["archive", "--out", "changed.tgz"],
  ];
  for (const refusal of await Promise.all(steps.map(([command, ...args]) => run(command, "changed", ...args)))) {
    expect(refusal).toMatchObject({
      exitCode: 4,
      stdout: "",
      stderr: expect.stringMatching(/Record \d+ .* was changed/),
    });
  }
  expect(["again", "changed.html", "changed.tgz"].filter((name) => existsSync(join(project, name)))).toEqual([]);
});

test("the composite action's steps run the same inputs again, and that run differs in nothing", async () => {
  const temporary = folderWith({ output: "", path: "", summary: "" });
  const read = (name) => readFileSync(join(temporary, name), "utf8");
  const env = {
    RUNNER_TEMP: temporary,
    GITHUB_OUTPUT: join(temporary, "output"),
    GITHUB_PATH: join(temporary, "path"),
    GITHUB_STEP_SUMMARY: join(temporary, "summary"),
  };
  const step = (name, more = {}) =>
    execa(process.execPath, [join(repository, "scripts/ci", name)], {
      cwd: project,
      env: { ...env, ...more },
      reject: false,
    });
  await step("prepare.mjs");
  const PATH = read("path").trim() + delimiter + process.env.PATH;
  expect(await step("run.mjs", { PATH, ASSAY_ARGS: "run --fresh -t 'reaches the model'" })).toMatchObject({
    exitCode: 0,
  });
  expect(read("summary")).toMatch(/^# demo 1.0.0: qualified/);
  const evidence = /^evidence=(.*)/m.exec(read("output"))[1];
  await run("merge", ...shards, "--out", "first");
  expect(await assayJson(project, ["diff", "first", join(evidence, "ledger.tgz")])).toMatchObject({
    inputs: [],
    outcomes: [],
    requests: [],
    exitCode: 0,
  });
  expect((await step("run.mjs", { PATH, ASSAY_ARGS: "verify '$(touch ran)'" })).exitCode).toBe(2);
  expect(existsSync(join(project, "ran"))).toBe(false);
});
