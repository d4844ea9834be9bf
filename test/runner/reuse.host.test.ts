import { appendFileSync, cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith, recordsOf, repository } from "../support/assay.js";

const config = (suite) => `export default { suites: { s: ${JSON.stringify(suite)} } };`;
const plugin = "export default { id: 'p', setup() {}, async server() { return {}; } };\n";

async function runIn(cwd, args = [], options = {}) {
  const run = await assayJson(cwd, ["run", ...args], options);
  const records = recordsOf(cwd, run.ledger);
  const of = (type) => records.filter((record) => record.type === type);
  return { ...run, of, reused: of("result").map(({ reusedFrom }) => reusedFrom) };
}

test("an unchanged run starts no host and carries the evidence; a changed fixture or binary runs again", async () => {
  const cwd = folderWith({
    "probe.js": plugin,
    "a.case.ts": `import { expect, say, test } from "opencode-assay";
      test("a", async ({ open }) => {
        const session = await (await open({ plugins: ["probe.js"] })).session();
        expect((await session.prompt("hi", [say("done")])).text).toBe("done");
      });`,
  });
  const host = ["--host", "2.2.5"];
  const first = await runIn(cwd, host);
  const second = await runIn(cwd, host);
  expect(second).toMatchObject({ verdict: "qualified", reused: [first.head] });
  expect([first, second].map((run) => run.of("cleanup")[0].hostsStarted)).toEqual([1, 0]);
  expect(second.of("event").map(({ event }) => event)).toEqual(first.of("event").map(({ event }) => event));
  expect(second.of("source").map(({ path }) => path)).toEqual(["a.case.ts", "probe.js"]);

  appendFileSync(join(cwd, "probe.js"), "// edited");
  expect((await runIn(cwd, host)).reused).toEqual([undefined]);
  expect((await runIn(cwd, ["--host", "2.1.2"])).reused).toEqual([undefined]);
});

test("each input, changed in turn, makes the case run again", async () => {
  const cwd = folderWith({
    "assay.config.ts": config({ hosts: [], subject: "plugin.js" }),
    "plugin.js": plugin,
    "helper.ts": "export const one = 1;\n",
    "data.txt": "a",
    "a.case.ts": `import { readFileSync } from "node:fs";
      import { expect, test } from "opencode-assay";
      import { one } from "./helper.js";
      test("a", () => expect([one, readFileSync("data.txt", "utf8"), process.env.FLAVOUR]).toContain(1));`,
  });
  const env = {};
  const edit = (file) => () => appendFileSync(join(cwd, file), "\n");
  const changes = {
    "case source": edit("a.case.ts"),
    import: edit("helper.ts"),
    "file that it reads": edit("data.txt"),
    subject: edit("plugin.js"),
    "installed packages": edit("package-lock.json"),
    config: () =>
      writeFileSync(join(cwd, "assay.config.ts"), config({ hosts: [], subject: "plugin.js", options: { a: 1 } })),
    variable: () => Object.assign(env, { FLAVOUR: "mint" }),
    isolation: () => Object.assign(env, { ASSAY_ISOLATION: "process" }),
    "earlier ledger": () => rmSync(join(cwd, "ledgers"), { recursive: true }),
  };
  const { head } = await runIn(cwd);
  expect((await runIn(cwd)).reused).toEqual([head]);
  let last = head;
  for (const [name, change] of Object.entries(changes)) {
    change();
    const run = await runIn(cwd, [], { env });
    expect(run, name).toMatchObject({ verdict: "qualified", reused: [undefined] });
    last = run.head;
  }
  expect((await runIn(cwd, [], { env })).reused).toEqual([last]);
  expect((await runIn(cwd, ["--fresh"], { env })).reused).toEqual([undefined]);

  const other = folderWith();
  for (const name of ["bin", "dist", "package.json", "assay.lock.json"])
    cpSync(join(repository, name), join(other, name), { recursive: true });
  symlinkSync(join(repository, "node_modules"), join(other, "node_modules"));
  const options = { env, executable: join(other, "bin/assay.js") };
  expect((await runIn(cwd, [], options)).reused, "the same harness elsewhere").not.toEqual([undefined]);
  appendFileSync(join(other, "dist/harness/errors.js"), "\n");
  expect((await runIn(cwd, [], options)).reused, "harness").toEqual([undefined]);
});

test("a failure on the same inputs evicts the pass, and is not reused itself", async () => {
  // The attempt to create a folder is no read, so it stands for whatever makes a case flaky.
  const cwd = folderWith({
    "assay.config.ts": config({ hosts: [] }),
    "a.case.ts": `import { mkdirSync } from "node:fs";
      import { expect, test } from "opencode-assay";
      test("a", () => expect(() => mkdirSync("once")).not.toThrow());
      test("b", () => expect(1).toBe(1));`,
  });
  const { head } = await runIn(cwd);
  expect(existsSync(join(cwd, "once"))).toBe(true);
  expect(await runIn(cwd, ["--fresh", "-t", "a"])).toMatchObject({ verdict: "not-qualified" });
  expect(await runIn(cwd)).toMatchObject({ verdict: "not-qualified", reused: [undefined, head] });
});
