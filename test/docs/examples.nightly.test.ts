// Follows the guides as a reader would.
import { expect, test } from "vitest";
import { assay, assayJson, folderWith } from "../support/assay.js";
import { PAGES, readBlocks, readPage } from "./pages.js";

const [PLUGIN, FIX] = readBlocks("docs/get-started.md", "js");
const FIXED = PLUGIN.replace(/^ +execute: .*\n/m, () => FIX);
const HOST = ["--host", "2.2.5"];

test("the first guide's plugin fails as the guide shows", async () => {
  const { stdout, exitCode } = await assay(folderWith({ "words.js": PLUGIN }), ["check", "words.js", ...HOST]);

  const [seen] = stdout.match(/the tool "first_word", given \S+ crashed/);
  expect(readPage("docs/get-started.md")).toContain(seen);
  expect(exitCode).toBe(1);
});

test("with the guide's fix it qualifies, and so do the cases that init writes", async () => {
  const folder = folderWith({ "words.js": FIXED });

  expect(await assayJson(folder, ["check", "words.js", ...HOST])).toMatchObject({ verdict: "qualified" });
  expect(await assay(folder, ["init", "words.js", ...HOST])).toMatchObject({ exitCode: 0 });
  expect(await assayJson(folder, ["run"])).toMatchObject({ verdict: "qualified" });
}, 900_000);

test("every case in the manual passes, but for the one that needs a real model", async () => {
  const cases = PAGES.filter((page) => page.startsWith("docs/"))
    .flatMap((page) => readBlocks(page, "ts"))
    .filter((code) => /^test\(/m.test(code) && !code.includes("live()"))
    .map((code) => code.replace(/^import .*\n/gm, ""));
  const file = ['import { call, expect, hold, say, shell, test } from "opencode-assay";', ...cases].join("\n");
  const folder = folderWith({ "words.js": FIXED, "words.case.ts": file });

  const { results } = await assayJson(folder, ["run", "--subject", "words.js", ...HOST]);

  expect(results.map(({ outcome }) => outcome)).toEqual(cases.map(() => "passed"));
  expect(cases.length).toBeGreaterThan(3);
});
