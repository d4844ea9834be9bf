import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { assay, assayJson, folderWith, repository } from "../support/assay.js";

const cases = {
  "a.case.ts":
    'import { expect, test } from "opencode-assay";\ntest("one", async ({ open }) => expect(await open()).toBeDefined());',
};
const config = (text) => ({ ...cases, "assay.config.ts": `export default ${text}` });

test.each([
  ["a mistyped config key", config("{ suites: { s: { host: [] } } }"), [], /suites\.s: unknown key "host"/],
  ["a config that does not parse", config("{ suites: "), [], /could not be loaded/],
  ["a config with no default export", { ...cases, "assay.config.ts": "export const a = 1;" }, [], /no default export/],
  [
    "a known failure with a bad range",
    config('{ knownFailures: [{ hosts: "two" }] }'),
    [],
    /hosts: Not a version range/,
  ],
  ["no case file", {}, [], /No case file matches/],
  ["a path that matches no file", cases, ["b.case.ts"], /matches "b.case.ts"/],
  ["a title that matches no case", config("{ suites: { s: { hosts: [] } } }"), ["-t", "two"], /No case matches "two"/],
  ["a bad shard", cases, ["--shard", "3/2"], /i from 1 to n/],
  ["an unknown option", cases, ["--hots", "2.2.5"], /Did you mean --host/],
])("%s is a usage error", async (_, files, args, message) => {
  const cwd = folderWith(files);
  const { exitCode, stderr } = await assay(cwd, ["run", ...args]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/\n +at /);
  expect(existsSync(join(cwd, "ledgers/run-0001"))).toBe(false);
});

test("a reader that leaves early causes no error", async () => {
  const running = assay(folderWith(), ["run", "--help"]);
  running.stdout.destroy();
  expect(await running).toMatchObject({ exitCode: 0, stderr: "" });
});

test("a sandbox folder beneath OpenCode config is refused", async () => {
  const above = folderWith({ ".opencode/plugins/x.js": "" });
  const run = await assayJson(folderWith(cases), ["run"], { env: { ASSAY_SANDBOX: join(above, "deep/er") } });
  expect(run).toMatchObject({
    exitCode: 2,
    error: { message: expect.stringContaining(".opencode"), remedy: expect.stringContaining("ASSAY_SANDBOX") },
  });
});

test.each([
  ["never becomes ready", "exec sleep 984", /did not become ready within 1 s/],
  ["exits at its start", "echo 'no such library' >&2; exit 9", /exited with code 9.*no such library/s],
])("a host that %s leaves the run undecided", async (_, serve, reason) => {
  const cwd = folderWith({ ...cases, opencode: `#!/bin/sh\n[ "$1" = serve ] || { echo 2.2.5; exit; }\n${serve}\n` });
  const run = await assayJson(cwd, ["run", "--host", "2.2.5=opencode"], { env: { ASSAY_HOST_DEADLINE: "1" } });
  expect(run).toMatchObject({ exitCode: 3, results: [{ outcome: "error", reason: expect.stringMatching(reason) }] });
});

test("files with a byte-order mark and CRLF run as clean ones do", async () => {
  const saved = (text) => `\uFEFF// saved on Windows\r\n${text.replaceAll("\n", "\r\n")}`;
  const cwd = folderWith({
    "assay.config.ts": saved(
      'import { defineConfig } from "opencode-assay";\nexport default defineConfig({ suites: { s: { hosts: [] } } });\n',
    ),
    "[é] (1)/a b.case.ts": saved(
      'import { expect, test } from "opencode-assay";\ntest("雪", () => expect(1).toBe(1));\n',
    ),
  });
  expect(await assayJson(cwd, ["run"])).toMatchObject({
    exitCode: 0,
    results: [{ file: "[é] (1)/a b.case.ts", case: "雪" }],
  });
});

test.each(readdirSync(join(repository, "harness/cli/commands")))("the help of %s has an example", async (file) => {
  let help = "";
  const program = new Command().configureOutput({ writeOut: (text) => (help += text) });
  (await import(join(repository, "dist/harness/cli/commands", file.replace(".ts", ".js")))).register(program, () => {});
  program.commands[0].outputHelp();
  expect(help).toMatch(/Examples?:\n +(\S+=\S+ )*assay /);
});

test("doctor names what is lacking, and how to get it", async () => {
  const run = await assayJson(folderWith(), ["doctor"], { env: { PATH: folderWith() } });
  expect(run.exitCode).toBe(3);
  expect(run.findings).toContainEqual(
    expect.objectContaining({ name: "git", state: "missing", remedy: expect.stringContaining("Install git") }),
  );
  expect(run.findings).toContainEqual(expect.objectContaining({ name: "isolation", state: "limited" }));
});
