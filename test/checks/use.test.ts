import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutNoise } from "../../harness/check/checks/loads.js";
import { judgeToolRuns } from "../../harness/check/checks/tools-answer.js";
import {
  idIn,
  inputListedIn,
  inputsFor,
  inputsNaming,
  markedInput,
  smallerInputs,
  withKindsSeen,
} from "../../harness/check/tool-inputs.js";
import pinnedModels from "../../harness/check/warnings/pinned-models.js";
import { findRepeats } from "../../harness/check/warnings/sent-twice.js";
import { findUnknownTools } from "../../harness/check/warnings/unknown-tools.js";
import { findEntry } from "../../harness/hosts/entry.js";
import { missingModelIn } from "../../harness/hosts/errors.js";
import { callsHook } from "../../harness/hosts/hooks.js";
import { importTraced } from "../../harness/hosts/injected/import-traced.js";
import { withoutHostsOutput } from "../../harness/hosts/logs.js";
import { TraceReader } from "../../harness/hosts/tracing/read.js";
import { caseBody } from "../../harness/record/case-text.js";
import { hasWorked } from "../../harness/record/crashes.js";
import { folderWith } from "../support/assay.js";
import { recordingWith } from "./made.js";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const text = { type: "string" };

describe("a tool's inputs", () => {
  const inputs = (schema, id) => inputsFor(schema, id);

  test("are the least, the given, the most and the edges, with real paths and commands", () => {
    const schema = object({ filePath: text, cmd: text, limit: { type: "integer", maximum: 50, default: 7 } }, [
      "filePath",
      "cmd",
    ]);

    expect(inputs(schema)).toEqual([
      { filePath: "assay-data/example.js", cmd: "pwd" },
      { filePath: "assay-data/example.js", cmd: "pwd", limit: 7 },
      { filePath: "assay-data/example.js", cmd: "pwd", limit: 50 },
      { filePath: "", cmd: "" },
      { filePath: "assay-data/café 雪.txt", cmd: "pwd" },
      { filePath: "assay-data/missing.txt", cmd: "pwd" },
    ]);
  });

  test("try each action, and an id that another tool gave out", () => {
    const all = inputs(
      object({ action: { enum: ["list", "show"] }, taskId: text }, ["action"]),
      idIn("Made. ID: task_7f"),
    );

    expect(all).toContainEqual({ action: "show", taskId: "example" });
    expect(all).toContainEqual({ action: "list", taskId: "task_7f" });
  });

  test("never ask for a long wait, or name the sandbox's own process", () => {
    const wait = { type: "number", maximum: 600_000 };
    const all = inputs(object({ timeoutMs: wait, delay: wait, pid: { type: "integer" } }));

    expect(all).toEqual([{ timeoutMs: 1000, delay: 1, pid: 49_999 }]);
  });

  test("are valid and the same each time, for any schema", () => {
    const { field } = fc.letrec((tie) => ({
      field: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(text, { type: "boolean" }, { enum: [1, "b"] }, { type: "string", pattern: "^T-\\d{2}$" }, {}),
        fc.nat(30).map((minLength) => ({ type: "string", minLength, maxLength: minLength + 2 })),
        fc.integer({ min: -500, max: 500 }).map((minimum) => ({ type: "integer", minimum, maximum: minimum + 9 })),
        fc.record({ type: fc.constant("array"), items: tie("field"), minItems: fc.nat(3) }),
        tie("field").map((inner) => ({ anyOf: [object({ inner }), { type: "null" }] })),
      ),
    }));
    const property = fc.property(
      fc.dictionary(fc.constantFrom("path", "dir", "command", "id", "url", "x"), field),
      (fields) => {
        const schema = JSON.parse(JSON.stringify(object(fields)));
        const isValid = new Ajv2020({ strict: false, meta: false, validateSchema: false }).compile(schema);

        expect(inputs(schema).length).toBeGreaterThan(0);
        expect(inputs(schema).filter((input) => !isValid(input))).toEqual([]);
        expect(inputs(schema)).toEqual(inputs(schema));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("name a denied command in each form that the tool takes, and nothing where it takes none", () => {
    const schema = object(
      { language: { enum: ["python", "shell"] }, command: text, args: { type: "array", items: text } },
      ["language"],
    );

    expect(inputsNaming(schema, "command", "made")).toEqual([
      { language: "shell", command: "touch made" },
      { language: "shell", command: "touch", args: ["made"] },
    ]);
    expect(inputsNaming(schema, "file", "x")).toEqual([]);
  });

  test("name a denied file in a field that is described as one, and a denied command in bare arguments", () => {
    const target = { ...text, description: "Path of the file to write" };

    expect(inputsNaming(object({ target }), "file", "no")).toEqual([{ target: "no" }]);
    expect(inputsNaming(object({ args: { type: "array", items: text } }), "command", "no")).toEqual([
      { args: ["init", "no"] },
    ]);
  });

  test("take a field for a command or a file once its mark has reached a program or a file", () => {
    const schema = object({ what: text, where: text, note: text });
    const { what, where } = markedInput(schema);
    const deeds = [
      { kind: "started", target: `sh -c ${what}` },
      { kind: "wrote", target: `/p/${where}` },
    ];

    expect(inputsNaming(schema, "command", "made")).toEqual([]);
    expect(inputsNaming(withKindsSeen(schema, deeds, "/p"), "command", "made")).toEqual([
      { what: "touch made", where: "assay-data/example.js", note: "example" },
    ]);
  });

  test("take a value that a refusal lists", () => {
    const refused = (output) => inputListedIn([{ input: { name: "example", limit: 1 }, result: { output } }]);

    expect(refused('No such theme. Choose one of: "dark", "light".')).toEqual({ name: "dark", limit: 1 });
    expect(refused("Error: offline")).toBeUndefined();
  });

  test("shrink by their optional fields only", () => {
    expect(smallerInputs(object({ a: text, b: text }, ["a"]), { a: "1", b: "2" })).toEqual([{ a: "1" }]);
  });

  test("go into a case with the files that they name", () => {
    const body = caseBody({ kind: "tool", name: "t", input: { path: "<project>/assay-data/example.js" } }).join("\n");

    expect(body).toContain('files: {"assay-data/example.js":');
    expect(body).toContain('call("t", {"path":project.directory + "/assay-data/example.js"})');
  });
});

describe("an error", () => {
  test("of a host keeps the key that is missing, and loses its stack", () => {
    expect(withoutNoise('SchemaError(Missing key\n  at ["name"])\n  at run (/a.js:1:1)')).toBe(
      'SchemaError(Missing key at ["name"])',
    );
  });

  test.each(["Model not found: a/b-4.5. Did you mean", '"Model unavailable: a/b-4.5#high"'])(
    "%s names a model",
    (error) => {
      expect(missingModelIn(error)).toBe("a/b-4.5");
    },
  );
});

test.each([
  ['{"status":"unavailable","error":"The port is not set."}', false],
  ["## Linter Error\n\nNo config was found.", false],
  ['{"error":"","count":2}', true],
  ['{"found":[{"error":"A missing comma"}]}', true],
  ["## Report\n\nOne error", true],
])("a call whose result is %j has worked: %s", (output, expected) => {
  expect(hasWorked({ traced: {}, result: { status: "completed", output } })).toBe(expected);
});

test.each([
  ["a provider that the user may lack", "anthropic/claude-x", [], 1],
  ["the plugin's own provider", "acme/large", [{ name: "acme" }], 0],
  ["the user's own provider", "assay/chosen", [], 0],
])("an agent with a fixed model of %s", (_, model, providers, warnings) => {
  const parts = { agents: [{ name: "reviewer", model }], commands: [], skills: [], providers };
  const plugin = recordingWith({ seen: { "agents and commands": [{ kind: "agent", name: "reviewer" }] } }, { parts });

  expect(pinnedModels({ plugin, baseline: recordingWith() })).toHaveLength(warnings);
});

describe("tools answer", () => {
  const bug = { name: "TypeError", message: "x is undefined", at: "a.js:3", origin: "bug" };
  const judge = (calls, end) => judgeToolRuns([{ name: "t", calls, end }]).map(({ observed }) => observed);

  test.each([
    ["nothing", [], undefined],
    ["a program", [{ kind: "started", target: "npx a-server" }], true],
  ])("a tool that never returns, and has started %s", (_, deeds, mayBeMeant) => {
    const [finding] = judgeToolRuns([{ name: "t", calls: [{ input: {}, traced: { deeds } }], end: "hang" }]);

    expect([finding.mayBeMeant, finding.timed]).toEqual([mayBeMeant, !mayBeMeant]);
  });

  test("shows the smallest input that crashes", () => {
    const calls = [{ a: "long" }, { a: "" }].map((input) => ({ input, traced: { error: bug } }));

    expect(judge(calls)).toEqual(['the tool "t", given {"a":""}, crashed with "TypeError: x is undefined" at a.js:3']);
  });

  test.each([
    ["an error of its own", { traced: { error: { ...bug, origin: "own" } }, result: { status: "error" } }, 0],
    [
      "a result that a hook then broke",
      { traced: { returned: "string" }, result: { status: "error" }, hookThrew: true },
      0,
    ],
    ["a crash that it caught and passed on", { traced: { caught: [bug], output: "No: x is undefined" } }, 1],
    ["a crash that it caught and got over", { traced: { caught: [bug], output: "None found." } }, 0],
    ["a call that never reached it", { result: { status: "error" } }, 0],
    ["a result that the host refused", { traced: { returned: "{ a }" }, result: { status: "error", output: "no" } }, 1],
  ])("%s", (_, call, findings) => {
    expect(judge([{ input: {}, ...call }])).toHaveLength(findings);
  });
});

test("tracing keeps a module's shape, results, errors and `this`, and records each call", async () => {
  const reader = new TraceReader(join(folderWith(), "trace"));
  writeFileSync(reader.file, "");
  const refusal = new Error("No.");
  const input = { directory: "/p", $() {} };
  const hooks = Object.freeze({
    mark: "mine",
    $: input.$,
    "chat.params"() {
      return this.mark;
    },
    tool: { t: { execute: () => Promise.reject(refusal) } },
  });
  const plugin = async () => hooks;

  const traced = await importTraced(async () => ({ a: plugin, b: plugin, c: 1 }), "", {
    plugin: "p",
    file: reader.file,
    line: 1,
  });
  const given = await traced.a(input);

  expect([traced.a === traced.b, traced.c, Object.keys(given)]).toEqual([true, 1, Object.keys(hooks)]);
  expect(given["chat.params"]()).toBe("mine");
  await expect(given.tool.t.execute({}, { sessionID: "s" })).rejects.toBe(refusal);
  expect(reader.read("/p").calls.slice(2)).toMatchObject([
    { kind: "hook", name: "chat.params", ms: expect.any(Number) },
    { kind: "tool", name: "t", session: "s", error: { message: "No.", origin: "own" } },
  ]);
  expect(reader.read("/p").registered.map(({ name }) => name)).not.toContain("$");
  expect(reader.read("/other").calls.map(({ name }) => name)).toEqual(["import"]);
});

test.each([
  [{ main: "a.js", exports: { ".": "./b.js" } }, "a.js", "b.js"],
  [{ main: "a.js", exports: { "./server": { types: "./c.d.ts", import: "./c.js" } } }, "c.js", "c.js"],
  [{ main: "./a" }, "a.js", "a.js"],
  [{ exports: "./b.js" }, undefined, "b.js"],
])("the entry of %j is %s on 1.x and %s on 2.x", (manifest, ...entries) => {
  const folder = folderWith({ "a.js": "", "b.js": "", "c.js": "" });

  expect([1, 2].map((line) => findEntry(folder, manifest, line))).toEqual(entries);
});

test.each([
  ["1.19.5", "chat.message", "yes"],
  ["1.19.5", "permission.ask", "no"],
  ["1.19.5", "constructor", "no"],
  ["2.2.5", "chat.message", "no"],
  ["2.2.5", "agent.transform", "yes"],
  ["2.9.0", "session.new", "unknown"],
])("whether %s calls %s is %s", (host, hook, answer) => {
  expect(callsHook(host, hook)).toBe(answer);
});

test("the host's own entry for an MCP server is not the plugin's output", () => {
  const entry = '[06:39:47.255] INFO (#810): spawning process {\n  command: "node",\n  args: [ "-e" ],\n}\n';

  expect(withoutHostsOutput(`before\n${entry}[06:39:48.000] INFO (#1): mine\n`)).toBe(
    "before\n[06:39:48.000] INFO (#1): mine\n",
  );
});

describe("a warning", () => {
  const rule = "Run the tests before you say that a change is finished.";

  test("names the host's text that is sent again, but not a sentence that the plugin repeats", () => {
    const repeats = (...texts) => findRepeats(...texts.map((text) => ({ system: [text], messages: [] })));

    expect(repeats(`${rule}\n<a>\n${rule}`, rule)).toEqual([expect.stringContaining("the host already sends")]);
    expect(repeats(`${rule}\n${rule}`, "")).toEqual([]);
    expect(repeats(`${rule}\n${rule}`, `${rule}\n${rule}`)).toEqual([]);
  });

  test("names the tools that do not exist, and no field or other name", () => {
    const lines = [
      "Call `plan_day`, then the end_day tool with `day_id`.",
      "The tool read_notes exists.",
      "See `max_size`, and use the `jq` tool.",
      "Call the `ad` tool.",
    ];

    expect(findUnknownTools(lines, "read_notes").sort()).toEqual(["ad", "end_day", "plan_day"]);
  });
});

test.each([
  ["subject", "A commit's subject, e.g. fix(api): handle nulls.", "fix(api): handle nulls"],
  ["ticket", 'Its key (for example "AB-12"), as the tracker shows it', "AB-12"],
  ["command", "What to run, e.g. npm run dev", "pwd"],
])("an example in the description of %s is tried, unless it would be run", (name, description, value) => {
  const schema = { type: "object", properties: { [name]: { type: "string", description } }, required: [name] };

  expect(inputsFor(schema)).toContainEqual({ [name]: value });
  expect(JSON.stringify(inputsFor(schema))).not.toContain("npm");
});
