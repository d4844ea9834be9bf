import fc from "fast-check";
import { expect, test } from "vitest";
import { whyInvalid } from "../../harness/driver/options.js";
import { trafficEvent } from "../../harness/driver/traffic.js";

const eventOf = ({ response = "", ...request }) =>
  trafficEvent(
    { method: "GET", url: "https://a.test/", headers: {}, body: "", status: 200, ...request },
    "answered",
    response,
  );

test("a secret is kept out of the ledger, wherever a request or its response has it", () => {
  const places = (secret) => [
    { headers: { authorization: `Bearer ${secret}` }, response: `bad key ${secret}` },
    { headers: { "x-api-key": secret }, url: `https://a.test/${encodeURIComponent(secret)}` },
    { headers: { cookie: `id=${secret}` } },
    { url: `https://a.test/?page=1&api_key=${encodeURIComponent(secret)}` },
    { body: `grant_type=x&refresh_token=${encodeURIComponent(secret)}` },
    { body: JSON.stringify({ user: { password: secret } }, null, 2) },
    { response: `data: {"accessToken":"${secret}"}` },
  ];
  const property = fc.property(fc.stringMatching(/^[A-Za-z0-9+/_-]{8,40}$/), (tail) => {
    for (const place of places(`S3CRET${tail}`)) expect(JSON.stringify(eventOf(place))).not.toContain("S3CRET");
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});

test("all else is kept", () => {
  const event = eventOf({
    url: "https://a.test/?page=2&token=t",
    headers: { authorization: "Bearer abc", accept: "*/*" },
    body: '{"title":"a key","max_tokens":5,"code":"E42"}',
  });

  expect(event).toMatchObject({
    url: "https://a.test/?page=2&token=<redacted>",
    headers: "accept: */*\nauthorization: Bearer <redacted>",
    body: '{"title":"a key","max_tokens":5,"code":"E42"}',
  });
});

test.each([
  [{ services: { "https://a.test": () => {} } }, "no scheme, port or path"],
  [{ services: { "localhost:3000": () => {} } }, "Loopback addresses are not played"],
  [{ services: { "a.test": new Response() } }, "A service is a function"],
  [{ credentials: { openai: { access: "a" } } }, "OAuth tokens as { access, refresh, expires }"],
  [{ credentials: { openai: undefined } }, "Give a key as a string"],
])("open(%o) is refused", (options, message) => {
  expect(whyInvalid(options)).toContain(message);
});
