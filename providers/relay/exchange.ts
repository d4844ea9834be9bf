import http, { type IncomingHttpHeaders, type IncomingMessage, type RequestOptions } from "node:http";
import https from "node:https";
import type { Relayed } from "../answers.js";
import { LARGEST_REQUEST, readBody } from "../receive.js";

/** Marks the relay's own refusal, after which nothing more is forwarded. */
export const FATAL_HEADER = "x-assay-fatal";

/** The headers by which a built-in provider knows the host and its session. Go refuses a request without them. */
export const providerHeaders = (headers: IncomingHttpHeaders): Record<string, string> =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      /^(x-opencode-.*|anthropic-beta|user-agent)$/.test(name) ? [[name, String(value)]] : [],
    ),
  );

const PASSED_ON = ["content-type", "retry-after", "retry-after-ms", "location", FATAL_HEADER];

/**
 * Posts JSON and reads the whole response. It has no time limit, unlike `fetch`, because a slow model sends its
 * headers only once it has read the prompt. It follows no redirect, which would take the key elsewhere.
 */
export async function exchange(url: URL, options: RequestOptions, body: string | Buffer): Promise<Relayed> {
  const headers = { "content-type": "application/json", ...options.headers };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const client = url.protocol === "https:" ? https : http;
    client
      .request(url, { ...options, method: "POST", headers, agent: false }, resolve)
      .on("error", reject)
      .end(body);
  });
  const received = await readBody(response);
  if (!received) {
    response.destroy();
    throw new Error(`the response is larger than the limit of ${LARGEST_REQUEST / 2 ** 20} MiB`);
  }
  const kept = Object.entries(response.headers).filter(([name]) => PASSED_ON.includes(name));
  return {
    kind: "relayed",
    status: response.statusCode ?? 0,
    headers: Object.fromEntries(kept.map(([name, value]) => [name, String(value)])),
    body: received.toString(),
  };
}
