import { expect, test } from "vitest";
import { CODECS } from "../../providers/dialects/index.js";
import { signThinking } from "../../providers/dialects/messages.js";
import { findBrokenRules } from "../../providers/index.js";
import { live, say } from "../../providers/steps.js";
import { start, wire } from "./support.js";

const user = { role: "user", text: "go" };
const used = (id) => [
  { role: "assistant", text: "", calls: [{ id, name: "read", input: {} }] },
  { role: "tool", text: "", callId: id },
];
const prefilled = { messages: [user, { role: "assistant", text: "Noted." }] };
const tools = (...names) => ({ tools: names.map((name) => ({ name })) });
const thought = (thinking) => ({
  messages: [{ role: "assistant", content: [{ type: "thinking", thinking, signature: signThinking("hm") }] }],
});
const marks = (length) => ({ system: Array(length).fill({ type: "text", text: "a", cache_control: {} }) });

function judge(dialect, model, conversation, fields = {}) {
  const body = { ...wire(dialect, { model, messages: [user], ...conversation }), ...fields };
  const url = `https://model.test${CODECS[dialect].pathFor(model)}`;
  const broken = findBrokenRules({ ...CODECS[dialect].parse(body, model), dialect, url, body });
  return broken.map(({ provider, rule }) => `${provider}: ${rule}`);
}

test.each([
  [/^Anthropic: The last message/, "messages", "claude-sonnet-4-6", prefilled, {}],
  [/^Anthropic: The last message/, "chat", "claude-opus-5", prefilled, {}],
  [/^Anthropic: .*white space/, "messages", "claude-3-haiku", { system: ["a", "\n"] }, {}],
  [/^Anthropic: Two tool calls/, "messages", "claude", { messages: [user, ...used("a"), ...used("a")] }, {}],
  [/^Anthropic: The call id "a:0"/, "messages", "claude", { messages: [user, ...used("a:0")] }, {}],
  [/^Anthropic: Two tools/, "messages", "claude", tools("a", "a"), {}],
  [/^Anthropic: A thinking block/, "messages", "claude", {}, thought("changed")],
  [/^Anthropic: 5 blocks/, "messages", "claude", {}, marks(5)],
  [/^Anthropic: Both/, "messages", "claude-opus-4-1", {}, { temperature: 0, top_p: 1 }],
  [/^OpenAI: .*than 40/, "chat", "gpt-5", { messages: [user, ...used("x".repeat(41))] }, {}],
  [/^OpenAI: .*than 64/, "responses", "gpt-5", { messages: [user, ...used("x".repeat(65))] }, {}],
  [/^OpenAI: .*129 tools/, "chat", "gpt-5", tools(...Array.from({ length: 129 }, (_, n) => `t${n}`)), {}],
  [/^Google: The tool name "2fa"/, "gemini", "gemini-3-pro", tools("2fa"), {}],
])("%s, in %s for %s", (rule, dialect, model, conversation, fields) => {
  expect(judge(dialect, model, conversation, fields)).toEqual([expect.stringMatching(rule)]);
});

test.each([
  ["a prefill for an older Claude", "messages", "claude-sonnet-4-20250514", prefilled, {}],
  [
    "the host's last step",
    "messages",
    "claude-opus-5",
    { messages: [user, { role: "assistant", text: "MAXIMUM STEPS REACHED" }] },
    {},
  ],
  ["unchanged thinking", "messages", "claude", {}, thought("hm")],
  ["four cache marks", "messages", "claude", {}, marks(4)],
  ["an id at the limit", "responses", "gpt-5", { messages: [user, ...used("x".repeat(64))] }, {}],
  ["a long id for another maker", "chat", "kimi-k2", { messages: [user, ...used("x".repeat(41))] }, {}],
  ["a name at the limit", "gemini", "gemini-3-pro", tools("x".repeat(128)), {}],
])("%s is taken", (_, dialect, model, conversation, fields) => {
  expect(judge(dialect, model, conversation, fields)).toEqual([]);
});

const body = JSON.stringify(wire("chat", { messages: [user, ...used("x".repeat(41))] }));

test("the scripted model refuses in the provider's name, unless that is tolerated", async () => {
  const { provider, ask } = await start();
  provider.script("a", [say("hi")]);

  expect((await ask({ body })).status).toBe(400);
  provider.tolerate({ malformed: true });

  expect((await ask({ body })).text).toBe("hi");
  expect(provider.problems()).toMatchObject([
    { message: expect.stringMatching(/request 1, as OpenAI would: The call/) },
  ]);
});

test("the ids of a live model are for its own service to judge", async () => {
  const answer = { kind: "relayed", status: 200, headers: {}, body: "" };
  const { provider, ask } = await start({ live: { ask: async () => answer, unused: () => [] } });
  provider.script("a", [live()]);

  expect([(await ask()).status, (await ask({ body })).status]).toEqual([200, 200]);
});
