import fc from "fast-check";
import { expect, test } from "vitest";
import { gemini } from "../../providers/dialects/gemini.js";
import { whySchemaRefused } from "../../providers/dialects/gemini-schema.js";
import { unpaired } from "../../providers/rules.js";
import { say } from "../../providers/steps.js";
import { start } from "./support.js";

const objectWith = (field) => ({ type: "object", properties: { field } });

test.each([
  [{ type: "string", const: "a" }, 'has "const"'],
  [{ type: "object", additionalProperties: false }, 'has "additionalProperties"'],
  [{ anyOf: [{ $ref: "#" }] }, 'anyOf[0] has "$ref"'],
  [{ type: ["string", "null"] }, "must be one type"],
  [{ type: "array" }, "items is missing"],
  [{ type: "array", items: {} }, "items is missing"],
  [{ type: "array", items: [{ type: "string" }] }, "must be one schema object"],
  [{ type: "integer", enum: [1] }, "only strings"],
  [{ enum: ["a"] }, "only allowed for a string"],
  [{ type: "string", enum: [""] }, "empty string"],
  [{ properties: { a: { type: "string" } } }, "only allowed for an object"],
  [{ type: "object", required: ["toString"] }, 'required names "toString"'],
])("%j is refused as parameters, and taken as JSON Schema", (field, reason) => {
  expect(whySchemaRefused({ parameters: objectWith(field) })).toContain(reason);
  expect(whySchemaRefused({ parametersJsonSchema: objectWith(field) })).toBeUndefined();
});

test.each([
  { type: "STRING", format: "uri", nullable: true, default: "a", min_length: 1 },
  { anyOf: [{ type: "number" }, { type: "null" }] },
  { type: "array", items: { type: "object" } },
  { type: "object", properties: { const: { type: "string", enum: ["a"] } }, required: ["const"] },
])("%j is taken", (field) => {
  expect(whySchemaRefused({ parameters: objectWith(field) })).toBeUndefined();
});

test("any JSON is judged without throwing", () => {
  const keys = fc.constantFrom("type", "items", "properties", "anyOf", "enum", "required");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, fc.jsonValue({ maxDepth: 1 }), fc.dictionary(keys, tie("value"))),
  }));
  const property = fc.property(value, (parameters) => {
    expect(whySchemaRefused({ parameters }) ?? "").toBeTypeOf("string");
  });
  fc.assert(property, { seed: 2, numRuns: 100 });
});

test("a request with a refused schema gets Google's 400, and takes no step", async () => {
  const { provider, ask, guards } = await start();
  provider.script("a", [say("hi")]);
  const functionDeclarations = [{ name: "tag", parameters: objectWith({ type: "array" }) }];

  const { raw } = await ask({
    dialect: "gemini",
    body: JSON.stringify({ contents: [], tools: [{ functionDeclarations }] }),
  });

  const message = expect.stringContaining('Google would: In the tool "tag", parameters.properties[field].items is');
  expect(JSON.parse(raw).error).toEqual({ code: 400, status: "INVALID_ARGUMENT", message });
  expect(guards()).toEqual(["refused-request", "unused-step"]);
});

test("calls without ids are paired with their results by name and order", () => {
  const calls = { role: "model", parts: ["a", "b", "a"].map((name) => ({ functionCall: { name } })) };
  const results = (...names) => ({ parts: names.map((name) => ({ functionResponse: { name, response: {} } })) });
  const messagesOf = (...contents) => gemini.parse({ contents }).messages;

  expect(messagesOf(calls, results("b", "a", "a")).map(({ callId }) => callId)).toEqual([
    undefined,
    "call_2",
    "call_1",
    "call_3",
  ]);
  expect(unpaired(messagesOf(calls, results("b", "a")))).toBe("the call call_3 of the tool a has no result");
});
