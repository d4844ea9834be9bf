import { expect, test } from "vitest";
import { assay, folderWith } from "../support/assay.js";

test("the help lists every command under a task, in one sentence, and starts with check", async () => {
  const { stdout } = await assay(folderWith(), ["--help"]);
  const tasks = stdout.slice(stdout.indexOf("Find bugs"), stdout.indexOf("\nExamples:"));

  expect(stdout).not.toContain("Commands:");
  expect(tasks).toMatch(/^Find bugs.*:\n {2}check /);
  for (const line of tasks.split("\n").filter((each) => each.startsWith(" "))) {
    expect(line).toMatch(/^ {2}[a-z]+ +[A-Z].*\.$/);
  }
  expect(stdout).toContain("Examples:\n  assay check . ");
});
