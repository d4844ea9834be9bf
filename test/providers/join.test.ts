import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CODECS } from "../../providers/dialects/index.js";
import { recordedModel } from "../../providers/index.js";
import { joinDeltas } from "../../providers/relay/join.js";
import { forward } from "../../providers/relay/upstream.js";
import { serve } from "../provision/support.js";
import { DIALECTS } from "./support.js";

const chat = (delta) => ({ choices: [{ index: 0, delta }] });

/** An event with a piece of the reply's text (stream 0), or of the input of a call (the others). */
const events = {
  chat: (index, piece) =>
    chat(index ? { tool_calls: [{ index, function: { arguments: piece } }] } : { content: piece }),
  responses: (index, delta) => ({
    type: `response.${index ? "function_call_arguments" : "output_text"}.delta`,
    item_id: `i${index}`,
    delta,
  }),
  messages: (index, piece) => ({
    type: "content_block_delta",
    index,
    delta: { [index ? "partial_json" : "text"]: piece },
  }),
  // Its calls come whole, and its only other stream is that of the thoughts.
  gemini: (index, text) => ({ candidates: [{ content: { parts: [{ text, thought: index > 0 }] } }] }),
};
const streamOf = (all) => `${all.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("")}data: [DONE]\n\n`;
const eventsIn = (stream) =>
  stream
    .split("\n\n")
    .slice(0, -2)
    .map((frame) => JSON.parse(frame.slice(6)));

describe.each(DIALECTS)("%s", (dialect) => {
  test("however texts and inputs are cut and interleaved, each comes out once and whole", () => {
    const pieces = fc.array(
      fc.tuple(fc.nat(dialect === "gemini" ? 1 : 2), fc.string({ minLength: 1, unit: "binary" })),
    );
    const property = fc.property(pieces, (cut) => {
      const whole = new Map();
      for (const [index, piece] of cut) whole.set(index, (whole.get(index) ?? "") + piece);
      const empty = [0, 1, 2].map((index) => JSON.stringify(events[dialect](index, "")));

      const joined = eventsIn(joinDeltas(streamOf(cut.map(([index, piece]) => events[dialect](index, piece)))));

      expect(joined.filter((event) => !empty.includes(JSON.stringify(event)))).toEqual(
        [...whole].map(([index, text]) => events[dialect](index, text)),
      );
    });
    fc.assert(property, { seed: 8 });
  });

  test("a key that the endpoint streams in pieces does not come back", async () => {
    const body = streamOf(["it is sk-01234", "56789"].map((piece) => events[dialect](0, piece)));
    const reply = (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
    const { url } = await serve({ [CODECS[dialect].pathFor("m").split("?")[0]]: reply });

    const relayed = await forward({ url, dialect, model: "m", key: "sk-0123456789" }, {}, undefined);

    expect(eventsIn(relayed.body)).toEqual(["it is [redacted]", ""].map((piece) => events[dialect](0, piece)));
  });
});

test("calls that share an index stay apart by their ids", () => {
  const calls = ["a", "b"].map((id) => chat({ tool_calls: [{ index: 0, id, function: { arguments: "{}" } }] }));
  expect(eventsIn(joinDeltas(streamOf(calls)))).toEqual(calls);
});

test("sessions that start in another order get their own replies, and one that hung up waits to do so again", async () => {
  const model = recordedModel([
    { session: "a", asked: "[user]\nfirst", status: 200, raw: "for the first" },
    { session: "b", asked: "[user]\nsecond", status: 200, raw: "for the second" },
    { session: "b", status: 0, raw: "" },
  ]);
  const ask = (session, text, signal = undefined) => model.ask({ session, messages: [{ text }] }, signal);
  const hangUp = new AbortController();

  expect((await ask("x", "second")).body).toBe("for the second");
  expect((await ask("y", "first")).body).toBe("for the first");
  const held = ask("x", "more", hangUp.signal);
  hangUp.abort();
  await expect(held).rejects.toMatchObject({ name: "AbortError" });
});
