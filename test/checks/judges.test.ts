import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { addedLines } from "../../harness/suites/plugin/added-text.js";
import { judgeCache } from "../../harness/suites/plugin/checks/keeps-the-cache.js";
import { judgeSystem } from "../../harness/suites/plugin/checks/one-system-message.js";
import { judgeCompaction } from "../../harness/suites/plugin/checks/survives-compaction.js";
import { judgeTools } from "../../harness/suites/plugin/checks/valid-tools.js";

const observed = (findings) => findings.map((finding) => finding.observed).join("\n");

describe("keeps the cache", () => {
  const session = (...bodies) => bodies.map((body, at) => ({ index: at + 1, body }));
  const user = (text, marked = false) => ({
    role: "user",
    content: [{ type: "text", text, ...(marked && { cache_control: { type: "ephemeral" } }) }],
  });

  test("a history that only grows is kept, wherever the marker moves", () => {
    const property = fc.property(fc.array(fc.string(), { minLength: 2 }), (texts) => {
      const bodies = texts.map((_, last) => ({
        messages: texts.slice(0, last + 1).map((t, at) => user(t, at === last)),
      }));
      expect(judgeCache(session(...bodies), [])).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test("the first byte that differs is shown", () => {
    const requests = session({ system: "é at 10:01" }, { system: "é at 10:02" });

    expect(observed(judgeCache(requests, []))).toMatch(
      /request 2 .* request 1 at byte 33 of the system text.*10:01.*10:02/,
    );
    expect(judgeCache(requests, requests)).toEqual([]);
  });

  test("a marker on a reminder that moves to the end is named", () => {
    const requests = session(
      { messages: [user("a"), user("remember", true)] },
      { messages: [user("a"), user("b"), user("remember", true)] },
    );

    expect(observed(judgeCache(requests, []))).toMatch("message 2 (user), where Anthropic's cache marker sits");
  });

  test.each([
    [{ tools: [1, 2] }, { tools: [2, 1] }],
    [{ messages: [user("a"), user("b")] }, { messages: [user("a")] }],
  ])("%j is not extended by %j", (...bodies) => {
    expect(judgeCache(session(...bodies), [])).toHaveLength(1);
  });
});

describe("survives compaction", () => {
  test("the plugin's text is what the baseline lacks, whatever the numbers", () => {
    expect(addedLines("Port 4096\n  Be brief.\nhi", "Port 51\nhi")).toEqual(["Be brief."]);
  });

  test.each([
    ["kept", ["Be brief."], ["Be brief."], "x\n<a>Be brief.</a>", 0],
    ["lost", ["Be brief."], ["Be brief."], "Be kind.", 1],
    ["with another time", ["Now 10:01"], ["Now 10:01"], "Now 10:02", 0],
    ["with another token each time", ["Nonce: abc"], ["Nonce: def"], "Nonce: ghi", 0],
    ["rewritten, then lost", ["Nonce: abc"], ["Nonce: def"], "nothing", 1],
    ["a marker with a number, lost", ["MARK-7"], ["MARK-7"], "version 7", 1],
  ])("%s", (_, given, before, after, findings) => {
    expect(judgeCompaction({ given, before, after })).toHaveLength(findings);
  });
});

describe("valid tools", () => {
  const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
  const offering = (...tools) => [{ index: 1, messages: [], tools: tools.map(([name, schema]) => ({ name, schema })) }];

  test.each([
    ["a.b", object({}), "a name that OpenAI refuses"],
    ["x".repeat(65), object({}), "a name that OpenAI refuses"],
    ["t", { type: "string" }, 'type is not "object"'],
    ["t", undefined, 'type is not "object"'],
    ["t", object({}, { anyOf: [{}] }), "anyOf at the top"],
    ["t", object({ a: { type: "text" } }), "/properties/a/type"],
    ["t", object({ a: { type: "string", required: true } }), "/properties/a/required"],
    ["t", object({ "a b": {} }), 'property named "a b"'],
    ["t", object({ a: { anyOf: [{ type: ["array", "null"] }] } }), "at /properties/a/anyOf/0"],
  ])("%s with %j is refused, unless the host offers it too", (name, schema, fault) => {
    expect(observed(judgeTools(offering([name, schema]), []))).toContain(fault);
    expect(judgeTools(offering([name, schema]), offering([name, schema]))).toEqual([]);
  });

  test("a field that is named like a keyword is no keyword", () => {
    const schema = object({ type: { enum: ["array"] }, anyOf: { type: "array", items: {} } }, { $schema: "draft-07" });

    expect(judgeTools(offering(["a-b_1", schema]), [])).toEqual([]);
  });

  test("two tools of one name, and a call without a result, are refused", () => {
    const messages = [{ role: "assistant", calls: [{ id: "c1", name: "read" }] }, { role: "user" }];

    expect(observed(judgeTools(offering(["t", object({})], ["t", object({})]), []))).toMatch('two tools are named "t"');
    expect(observed(judgeTools([{ index: 4, tools: [], messages }], []))).toMatch(/request 4.*c1.*read has no result/);
  });
});

test("a second system message counts wherever it stands, but Anthropic's blocks do not", () => {
  const request = (dialect, system, messages = []) => [{ index: 1, dialect, system, messages }];

  expect(observed(judgeSystem(request("chat", ["a"], [{ role: "system", text: "late" }]), []))).toMatch('"late"');
  expect(judgeSystem(request("chat", ["a", "b"]), request("chat", ["a", "c"]))).toEqual([]);
  expect(judgeSystem(request("messages", ["a", "b"]), [])).toEqual([]);
});
