import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { recordedModel, relayedModel, startRelay } from "../../providers/index.js";
import { fault, hold, live, say, shell, usage } from "../../providers/steps.js";
import { DIALECTS, start } from "./support.js";

const KEY = "sk-test/0123456789+abcdef";

/** A provider whose script is `live()`, behind a relay to `url`. */
async function relayTo(url, { dialect = "chat", limits = {} } = {}) {
  const folder = await mkdtemp(join(tmpdir(), "relay-"));
  const socket = join(folder, "socket");
  const fatals = [];
  const relay = await startRelay({
    socket,
    endpoint: { url, dialect, model: "real-model", key: KEY },
    limits: { requests: 10, tokens: 10_000, ...limits },
    onFatal: (fatal) => fatals.push(fatal),
  });
  onTestFinished(() => relay.close().then(() => rm(folder, { recursive: true })));
  const inner = await start({ live: relayedModel(socket) });
  inner.provider.script("a", [live()]);
  return { ...inner, relay, fatals };
}

async function scripted(steps) {
  const { provider } = await start();
  provider.script(null, steps);
  return provider;
}

async function answering(status, body, headers = {}) {
  const server = createServer((_, response) => response.writeHead(status, headers).end(body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

describe.each(DIALECTS)("%s", (dialect) => {
  test("the relay alone adds the key and the model, for a session and its children", async () => {
    const upstream = await scripted([shell("ls"), usage({ input: 100, output: 5 }, say("done"))]);
    const { ask, provider, replies, relay } = await relayTo(`${upstream.url}/`, { dialect });

    expect((await ask({ dialect })).calls).toHaveLength(1);
    expect((await ask({ dialect, session: "child", parent: "a" })).text).toBe("done");

    const [{ model, headers }] = upstream.requests;
    expect([model, headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization]).toEqual([
      "real-model",
      expect.stringContaining(KEY),
    ]);
    expect(headers["x-session"]).toBeUndefined();
    expect(relay.spent).toEqual({ requests: 2, tokens: 117 });
    expect(replies.map((reply) => reply.live)).toEqual([true, true]);
    expect(provider.problems()).toEqual([]);
  });

  test("a wrong key is fatal at once, and the host gets an answer that it does not retry", async () => {
    const upstream = await scripted([fault.unauthorized()]);
    const { ask, fatals } = await relayTo(upstream.url, { dialect });

    const answers = [await ask({ dialect }), await ask({ dialect })];

    expect(answers).toMatchObject(Array(2).fill({ status: 400, raw: expect.stringContaining("refused the key") }));
    expect(fatals).toMatchObject([{ cause: "key" }]);
    expect(upstream.requests).toHaveLength(1);
  });
});

test.each([
  ["access", 403, '{"error":{"message":"not for you"}}'],
  ["model", 404, "<html>Not here</html>"],
  ["model", 400, '{"error":{"message":"real-model is not a valid model ID"}}'],
  ["model", 200, 'data: {"error":{"code":"model_not_found"}}\n\n'],
  ["quota", 429, '{"error":{"code":"insufficient_quota"}}'],
  ["endpoint", 307, ""],
])("%s is the cause of %i %s", async (cause, status, body) => {
  const { ask, fatals } = await relayTo(await answering(status, body));

  expect((await ask()).status).toBe(400);
  expect(fatals).toMatchObject([{ cause }]);
});

test("an endpoint that is down is fatal", async () => {
  const upstream = await scripted([]);
  const { ask, fatals } = await relayTo(upstream.url);
  await upstream.close();

  await ask();

  expect(fatals).toMatchObject([{ cause: "endpoint", message: expect.stringContaining("ECONNREFUSED") }]);
});

test("a passing fault and an overflow are left to the host", async () => {
  const upstream = await scripted([fault.rateLimit(3), fault.overflow()]);
  const { ask, fatals } = await relayTo(upstream.url);

  expect((await ask()).headers.get("retry-after")).toBe("3");
  expect((await ask()).raw).toContain("context_length_exceeded");
  expect(fatals).toEqual([]);
});

test.each([401, 500])("a key that the endpoint quotes in a %i does not come back", async (status) => {
  const forms = [KEY, KEY.replace("/", "\\/"), encodeURIComponent(KEY), btoa(KEY)];
  const { ask, fatals } = await relayTo(await answering(status, `{"error":{"message":"bad ${forms.join(" ")}"}}`));

  const seen = JSON.stringify([(await ask()).raw, fatals]);

  expect(seen).toContain("[redacted]");
  expect(seen).not.toMatch(/0123456789|c2stdGVzd/);
});

test.each([
  ["requests", { requests: 2 }],
  ["tokens", { tokens: 20 }],
])("the limit on %s ends the run", async (cause, limits) => {
  const upstream = await scripted([say("1"), say("2"), say("3")]);
  const { ask, fatals } = await relayTo(upstream.url, { limits });

  expect([(await ask()).status, (await ask()).status, (await ask()).status]).toEqual([200, 200, 400]);
  expect(fatals).toMatchObject([{ cause }]);
  expect(upstream.requests).toHaveLength(2);
});

test("a response without usage still counts towards the limit", async () => {
  const { ask, relay } = await relayTo(await answering(200, `: ${"x".repeat(4000)}\n\n`));

  await ask();

  expect(relay.spent.tokens).toBeGreaterThan(1000);
});

test("a host that hangs up ends the request upstream, and not the run", async () => {
  const held = hold(say("never"));
  const { ask, fatals, provider } = await relayTo((await scripted([held])).url);
  const host = new AbortController();

  const answer = ask({ signal: host.signal });
  await held.reached;
  host.abort();
  await expect(answer).rejects.toThrow("aborted");
  await held.closed;

  expect([fatals, provider.problems()]).toEqual([[], []]);
});

test("a recording answers each session in order, and must be used up exactly", async () => {
  const reply = (session, raw) => ({ session, status: 200, raw });
  const recording = [reply("p", ": p1"), reply("c", ": c1"), reply("p", ": p2"), reply("p", ": p3")];
  const { ask, provider } = await start({ live: recordedModel(recording) });
  provider.script("a", [live()]);
  const child = { session: "b", parent: "a" };

  expect([(await ask()).raw, (await ask()).raw, (await ask(child)).raw]).toEqual([": p1", ": p2", ": c1"]);
  expect((await ask(child)).status).toBe(400);

  expect(provider.problems().map(({ message }) => message)).toEqual([
    "The step live() could not answer request 4: the recording has no more replies for this session",
    "The host made no request for reply 4 of the recording.",
  ]);
});

test("a live step with nothing behind it is a problem", async () => {
  const { ask, provider } = await start();
  provider.script("a", [live()]);

  expect((await ask()).raw).toContain("no live model");
  expect(provider.problems()).toHaveLength(1);
});
