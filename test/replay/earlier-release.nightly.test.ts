import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith, repository } from "../support/assay.js";

test.each([
  ["repository-check.tgz", "each skill loads", "passed"],
  ["failed-check.tgz", "keeps the cache", "failed"],
])("%s, which assay 0.1.0 wrote, replays with the outcome that it had", async (ledger, title, outcome) => {
  const { replay } = await assayJson(folderWith(), ["replay", join(repository, "fixtures/format-1", ledger), title]);

  expect(replay.comparisons).toMatchObject([{ before: { outcome }, after: { outcome } }]);
});
