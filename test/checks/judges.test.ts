import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findBreak } from "../../harness/check/checks/keeps-the-cache.js";
import oneSystemMessage from "../../harness/check/checks/one-system-message.js";
import survivesCompaction from "../../harness/check/checks/survives-compaction.js";
import { judgeSchemas } from "../../harness/check/checks/valid-tools.js";
import worksOffline from "../../harness/check/checks/works-offline.js";
import { recordingWith, request } from "./made.js";

const observed = (findings) => findings.map((finding) => finding.observed).join("\n");

describe("keeps the cache", () => {
  const session = (...bodies) => bodies.map((body, at) => ({ index: at + 1, body }));
  const judgeCache = (all) => all.slice(1).flatMap((later, at) => findBreak(all[at], later) ?? []);
  const user = (text, marked = false) => ({
    role: "user",
    content: [{ type: "text", text, ...(marked && { cache_control: { type: "ephemeral" } }) }],
  });

  test("a history that only grows is kept, wherever the marker moves", () => {
    const property = fc.property(fc.array(fc.string(), { minLength: 2 }), (texts) => {
      const bodies = texts.map((_, last) => ({
        messages: texts.slice(0, last + 1).map((t, at) => user(t, at === last)),
      }));
      expect(judgeCache(session(...bodies))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test("the first byte that differs is shown", () => {
    const requests = session({ system: "é at 10:01" }, { system: "é at 10:02" });

    expect(observed(judgeCache(requests))).toMatch(
      /request 2 .* request 1 at byte 33 of the system text.*10:01.*10:02/,
    );
  });

  test("a marker on a reminder that moves to the end is named", () => {
    const requests = session(
      { messages: [user("a"), user("remember", true)] },
      { messages: [user("a"), user("b"), user("remember", true)] },
    );

    expect(observed(judgeCache(requests))).toMatch("message 2 (user), where Anthropic's cache marker sits");
  });

  test.each([
    [{ tools: [1, 2] }, { tools: [2, 1] }],
    [{ messages: [user("a"), user("b")] }, { messages: [user("a")] }],
  ])("%j is not extended by %j", (...bodies) => {
    expect(judgeCache(session(...bodies))).toHaveLength(1);
  });
});

describe("survives compaction", () => {
  const session = (...requests) => {
    const [first, before, after, later = after] = requests.map((each) => ({
      action: { kind: "prompt" },
      requests: [each],
    }));
    const actions = [first, before, { action: { kind: "compaction" }, requests: [] }, after, later];
    return recordingWith({ histories: [{ name: "compaction", actions }] });
  };
  const inSystem = (text) => request({ system: [`You are an agent.\n${text}`] });
  const inMessage = (text) => request({ system: ["You are an agent."], messages: [{ role: "user", text }] });
  const baseline = session(...["", "", ""].map(inSystem));
  const levels = (plugin) =>
    survivesCompaction.judge({ plugin, baseline }).map(({ mayBeMeant }) => (mayBeMeant ? "warning" : "failure"));

  test.each([
    ["kept", ["Be brief.", "Be brief.", "x\n<a>Be brief.</a>"], []],
    ["lost", ["Be brief.", "Be brief.", "Be kind."], ["failure"]],
    ["with another time", ["Now 10:01", "Now 10:01", "Now 10:02"], []],
    ["with another token each time", ["Nonce: abc", "Nonce: def", "Nonce: ghi"], []],
    ["rewritten, then lost", ["Nonce: abc", "Nonce: def", "nothing"], ["failure"]],
    ["a marker with a number, lost", ["MARK-7", "MARK-7", "version 7"], ["failure"]],
  ])("system text that is %s", (_, texts, expected) => {
    expect(levels(session(...texts.map(inSystem)))).toEqual(expected);
  });

  test("a message that is said once may be meant, and one that comes back too late is not", () => {
    expect(levels(session(...["Be brief.", "Be brief.", ""].map(inMessage)))).toEqual(["warning"]);
    expect(levels(session(...["Be brief.", "Be brief.", "", "Be brief."].map(inMessage)))).toEqual(["failure"]);
  });
});

describe("works offline", () => {
  const API = "api.example.test:443";
  const hook = (ms, ...targets) => ({
    ...{ kind: "hook", name: "chat.message", ms },
    deeds: targets.map((target) => ({ kind: "connected", target })),
  });
  const setUp = (ms) => ({ ...hook(ms, API), kind: "setup", name: "set-up" });
  const judge = (outages, calls = []) => {
    const offline = {
      services: ["api.example.test"],
      outages: outages.map((each) => ({ start: { calls: [] }, ...each })),
    };
    const seen = { offline, "the user's config": { mcpServers: ["docs"] } };
    return worksOffline.judge({ plugin: recordingWith({ seen }, { trace: { calls } }), baseline: recordingWith() });
  };

  test.each([
    [{ start: { calls: [setUp(9000)] } }, /silent, the plugin's set-up holds up start-up for more than 8 s/],
    [{ start: { calls: [], failure: "The operation timed out" } }, /silent, start-up fails: The operation timed out/],
    [{ silent: { calls: [hook(4100, API)] } }, /example\.test is silent, the hook "chat.message" holds up the turn/],
    [{ silent: { calls: [hook(900, API)], failure: "the turn failed" } }, /silent, the turn fails/],
    [{ away: { calls: [hook(2000, API, API)] } }, /away, the hook "chat.message" holds up the turn .* with retries/],
  ])("a stall counts once it is seen twice, and names the service and the call", (outage, expected) => {
    expect(observed(judge([outage, outage]))).toMatch(expected);
    expect(judge([outage, {}])).toEqual([]);
  });

  test("a turn that the host holds up is a warning, which names the host and the plugin's MCP servers", () => {
    const outage = { silent: { calls: [], hostWaits: true } };

    expect(judge([outage, outage])).toMatchObject([
      { mayBeMeant: true, observed: expect.stringMatching(/OpenCode itself .* MCP servers .*\(docs\)/) },
    ]);
  });

  test("short time limits and quick retries pass, and so does a slow call that does not retry", () => {
    const away = { calls: [hook(200, API, API), hook(3000, API, "other.test:443")] };
    const outage = { start: { calls: [setUp(5100)] }, silent: { calls: [hook(3100, API)] }, away };

    expect(judge([outage, outage])).toEqual([]);
  });

  test("a hook with no connection of its own waits for the service only if it is quick elsewhere", () => {
    const outage = { silent: { calls: [hook(4500)] } };

    expect(judge([outage, outage], [hook(20)])).toHaveLength(1);
    expect(judge([outage, outage], [hook(4000)])).toEqual([]);
  });
});

describe("valid tools", () => {
  const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
  const offering = (...tools) => [{ index: 1, messages: [], tools: tools.map(([name, schema]) => ({ name, schema })) }];

  test.each([
    ["t", { type: "string" }, 'type is not "object"'],
    ["t", undefined, 'type is not "object"'],
    ["t", object({}, { anyOf: [{}] }), "anyOf at the top"],
    ["t", object({ a: { type: "text" } }), "/properties/a/type"],
    ["t", object({ a: { type: "string", required: true } }), "/properties/a/required"],
    ["t", object({ "a b": {} }), 'property named "a b"'],
    ["t", object({ a: { anyOf: [{ type: ["array", "null"] }] } }), "at /properties/a/anyOf/0"],
  ])("%s with %j is refused, unless the host offers it too", (name, schema, fault) => {
    expect(observed(judgeSchemas(offering([name, schema]), []))).toContain(fault);
    expect(judgeSchemas(offering([name, schema]), offering([name, schema]))).toEqual([]);
  });

  test("a field that is named like a keyword is no keyword", () => {
    const schema = object({ type: { enum: ["array"] }, anyOf: { type: "array", items: {} } }, { $schema: "draft-07" });

    expect(judgeSchemas(offering(["a-b_1", schema]), [])).toEqual([]);
  });
});

test("a second system message counts wherever it stands, but Anthropic's blocks do not", () => {
  const side = (dialect, system, messages = []) =>
    recordingWith({}, { requests: [request({ dialect, system, messages })] });
  const judge = (plugin, baseline = recordingWith()) => oneSystemMessage.judge({ plugin, baseline });

  expect(observed(judge(side("chat", ["a"], [{ role: "system", text: "late" }])))).toMatch('"late"');
  expect(judge(side("chat", ["a", "b"]), side("chat", ["a", "c"]))).toEqual([]);
  expect(judge(side("messages", ["a", "b"]))).toEqual([]);
});
