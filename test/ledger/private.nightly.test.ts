import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay, assayJson, folderWith, HOSTS } from "../support/assay.js";
import { holding, telling, values } from "./teller.js";

test("the host sees secret options and what git ignores, the ledger does not, and a replay says so", async () => {
  const cwd = folderWith({
    "teller.js": telling(`[directory + "/.npmrc"]`),
    "sample/.gitignore": ".npmrc\nlocal/\n",
    "sample/.npmrc": `_authToken="${values[0]}"\n`,
    "sample/local/notes.txt": values[1],
  });
  execFileSync("git", ["init", "-q"], { cwd });
  const options = JSON.stringify({ version: "1.0.5", deep: [{ token: values[2] }] });

  const run = await assayJson(cwd, [
    "check",
    "teller.js",
    "--host",
    HOSTS[0],
    "--project",
    "sample",
    "--options",
    options,
  ]);
  const again = await assay(cwd, ["replay", run.ledger, "loads"]);

  expect(run.result("loads").reason).toMatch(/1\.0\.5.*<secret>.*_authToken=\W+<secret>/s);
  expect(holding(join(cwd, run.ledger))).toEqual([]);
  expect(again.stderr).toContain("lacks project/.npmrc; project/local/notes.txt");
});
