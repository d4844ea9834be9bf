import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { MOST_REQUESTS } from "../../providers/model.js";
import { LARGEST_REQUEST } from "../../providers/receive.js";
import { fault, hold, say, shell } from "../../providers/steps.js";
import { DIALECTS, hear, start, wire } from "./support.js";

describe.each(DIALECTS)("%s", (dialect) => {
  test("HTTP faults have their status, a JSON error and Retry-After", async () => {
    const { provider, ask } = await start();
    provider.script("a", [fault.unauthorized(), fault.rateLimit(7), fault.serverError(), fault.overflow()]);

    const answers = [await ask({ dialect }), await ask({ dialect }), await ask({ dialect }), await ask({ dialect })];

    expect(answers.map(({ status }) => status)).toEqual([401, 429, 500, 400]);
    expect(answers[1].headers.get("retry-after")).toBe("7");
    expect(JSON.parse(answers[3].raw).error.message).toContain("too long");
    expect(provider.problems()).toEqual([]);
  });

  test("an error inside the stream follows the content, in place of the end", async () => {
    const { provider, ask } = await start();
    provider.script("a", [fault.streamError(say("half"))]);

    const { events, ...answer } = await ask({ dialect });

    expect(answer).toMatchObject({ status: 200, text: "half", ended: false });
    expect(events.at(-1).error.message).toContain("overloaded");
  });

  test("a cut stream fails at the transport", async () => {
    const { provider, ask, replies } = await start();
    provider.script("a", [fault.cut(say("half"))]);

    await expect(ask({ dialect })).rejects.toThrow("terminated");
    expect(hear(dialect, replies[0].raw)).toMatchObject({ text: "half", ended: false });
  });

  test("malformed arguments are not JSON", async () => {
    const { provider, ask } = await start();
    provider.script("a", [fault.malformed(shell("ls"))]);

    const { calls, events } = await ask({ dialect });

    if (dialect === "gemini")
      expect([calls, events[0].candidates[0].finishReason]).toEqual([[], "MALFORMED_FUNCTION_CALL"]);
    else expect(() => JSON.parse(calls[0].arguments)).toThrow(SyntaxError);
  });

  test.each([
    ["an illegal tool name", { messages: [], tools: [{ name: "beads/find" }] }, '"beads/find" does not match'],
    ["a tool name too long", { messages: [], tools: [{ name: "x".repeat(129) }] }, "does not match"],
    ["a stray tool result", { messages: [{ role: "tool", text: "", callId: "c9" }] }, "c9 answers no open tool call"],
  ])("%s is refused, and takes no step", async (_, conversation, reason) => {
    const { provider, ask, guards } = await start();
    provider.script("a", [say("hi")]);

    const { status, raw } = await ask({ dialect, body: JSON.stringify(wire(dialect, conversation)) });

    expect([status, JSON.parse(raw).error.message]).toEqual([400, expect.stringContaining(reason)]);
    expect(guards()).toEqual(["refused-request", "unused-step"]);
  });
});

test("a held step answers only once it is released", async () => {
  const { provider, ask, replies } = await start();
  const held = hold(say("late"));
  provider.script("a", [held]);
  provider.script("b", [say("meanwhile")]);

  const answer = ask({ text: "wait" });
  expect((await held.reached).text).toBe("wait");
  await ask({ session: "b" });
  expect(replies.map(({ index }) => index)).toEqual([2]);
  held.release();

  expect((await answer).text).toBe("late");
});

test.each([
  ["before its content", hold(say("half")), { status: 0, raw: "" }],
  ["in mid-stream", hold(say("half"), { midStream: true }), { status: 200, raw: expect.stringContaining("ha") }],
  ["while it stalls", hold(fault.stall(say("half")), { midStream: true }), { status: 200 }],
])("a held step sees the host hang up %s", async (_, held, reply) => {
  const { provider, ask, replies } = await start();
  const host = new AbortController();
  provider.script("a", [held]);

  const answer = ask({ signal: host.signal });
  await held.reached;
  host.abort();
  await expect(answer).rejects.toThrow("aborted");
  await held.closed;
  await provider.close();

  expect(replies).toMatchObject([reply]);
  expect(hear("chat", replies[0].raw).ended).toBe(false);
  expect(provider.problems()).toEqual([]);
});

test("closing the provider ends a stall", async () => {
  const { provider, post } = await start();
  provider.script("a", [fault.stall()]);
  const response = await post();

  await provider.close();

  await expect(response.text()).rejects.toThrow("terminated");
});

test("a body past the limit is refused before it is sent", async () => {
  const { provider } = await start();
  const headers = { "content-length": LARGEST_REQUEST + 1 };
  const outgoing = request(`${provider.url}/messages`, { method: "POST", headers }).on("error", () => {});
  outgoing.flushHeaders();

  const [response] = await once(outgoing, "response");

  expect(response.statusCode).toBe(413);
  expect(provider.problems()[0].message).toContain("limit of 32 MiB");
});

test("a host that asks without end is stopped, even by a tolerant provider", async () => {
  const { provider, ask, guards } = await start();
  provider.tolerate();
  for (let sent = 0; sent < MOST_REQUESTS; sent++) await ask();

  expect([(await ask()).status, (await ask()).status]).toEqual([400, 400]);
  expect(guards()).toEqual(["refused-request"]);
  expect(provider.requests).toHaveLength(MOST_REQUESTS);
});

test("a script may have more steps than a project may send requests without one", async () => {
  const { provider, ask, guards } = await start();
  provider.script(null, Array(MOST_REQUESTS + 1).fill(say("On.")));
  for (let sent = 0; sent <= MOST_REQUESTS; sent++) await ask();

  expect(guards()).toEqual([]);
});

test("a request without this provider's token is not this case's", async () => {
  const { provider } = await start();

  const response = await fetch(new URL("/v1/chat/completions", provider.url), { method: "POST", body: "{}" });

  expect([response.status, provider.requests, provider.problems()]).toEqual([404, [], []]);
});
