import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith, recordsOf } from "../support/assay.js";

const config = "export default { suites: { s: { hosts: [] } } };";
const caseOf = (title, value, imports = "") =>
  `import { expect, test } from "opencode-assay"; ${imports}
   test(${JSON.stringify(title)}, async () => expect(String(await ${value})).toContain("good"));`;

async function runIn(cwd, args = [], env = {}) {
  const run = await assayJson(cwd, ["run", "--workers", "1", ...args], { env });
  const results = recordsOf(cwd, run.ledger).filter(({ type }) => type === "result");
  const where = (matches) => results.flatMap((result) => (matches(result) ? result.case : [])).sort();
  return {
    ...run,
    reused: where(({ reusedFrom }) => reusedFrom),
    passed: where(({ outcome }) => outcome === "passed"),
  };
}

const observed = {
  "destructured env": ["env.FLAVOUR", "const { env } = process;"],
  "imported env": ['env["FLA" + "VOUR"]', 'import { env } from "node:process";'],
  "import.meta.env": ["import.meta.env.FLAVOUR_TOO"],
  "the whole environment": ['Object.entries(process.env).filter(([name]) => name.startsWith("FLAVOUR"))'],
  "computed import": ['import(["./val", "ue.ts"].join("")).then(({ value }) => value)'],
  "import that fails": ['import(["./more/", "new.ts"].join("")).then(() => "bad", () => "good")'],
  "shared module 1": ["text", 'import { text } from "./shared.ts";'],
  "shared module 2": ["text", 'import { text } from "./shared.ts";'],
  "buffer path": ['fs.readFileSync(Buffer.from("data.txt"))', 'import fs from "node:fs";'],
  "file in node_modules": ['fs.readFileSync("node_modules/data.txt")', 'import fs from "node:fs";'],
};
const unobservable = {
  "program through a package": ['read("data.txt")', 'import { read } from "starter";'],
  "synchronous program": ['process.getBuiltinModule("child_" + "process").execSync("cat data.txt")'],
  thread: [
    `once(new Worker('require("worker_threads").parentPort.postMessage(require("fs").readFileSync("data.txt", "utf8"))', { eval: true }), "message")`,
    'import { Worker } from "node:worker_threads"; import { once } from "node:events";',
  ],
  glob: ['(Object.keys(import.meta.glob("./more/*.ts")).length ? "bad" : "good")'],
};

test("a pass is reused until what it read changes, and never where that cannot be observed", async () => {
  const all = Object.entries({ ...observed, ...unobservable, untouched: ['"good"'] });
  const cwd = folderWith({
    ...Object.fromEntries(all.map(([title, [value, imports]]) => [`${title}.case.ts`, caseOf(title, value, imports)])),
    "assay.config.ts": config,
    "data.txt": "good",
    "node_modules/data.txt": "good",
    "more/.keep": "",
    "value.ts": 'export const value = "good";',
    "shared.ts": 'import fs from "node:fs"; export const text = fs.readFileSync("data.txt", "utf8");',
    "node_modules/starter/package.json": '{ "name": "starter", "version": "1.0.0", "type": "module" }',
    "node_modules/starter/index.js": `import { execFile } from "node:child_process";
      export const read = (file) => new Promise((done) => setTimeout(() => execFile("cat", [file], (_, text) => done(text))));`,
  });
  const good = { FLAVOUR: "good", FLAVOUR_TOO: "good" };
  expect((await runIn(cwd, [], good)).results.filter(({ outcome }) => outcome !== "passed")).toEqual([]);
  expect((await runIn(cwd, [], good)).reused).toEqual([...Object.keys(observed), "untouched"].sort());

  for (const file of ["data.txt", "node_modules/data.txt"]) writeFileSync(join(cwd, file), "bad");
  for (const file of ["value.ts", "more/new.ts"]) writeFileSync(join(cwd, file), 'export const value = "bad";');
  expect((await runIn(cwd, [], { FLAVOUR: "bad", FLAVOUR_TOO: "bad" })).passed).toEqual(["untouched"]);
});

test("a pass after a failure on the same inputs is flaky until --fresh judges it anew", async () => {
  // Making a folder is no read, so it stands for whatever makes a case flaky.
  const cwd = folderWith({
    "assay.config.ts": config,
    "taken/.keep": "",
    "a.case.ts": `import { mkdirSync, rmdirSync } from "node:fs";
      import { describe, expect, test } from "opencode-assay";
      test("a", () => { expect(() => mkdirSync("taken")).not.toThrow(); rmdirSync("taken"); });
      describe("group", () => test("b", () => expect(1).toBe(1)));`,
  });
  const failed = await runIn(cwd);
  expect(failed.result("a").outcome).toBe("failed");
  rmSync(join(cwd, "taken"), { recursive: true });
  for (const run of [await runIn(cwd), await runIn(cwd)]) {
    expect(run).toMatchObject({ verdict: "not-qualified", reused: ["group > b"] });
    expect(run.result("a")).toMatchObject({ outcome: "flaky", reason: expect.stringMatching(/run-0001.*--fresh/s) });
  }
  expect(await runIn(cwd, ["--fresh", "-t", "a"])).toMatchObject({ verdict: "qualified", reused: [] });

  // "b" was earned in the first ledger. The later ones hold only copies.
  rmSync(failed.ledger, { recursive: true });
  expect(await runIn(cwd)).toMatchObject({ verdict: "qualified", reused: ["a"] });
});
