import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay, assayJson, folderWith } from "../support/assay.js";
import { plugin } from "./support.js";

test("a list is checked in shards and merged, and only what has changed is run again", async () => {
  const cwd = folderWith({
    "list/plugins.txt": "# mine\r\n./good.js\r\n\r\n./old.js\r\n./gone.js\r\ngood.js\r\n",
    "list/good.js": plugin("good", { text: "Write dates as YYYY-MM-DD." }),
    "list/old.js": plugin("old", { only1: true }),
  });
  const check = (...args) => assayJson(cwd, ["check", "--from", "list/plugins.txt", "--host", "2.2.5", ...args]);
  const loads = ({ results }) =>
    Object.fromEntries(
      results.flatMap((one) =>
        one.case === "loads" ? [[one.subject, one.outcome + (one.reusedFrom ? ", reused" : "")]] : [],
      ),
    );

  const shards = await Promise.all([check("--shard", "1/2"), check("--shard", "2/2")]);
  const merged = await assayJson(cwd, ["merge", ...shards.map(({ ledger }) => ledger), "--out", "merged"]);
  writeFileSync(join(cwd, "list/old.js"), "throw new Error('broken');");
  const again = await check();
  const table = await assay(cwd, ["show", again.ledger]);

  expect(shards.map(loads)).toEqual([{ "good.js": "passed", "gone.js": "blocked" }, { "old.js": "failed" }]);
  expect(loads(merged)).toEqual({ "good.js": "passed", "gone.js": "blocked", "old.js": "failed" });
  expect(loads(again)).toEqual({ "good.js": "passed, reused", "gone.js": "blocked", "old.js": "failed" });
  expect(again.exitCode).toBe(1);
  expect(table.stdout).toMatch(/^good\.js +ok \(reused\).*\nold\.js +does not load\ngone\.js +not installed$/m);
});
