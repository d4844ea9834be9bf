import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { completion } from "../../providers/answers.js";
import { serialize } from "../../providers/dialects/codec.js";
import { CODECS } from "../../providers/dialects/index.js";
import { parseRequest } from "../../providers/receive.js";
import { inspect } from "../../providers/relay/inspect.js";
import { findBrokenRules } from "../../providers/rules.js";
import { DIALECTS, hear, wire } from "./support.js";

const seeded = { seed: 4, numRuns: 150 };
const text = fc.string({ unit: "grapheme" });
const name = fc.stringMatching(/^[a-z_][a-z_-]{0,19}$/);
const input = fc.dictionary(name, text, { noNullPrototype: true, maxKeys: 3 });

const exchanges = fc.array(fc.tuple(text, text, fc.array(fc.tuple(name, input, text), { maxLength: 3 })), {
  maxLength: 4,
});
const conversation = fc.record({
  model: name,
  system: fc.array(text, { maxLength: 2 }),
  tools: fc.array(fc.record({ name, description: text, schema: input }), { maxLength: 3 }),
  messages: exchanges.map((all) =>
    all.flatMap(([asked, said, uses], turn) => {
      const calls = uses.map(([name, input], n) => ({ id: `c${turn}-${n}`, name, input }));
      const results = uses.map(([, , output], n) => ({ role: "tool", text: output, callId: calls[n].id }));
      const assistant = { role: "assistant", text: said, ...(calls.length > 0 && { calls }) };
      return [{ role: "user", text: asked }, assistant, ...results];
    }),
  ),
});

const encode = (dialect, fields) => {
  const { content, end } = CODECS[dialect].stream(completion(fields), { id: "1", model: "m" });
  return [...content, ...end].map(serialize).join("");
};

describe.each(DIALECTS)("%s", (dialect) => {
  const vocabulary = { identify: () => ({ session: null, parent: null, purpose: "turn" }) };
  const receive = (text, model = "m") => {
    const url = `https://model.test${CODECS[dialect].pathFor(model)}`;
    return parseRequest({ index: 1, url, headers: {}, raw: Buffer.from(text) }, CODECS[dialect], vocabulary);
  };

  test("a conversation has the same shape after the trip through the dialect", () => {
    const property = fc.property(conversation, (sent) => {
      const parsed = receive(JSON.stringify(wire(dialect, sent)), sent.model);
      const { model, system, tools, messages } = parsed;
      expect({ model, system, tools, messages }).toEqual(sent);
      expect(findBrokenRules(parsed)).toEqual([]);
    });
    fc.assert(property, seeded);
  });

  test("the system texts include the words that one of them holds", () => {
    const { system } = receive(JSON.stringify(wire(dialect, { system: ["Be brief."], messages: [] })));
    expect([system.includes("brief"), system.includes("long")]).toEqual([true, false]);
  });

  test("a conversation that lacks any one tool result is refused", () => {
    const property = fc.property(conversation, fc.nat(), (sent, choice) => {
      const results = sent.messages.filter((message) => message.role === "tool");
      fc.pre(results.length > 0);
      const lost = results[choice % results.length];
      const body = wire(dialect, { ...sent, messages: sent.messages.filter((message) => message !== lost) });
      expect(findBrokenRules(receive(JSON.stringify(body)))[0].rule).toMatch(`the call ${lost.callId} of`);
    });
    fc.assert(property, seeded);
  });

  test("a damaged body is understood or refused, and never throws", () => {
    const property = fc.property(conversation, fc.nat(60), fc.jsonValue(), (sent, position, junk) => {
      let seen = 0;
      const body = JSON.stringify(wire(dialect, sent), (_, value) => (seen++ === position ? junk : value));
      for (const raw of [body, body.slice(0, position)]) {
        const result = receive(raw);
        expect(result.kind === "refusal" ? result.message : result.text).toBeTypeOf("string");
      }
    });
    fc.assert(property, { ...seeded, numRuns: 400 });
  });

  test("the deltas of a stream add up to what was said", () => {
    const calls = fc.array(fc.record({ name, arguments: input.map(JSON.stringify) }), { maxLength: 3 });
    const property = fc.property(text, text, calls, (text, reasoning, calls) => {
      const raw = encode(dialect, { text, reasoning, calls: calls.map((call, n) => ({ ...call, id: `c${n}` })) });
      expect(hear(dialect, raw)).toMatchObject({ text, reasoning, calls, ended: true });
    });
    fc.assert(property, seeded);
  });

  test("the relay counts each token of a stream once", () => {
    const property = fc.property(fc.nat(), fc.nat(), fc.nat(), text, (fresh, cached, output, text) => {
      const body = encode(dialect, { text, usage: { input: fresh + cached, cached, output } });
      expect(inspect({ body })).toEqual({ tokens: fresh + cached + output, error: undefined });
      expect(inspect({ body: body.replaceAll("\n", "\r\n") }).tokens).toBe(fresh + cached + output);
    });
    fc.assert(property, seeded);
  });
});

test("the relay reads any response without throwing", () => {
  const keys = fc.constantFrom("usage", "error", "response", "message", "input_tokens", "code");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, fc.jsonValue({ maxDepth: 0 }), fc.dictionary(keys, tie("value"))),
  }));
  const property = fc.property(value, text, (event, junk) => {
    const { tokens = 0 } = inspect({ body: `${junk}\n\ndata: ${JSON.stringify(event)}\n\n${junk}` });
    expect(tokens).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, seeded);
});
