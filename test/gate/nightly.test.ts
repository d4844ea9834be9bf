import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { folderWith, repository } from "../support/assay.js";

test.each([
  ["a part is killed", 'process.kill(process.pid, "SIGKILL")', 1, /^FAILED +mutants .*SIGKILL.*\npassed +tests /],
  [
    "it is told to end",
    "process.kill(process.ppid); setInterval(() => {}, 99)",
    130,
    /^FAILED +mutants .*\nnot run +tests$/,
  ],
])("the nightly run ends with its summary when %s", async (_name, mutate, exitCode, summary) => {
  const cwd = folderWith({ "scripts/mutate.mjs": mutate, "node_modules/.bin/vitest": "#!/bin/sh\n" });

  const run = await execa(process.execPath, [join(repository, "scripts/nightly.mjs"), "mutants", "tests"], {
    cwd,
    reject: false,
  });

  expect([run.exitCode, run.stdout.trim()]).toEqual([exitCode, expect.stringMatching(summary)]);
});
