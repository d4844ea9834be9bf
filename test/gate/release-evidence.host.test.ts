import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import config from "../../assay.config.js";
import { oneResult, scratch, writeRun } from "../ledger/fixture.js";
import { repository } from "../support/assay.js";

async function release(run) {
  const cwd = scratch();
  const script = join(repository, "scripts/release-evidence.mjs");
  const { exitCode, stderr } = await execa(process.execPath, [script, run], { cwd, reject: false });
  return { cwd, exitCode, stderr, files: readdirSync(cwd, { recursive: true }).filter((name) => name.includes(".")) };
}

test("reused results, a changed checkout and plain processes each stop a release", async () => {
  const run = { policy: config.policy, isolation: "process", project: { commit: "c".repeat(40), clean: false } };

  const { exitCode, stderr, files } = await release(
    writeRun({ run, result: oneResult({ reusedFrom: "3".repeat(64) }) }),
  );

  expect([exitCode, files]).toEqual([3, []]);
  expect(stderr).toMatch(/demands a clean commit.*demands namespace isolation.*demands fresh results/s);
});

test("a run that lacks only a bd that is out of reach gives the archive, the report and the picture", async () => {
  const { cwd, exitCode, files } = await release(writeRun({ run: { policy: config.policy } }));

  expect([exitCode, files.sort()]).toEqual([0, ["docs/report.png", "ledgers/demo-1.0.0.tgz", "reports/demo-1.0.0.md"]]);
  expect(readFileSync(join(cwd, "reports/demo-1.0.0.md"), "utf8")).toMatch(
    /^# demo 1.0.0: undecided\s+All that ran holds .* waits for bd 1.3.1.\n/,
  );
});
