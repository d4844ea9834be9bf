import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assay, repository } from "../support/assay.js";
import { IMPORTS, keep, keptCalls, runCases, suiteWith } from "./support.js";

const PINNED = Object.keys(JSON.parse(readFileSync(join(repository, "assay.lock.json"), "utf8")).opencode);
const SEED = 28;
const HISTORIES = 3;

const text = fc.string({ unit: "grapheme", minLength: 1, maxLength: 12 }).map((each) => JSON.stringify(`A ${each}`));
const step = fc.oneof(
  text.map((each) => `reasoning(${each}, together(say(${each}), read(project.directory + "/a.txt"), shell("exit 3")))`),
  text.map((each) => `write("new/b.txt", ${each})`),
  text.map((each) => `subagent("general", ${each}, [say(${each})])`),
  fc.constantFrom(
    'read("missing.txt")',
    'read("docs")',
    'call("edit", { path: "a.txt", oldString: "one", newString: "1" })',
    'call("edit", { path: "docs/c.txt", oldString: "unread", newString: "read" })',
    'shell("echo line >> log; cat log; echo " + project.directory.length)',
    'shell("rm a.txt")',
    'call("ticket_open"), compute(({ text }) => call("ticket_show", { id: text.match(/T-\\w{8}/g).at(-1) }))',
  ),
);
const end = fc.constantFrom('say("Done.")', 'say("Is that all?")', 'shell("echo asked")', "fault.badRequest()");
const prompt = fc
  .tuple(text, fc.array(step, { minLength: 1, maxLength: 4 }), end, fc.constantFrom([], ["a.txt"]))
  .map(
    ([words, steps, last, files]) =>
      `await session.prompt(${words}, [${[...steps, last]}], { answers: "reject", files: ${JSON.stringify(files)} });`,
  );
const history = fc.array(
  fc.tuple(prompt, fc.constantFrom("", "", "await session.compact();", 'await session.switchModel("other");')),
  { minLength: 2, maxLength: 4 },
);

const OPEN = `const project = await open({
  files: { "a.txt": "one\\ntwo\\n", "docs/c.txt": "unread\\n" },
  models: { other: {} },
  permissions: [{ tool: "shell", pattern: "rm *", effect: "deny" }, { tool: "shell", pattern: "echo asked", effect: "ask" }],
});
const session = await project.session();`;

const steady = ({ tool, input, status, exit, output }) =>
  JSON.stringify([tool, Object.entries(input).sort(), status, exit, exit === undefined ? "" : output]).replace(
    /T-\w{8}/g,
    "T",
  );

test.each(PINNED)(
  "a random history that is exported and imported makes the same calls, with the same ends, on %s",
  { timeout: 900_000 },
  async (host) => {
    const folder = suiteWith("tickets.js", host);
    const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });
    const cases = histories.map(
      (lines, at) => `test("${at}", async ({ open }) => {${OPEN}${lines.flat().join("\n")}${keep(folder, at)}});`,
    );
    mkdirSync(join(folder, "cases"));
    writeFileSync(join(folder, "cases/first.case.ts"), IMPORTS + cases.join("\n"));
    expect(await runCases(folder)).toEqual(histories.map(() => "passed"));

    const imported = histories.map((_, at) => `cases/${at}.case.ts`);
    for (const [at, file] of imported.entries()) {
      await assay(folder, ["import", `${at}.json`]);
      const source = readFileSync(join(folder, file), "utf8");
      writeFileSync(join(folder, file), `${source.slice(0, -"});\n".length)}${keep(folder, `again-${at}`)}});`);
    }
    expect(await runCases(folder, ...imported)).toEqual(histories.map(() => "passed"));
    for (const at of histories.keys())
      expect(keptCalls(folder, `again-${at}`).map(steady)).toEqual(keptCalls(folder, at).map(steady));
  },
);
