import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith } from "../support/assay.js";

const config = 'export default { suites: { s: { hosts: [], params: { who: "Ada" } } } };';

test("describe, tables, hooks and extended fixtures work as in vitest", async () => {
  const cwd = folderWith({
    "assay.config.ts": config,
    "a.case.ts": `import { afterEach, beforeAll, describe, expect, it, test } from "opencode-assay";
      import { beforeEach } from "vitest";
      const log = [];
      test.each([[1, 2], [2, 4]])("each %i %i", (one, two) => expect(one * 2).toBe(two));
      test.each([{ name: "Ada" }])("each $name", ({ name }, { params }) => expect(params.who).toBe(name));
      it.for([[1, 2]])("for %i", ([one, two], { params }) => expect([one + two, params.who]).toEqual([3, "Ada"]));
      const mine = test
        .extend({
          base: 1,
          shared: [({}, use) => use(log.push("shared")), { scope: "file" }],
          automatic: [async ({}, use) => { log.push("up"); await use(); log.push("down"); }, { auto: true }],
        })
        .extend({ base: ({ base }, use) => use(base + 1) })
        .extend("name", ({ params, base }, { onCleanup }) => { onCleanup(() => log.push("clean")); return params.who + base; });
      describe("group", () => {
        beforeAll(({ params }) => void log.push("all " + params.who));
        beforeEach(({ params }) => { log.push("before " + params.who); return () => log.push("undo"); });
        afterEach(() => void log.push("after"));
        mine("one", ({ name, shared }) => expect(name).toBe("Ada2"));
        mine("two", ({ shared }) => expect(shared).toBe(4));
      });
      test("order", () => expect(log.join()).toBe(
        "all Ada,up,before Ada,shared,after,undo,clean,down,up,before Ada,after,undo,down"));
      describe("failing", () => {
        describe("hook", () => { afterEach(() => expect(1).toBe(2)); test("case", () => expect(1).toBe(1)); });
        test.extend({ broken: async ({}, use) => { await use(1); throw new Error("teardown"); } })(
          "fixture", ({ broken }) => expect(broken).toBe(1));
        test.skip.each([1])("skipped %i", () => expect(1).toBe(1));
      });`,
  });
  const { results } = await assayJson(cwd, ["run"]);
  expect(Object.fromEntries(results.map((result) => [result.case, result.reason]))).toEqual({
    ...{ "each 1 2": null, "each 2 4": null, "each 'Ada'": null, "for 1": null },
    ...{ "group > one": null, "group > two": null, order: null },
    "failing > hook > case": expect.stringContaining("expected 1 to be 2"),
    "failing > fixture": "teardown",
    "failing > skipped 1": expect.stringContaining("test.skip is refused"),
  });
});

test("snapshots are written with -u and never otherwise, and that run qualifies no release", async () => {
  const cwd = folderWith({
    "assay.config.ts": config,
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("file", () => expect({ a: 1 }).toMatchSnapshot());
      test("inline", () => { expect(1 + 1).toMatchInlineSnapshot(); });`,
  });
  const reasons = (await assayJson(cwd, ["run"])).results.map(({ reason }) => reason);
  expect(reasons).toEqual(Array(2).fill(expect.stringMatching(/does not exist yet.*-u/)));
  expect(existsSync(join(cwd, "__snapshots__"))).toBe(false);

  const { ledger } = await assayJson(cwd, ["run", "-u"]);
  expect(readFileSync(join(cwd, "a.case.ts"), "utf8")).toContain("toMatchInlineSnapshot(`2`)");
  expect(await assayJson(cwd, ["gate", ledger])).toMatchObject({ verdict: "undecided" });
  expect(await assayJson(cwd, ["run"])).toMatchObject({ verdict: "qualified", weaknesses: [] });
});
