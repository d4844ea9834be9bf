import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cacheFolder } from "../../harness/provision/index.js";
import { assay, assayJson, folderWith, HOSTS } from "../support/assay.js";
import { holding, named, telling, values } from "./teller.js";

test("nothing that a set-up supplies is in its ledger, its archive, a report or the cache", async () => {
  const options = { ...named(0, 6), deep: [named(6, 12)] };
  const home = folderWith({
    ".config/opencode/opencode.json": JSON.stringify({ plugin: [["./teller", options]] }),
    ".config/opencode/teller/index.js": telling(`["a.json", "b.txt"].map((name) => new URL(name, import.meta.url))`),
    ".config/opencode/teller/a.json": JSON.stringify(named(12, 16)),
    ".config/opencode/teller/b.txt": values.slice(16, 20).join("\n"),
  });
  const cwd = folderWith({ ".git/HEAD": "" });
  const env = { HOME: home, XDG_CONFIG_HOME: "", ASSAY_CACHE: cacheFolder() };
  const variables = Object.entries(named(20, 24)).flatMap((pair) => ["--env", pair.join("=")]);

  const run = await assayJson(cwd, ["check", "--setup", "--host", HOSTS[0], ...variables], { env });
  const made = await Promise.all([
    assay(cwd, ["archive", run.ledger, "--out", "run.tgz"]),
    ...["a.html", "a.md", "a.xml"].map((out) => assay(cwd, ["report", run.ledger, "--out", out])),
  ]);

  expect(run.result("loads").reason).toMatch(/told.*<yours>/s);
  expect(made.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  expect(holding(cwd)).toEqual([]);
  expect(holding(cacheFolder(), ["plugins/*/node_modules/teller/**", "results/check-*"])).toEqual([]);
});

test("a short secret that a case fails on is in neither the ledger nor the cache", async () => {
  const source =
    'import { expect, test } from "opencode-assay";\ntest("a", () => expect(process.env.DB_PASSWORD).toBe(""));';
  const cwd = folderWith({ "a.case.ts": source });
  const secret = values.find(({ length }) => length < 16);

  const run = await assayJson(cwd, ["run", "--host", HOSTS[0]], { env: { DB_PASSWORD: secret } });

  expect(run.result("a").reason).toContain("<secret>");
  expect(holding(cwd)).toEqual([]);
  expect(
    holding(cacheFolder(), ["results/*.json"]).filter((path) => readFileSync(join(cacheFolder(), path)).includes(cwd)),
  ).toEqual([]);
});
