import { once } from "node:events";
import { request as plainRequest } from "node:http";
import { text } from "node:stream/consumers";
import { connect } from "node:tls";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { Network, Services } from "../../providers/index.js";
import { fault, say } from "../../providers/steps.js";
import { hear, start, wire } from "./support.js";

/** A network with these services, and a client that goes through its proxy. */
async function worldWith(services, providers = undefined) {
  const { provider } = await start();
  const [ended, errors] = [[], []];
  const listener = new Services({
    services,
    providers,
    scriptUrl: provider.url,
    onEnd: ({ url }, ending, response) => ended.push({ url, ending, response }),
    onError: (_, __, error) => errors.push(error.message),
  });
  const network = await Network.start({ direct: false });
  network.listener = listener;
  onTestFinished(() => network.close());
  const proxy = network.variables("").HTTPS_PROXY;

  async function tunnel({ host, hostname, protocol }, ca = network.authority.certificate) {
    const [, socket] = await once(plainRequest(proxy, { method: "CONNECT", path: host }).end(), "connect");
    return protocol === "https:" ? connect({ socket, host: hostname, ca }) : socket;
  }
  async function send(address, { body, ...options } = {}) {
    const socket = await tunnel(new URL(address));
    const headers = { host: new URL(address).host, ...options.headers };
    const sent = plainRequest(address.replace("https:", "http:"), {
      ...options,
      headers,
      createConnection: () => socket,
    });
    const [response] = await once(sent.end(body), "response");
    return response;
  }
  const read = async (...request) => text(await send(...request));
  return { network, listener, provider, proxy, ended, errors, tunnel, send, read };
}

const echo = async (request) => new Response(`${request.method} ${request.url} ${await request.text()}`);

test.each(["https://a.test/x?y=1", "https://a.test:8443/", "http://a.test/", "https://192.0.2.1/"])(
  "%s reaches its service, with its body",
  async (url) => {
    const { read, listener } = await worldWith({ "A.test": echo, "192.0.2.1": echo });

    expect(await read(url, { method: "PUT", body: "雪" })).toBe(`PUT ${url} 雪`);
    expect(listener.traffic).toMatchObject([{ method: "PUT", url, body: "雪", status: 200 }]);
  },
);

test("plain HTTP reaches its service without a tunnel", async () => {
  const { proxy } = await worldWith({ "a.test": echo });

  const [response] = await once(plainRequest(proxy, { path: "http://a.test/x" }).end(), "response");

  expect(await text(response)).toBe("GET http://a.test/x ");
});

test("the most specific name wins", async () => {
  const names = ["*", "*.a.test", "x.a.test"];
  const { read } = await worldWith(Object.fromEntries(names.map((name) => [name, () => new Response(name)])));

  const answers = ["a.test", "deep.y.a.test", "x.a.test"].map((name) => read(`https://${name}/`));

  expect(await Promise.all(answers)).toEqual(names);
});

test("a stream arrives as it is produced, and the service hears when the client hangs up", async () => {
  let signal = AbortSignal.abort();
  const stream = (request) => {
    signal = request.signal;
    return new Response(new ReadableStream({ start: (controller) => controller.enqueue("first") }));
  };
  const { send, ended } = await worldWith({ "a.test": stream });

  const response = await send("https://a.test/");
  const [chunk] = await once(response, "data");
  response.destroy();
  await once(signal, "abort");

  expect(String(chunk)).toBe("first");
  expect(ended).toMatchObject([{ ending: "answered", response: "first" }]);
});

test("a refusal and a name with no service both drop the connection, and are told apart", async () => {
  const { read, ended, errors, listener } = await worldWith({ "a.test": () => Response.error() });

  await expect(read("https://a.test/")).rejects.toThrow("socket hang up");
  await expect(read("https://b.test/")).rejects.toThrow("socket hang up");

  expect(ended.map(({ ending }) => ending)).toEqual(["dropped", "no-service"]);
  expect([...listener.traffic.map(({ status }) => status), ...errors]).toEqual([0, 0]);
});

test("a silent request is listed at once, and reported when the world closes", async () => {
  let arrive = () => {};
  const arrived = new Promise((resolve) => {
    arrive = () => resolve(undefined);
  });
  const { read, ended, listener, network } = await worldWith({ "a.test": () => new Promise(() => arrive()) });
  const answer = read("https://a.test/");
  await arrived;

  expect([listener.traffic.length, ended.length, listener.close()]).toEqual([1, 0, true]);
  network.disconnect();

  await expect(answer).rejects.toThrow("socket hang up");
  expect(ended).toMatchObject([{ ending: "unanswered" }]);
});

const used = new Response("once");
test.each([
  ["throws", () => JSON.parse("{"), "JSON"],
  ["returns nothing", () => {}, "It returned undefined"],
  ["returns a plain object", () => ({ id: 1 }), "It returned { id: 1 }"],
  ["returns a used response", () => used.text().then(() => used), "already used"],
])("a service that %s is reported", async (_, service, message) => {
  const { read, errors } = await worldWith({ "a.test": service });

  await expect(read("https://a.test/")).rejects.toThrow("socket hang up");

  expect(errors).toEqual([expect.stringContaining(message)]);
});

test("a client that does not trust the authority is still listed", async () => {
  const { tunnel, listener } = await worldWith({ "a.test": echo });

  const [error] = await once(await tunnel(new URL("https://a.test"), []), "error");

  expect(error.code).toBe("UNABLE_TO_VERIFY_LEAF_SIGNATURE");
  await expect.poll(() => listener.traffic).toMatchObject([{ method: "CONNECT", url: "tcp://a.test" }]);
});

test("a name that is looked up is listed, until a request to it comes", async () => {
  const { read, listener } = await worldWith({ "a.test": echo });

  for (const name of ["db.test", "a.test"]) listener.onContact("LOOKUP", name);
  await read("https://a.test/");

  expect(listener.traffic.map(({ url }) => url)).toEqual(["https://a.test/", "dns://db.test"]);
});

test("a client that calls between two cases is dropped, and marks the network", async () => {
  const { read, network } = await worldWith({ "a.test": echo });
  await read("https://a.test/");
  expect(network.hasStrayClients).toBe(false);
  network.disconnect();

  await expect(read("https://a.test/")).rejects.toThrow();

  expect(network.hasStrayClients).toBe(true);
});

const MESSAGES = "https://api.anthropic.com/v1/messages";
const turn = (dialect, wrap = (body) => body) => ({
  method: "POST",
  headers: { "x-session": "a" },
  body: JSON.stringify(wrap(wire(dialect, { messages: [{ role: "user", text: "hi" }] }))),
});

test("the host's own requests are answered and are no traffic, unlike a plugin's to the same address", async () => {
  const { read, send, provider, listener } = await worldWith({}, []);
  provider.script("a", [say("hello"), fault.cut(say("half"))]);

  expect(hear("messages", await read(MESSAGES, turn("messages"))).text).toBe("hello");
  await expect(read(MESSAGES, turn("messages"))).rejects.toThrow();
  expect((await send("https://opencode.ai/console/api/v2/config")).statusCode).toBe(404);
  await expect(read(MESSAGES, { ...turn("messages"), headers: {} })).rejects.toThrow("socket hang up");

  expect(provider.requests.map(({ url }) => url)).toEqual([MESSAGES, MESSAGES]);
  expect(listener.traffic).toMatchObject([{ url: MESSAGES, status: 0 }]);
});

test("the script answers at an unknown address only for a provider that is not built in", async () => {
  const url = "https://other.test/v1/chat/completions";
  const [builtIn, other] = [await worldWith({}, ["openai"]), await worldWith({}, ["other"])];
  other.provider.script("a", [say("hello")]);

  await expect(builtIn.read(url, turn("chat"))).rejects.toThrow("socket hang up");
  expect(hear("chat", await other.read(url, turn("chat"))).text).toBe("hello");
});

test.each([
  ["gzip", (body) => gzipSync(body)],
  // A frame with one block that is not compressed.
  [
    "zstd",
    (body) =>
      Buffer.concat([
        Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, body.length, (body.length << 3) | 1, body.length >> 5, 0]),
        body,
      ]),
  ],
])("a body in %s is read by the script, and listed as text", async (encoding, compress) => {
  const { read, provider, listener } = await worldWith({ "*": (request, { toModel }) => toModel(request) });
  provider.script("a", [say("hello")]);
  const { body, headers } = turn("chat");
  const request = {
    method: "POST",
    headers: { ...headers, "content-encoding": encoding },
    body: compress(Buffer.from(body)),
  };

  expect(hear("chat", await read("https://a.test/chat/completions", request)).text).toBe("hello");
  expect(listener.traffic).toMatchObject([{ body }]);
});

test("a service can hand a request in Code Assist's envelope to the script", async () => {
  const { read, provider } = await worldWith({ "*": (request, { toModel }) => toModel(request) });
  provider.script("a", [say("x")]);
  const wrapped = turn("gemini", (request) => ({ model: "gemini-x", request }));

  const raw = await read("https://assist.test/v1internal:streamGenerateContent?alt=sse", wrapped);

  expect(raw).toContain('{"response":{"candidates":[{"content":{"role":"model","parts":[{"text":"x"}]');
  expect(provider.requests).toMatchObject([{ model: "gemini-x", dialect: "gemini", text: "hi" }]);
});

test("a refresh of OpenAI's token gets new tokens without a service", async () => {
  const { read } = await worldWith({}, []);

  const raw = await read("https://auth.openai.com/oauth/token", { method: "POST", body: "grant_type=refresh_token" });

  expect(JSON.parse(raw)).toMatchObject({ access_token: expect.any(String), expires_in: 3600 });
});
