import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { findOwned } from "../../harness/sandbox/processes.js";
import { assay, recordsOf } from "../support/assay.js";
import { greeterWith, greets } from "./greeter.js";

test("watch mode reruns what each edit touches, on the new code and a warm host", async () => {
  const cwd = greeterWith({
    "host.case.ts": `${greets}test("greets", async ({ open }) => {
      expect((await greets(open, { person: { name: "Ada" } })).calls[0].output).toBe("Hello, Ada");
    });`,
    "helper.ts": "export const value = 1;",
    "plain.case.ts": `import { expect, test } from "opencode-assay"; import { value } from "./helper.js";
      test("first", () => expect(1).toBe(1));
      test("helped", () => expect(value).toBe(1));`,
  });
  const watch = assay(cwd, ["run", "--watch", "--json", "--host", "2.2.5", "--workers", "1"], { stdin: "pipe" });
  onTestFinished(() => void watch.kill());
  const rounds = createInterface(watch.stdout)[Symbol.asyncIterator]();
  const notes = createInterface(watch.stderr)[Symbol.asyncIterator]();
  let round = { verdict: "", ledger: "", results: [] };
  const next = async () => {
    round = JSON.parse((await rounds.next()).value);
    return round.results.map((result) => `${result.case} ${result.outcome}`);
  };
  const edit = (file, from, to) =>
    writeFileSync(join(cwd, file), readFileSync(join(cwd, file), "utf8").replace(from, to));

  expect(await next()).toEqual(["greets passed", "first passed", "helped passed"]);
  expect(round.verdict).toBe("undecided");
  edit("helper.ts", "1", "2");
  expect(await next()).toEqual(["first passed", "helped failed"]);

  edit("src/greet.ts", "Hello", "Hi");
  expect(await next()).toEqual(["helped failed", "first passed", "greets failed"]);
  expect(recordsOf(cwd, round.ledger).find(({ type }) => type === "cleanup").hostsStarted).toBe(0);
  watch.stdin.write("f\n");
  expect(await next()).toEqual(["greets failed", "helped failed"]);

  edit("src/greet.ts", "`Hi", "Hi");
  while (!(await notes.next()).value.includes("The build of greeter failed"));
  edit("src/greet.ts", "Hi", "`Hello");
  expect(await next()).toEqual(["greets passed", "helped failed", "first passed"]);
  edit("plain.case.ts", 'test("first"', 'test.only("first"');
  expect(await next()).toEqual(["first passed"]);
  watch.stdin.write("t greets\n");
  expect(await next()).toEqual(["greets passed"]);

  const owner = round.ledger.split("/").at(-3);
  expect(findOwned(owner)).not.toEqual([]);
  watch.kill("SIGINT");
  await watch;
  expect(findOwned(owner)).toEqual([]);
  expect([join(cwd, "ledgers"), round.ledger].filter(existsSync)).toEqual([]);
});
