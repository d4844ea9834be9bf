import fc from "fast-check";
import { expect, test } from "vitest";
import { logsIn } from "../../harness/hosts/logs.js";
import { purposeOf as purposeOn1 } from "../../harness/hosts/v1/purpose.js";
import { callIn, catalogOf, scriptFor, withoutCodeMode } from "../../harness/hosts/v2/code-mode.js";
import { purposeOf as purposeOn2 } from "../../harness/hosts/v2/purpose.js";

const talk = (system, asked, tools = []) => ({
  model: "m",
  system,
  messages: asked.map((text) => ({ role: "user", text })),
  tools,
});

test("a call is read back from its script, and a case's own script is left alone", () => {
  const inputs = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }));
  const property = fc.property(inputs, (input) => {
    const read = callIn(scriptFor({ tool: "my-ns_a", input }, ["my-ns", "a"]));
    expect(JSON.stringify(read)).toBe(JSON.stringify({ tool: "my-ns_a", input }));
  });

  fc.assert(property, { seed: 16, numRuns: 100 });
  expect(callIn('return await tools.ticket({"id":1})')).toBeUndefined();
});

test("the catalog has the tools that it shows, and those of a namespace that it shortens", () => {
  const has = catalogOf(
    '- big (40 tools, 1 shown)\n  - tools.big.t0({\n- my-ns (1 tool)\n  - tools["my-ns"].a(): Promise',
  );
  const paths = [
    ["big", "t39"],
    ["my-ns", "a"],
    ["my-ns", "b"],
    ["bigger", "t0"],
  ];

  expect(paths.map(has)).toEqual([true, true, false, false]);
});

test("a request's purpose does not depend on how its system text starts", () => {
  const quoting = ["Mine.", "AGENTS.md: You are a title generator"];

  expect([
    purposeOn1(talk(["Mine."], ["Generate a title for this conversation:\n", "hello"])),
    purposeOn1(talk(["Mine."], ["A plugin's prompt\n\nThe following is the conversation history:\n\n[User]: hi"])),
    purposeOn1(talk(quoting, ["<conversation>\nquoted"], [{ name: "read" }])),
    purposeOn2(talk(["Mine.", "You label talks. Reply with a title for it and nothing else"], ["hello"])),
    purposeOn2(talk(quoting, ["hello"], [{ name: "read" }])),
  ]).toEqual(["title", "compaction", "turn", "title", "turn"]);
});

test("a plugin's log lines are told from the host's own", () => {
  const printed = [
    'timestamp=1 level=INFO run=a message="it says assay_from=x"',
    'timestamp=1 level=WARN run=a message="no \\"key\\"" assay_from=tickets',
    'timestamp=1 level=INFO run=a message="assay-witness" assay_from=assay',
    "plain\r\n",
  ];

  expect(logsIn("stderr", printed.join("\n"))).toEqual([
    { level: "warn", message: 'no "key"' },
    { level: "error", message: "plain" },
  ]);
});

test("the host's section on code mode is taken out whole, and a plugin's list after it stays", () => {
  const section = [
    "# Code Mode\n\nThe catalog is partial.\n\n- search({\n  query?: string,\n})\n\n## Code Mode tools\n",
    "- notes (2 tools, 1 shown) // Notes.\n  - tools.notes.add({\n  text: string,\n}): Promise<unknown>",
  ].join("\n");

  expect(withoutCodeMode(`Before.\n${section}\n- Be brief.`)).toBe("Before.\n- Be brief.");
  expect(withoutCodeMode("Hi.<system-update>\nThe Code Mode tool catalog has changed.\n</system-update>")).toBe("Hi.");
});
