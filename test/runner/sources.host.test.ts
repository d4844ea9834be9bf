import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith, HOSTS, hostFlags, oneLineOrBoth } from "../support/assay.js";
import { greeterWith, greets } from "./greeter.js";

test("a failure shows the plugin's error at its TypeScript line, and coverage counts the lines that ran", async () => {
  const cwd = greeterWith({
    "a.case.ts": `${greets}test.for(["tool", "hook", "set-up"])("%s", async (part, { open }) => {
      expect((await greets(open, { in: part })).calls).toMatchObject([{ status: "completed" }]);
    });`,
  });
  const hosts = oneLineOrBoth("2.2.5");
  const run = await assayJson(cwd, ["run", "--coverage", ...hostFlags(hosts)]);
  for (const host of hosts) {
    for (const [part, who] of Object.entries({ tool: 'The tool "greet"', hook: "The hook", "set-up": "Its set-up" })) {
      const { outcome, attempts, failure } = run.result(part, host);
      expect([outcome, attempts]).toEqual(["failed", undefined]);
      expect(failure.pluginError).toMatch(new RegExp(`^${who}.* threw TypeError.*\n  at greet \\(src/greet.ts:7:`));
      expect(failure.pluginError).toContain("logged before: about to greet");
    }
  }

  const lcov = readFileSync(join(cwd, "coverage/lcov.info"), "utf8");
  const ofGreet = /SF:src\/greet.ts\n[\s\S]*?end_of_record/.exec(lcov)[0];
  // The attempts that look for the error run the packed files, and count nothing.
  expect(ofGreet.match(/^DA:.*/gm)).toEqual([`DA:6,${3 * hosts.length}`, `DA:7,${3 * hosts.length}`, "DA:11,0"]);
  expect(run.lineCoverage.files[0]).toMatchObject({ path: "src/greet.ts", functions: { covered: 1, total: 2 } });
  expect((await assayJson(cwd, ["gate", run.ledger])).reasons.join()).toContain("--coverage cannot qualify");
});

test("a syntax error has its file and line", async () => {
  const cwd = folderWith({
    "broken.js": "export default {\n  setup() { const x = ; },\n};\n",
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("loads", async ({ open }) => expect(await open()).toBeDefined());`,
  });

  const run = await assayJson(cwd, ["run", "--subject", "broken.js", "--host", "2.2.5"]);

  expect(run.result("loads", "2.2.5").failure.pluginError).toContain("at broken.js:2:");
});

test("the snapshot of a request holds what the plugin adds, and is the same on the other line", async () => {
  const cwd = greeterWith({
    "a.case.ts": `${greets}test("adds", async ({ open }) => {
      await expect((await greets(open, { person: { name: "Ada" } })).requests[1]).toMatchSnapshot();
    });`,
  });
  expect(await assayJson(cwd, ["run", "-u", "--host", "2.2.5"])).toMatchObject({ verdict: "qualified" });
  const [, snapshot] = readFileSync(join(cwd, "__snapshots__/a.case.ts.snap"), "utf8").split("= `");
  expect(snapshot.replace(/\s+/g, " ")).toContain(
    '{ "messages": [], "system": [ "Session <id> in <case>/project, <date>", ], "tools": { "greet": { "description": "Greets the user.", "parameters": {}, }, }, }',
  );
  expect(await assayJson(cwd, ["run", "--host", HOSTS[0]])).toMatchObject({ verdict: "qualified" });
});
