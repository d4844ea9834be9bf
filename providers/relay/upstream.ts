import type { Relayed } from "../answers.js";
import { CODECS } from "../dialects/index.js";
import type { Dialect } from "../types.js";
import { exchange } from "./exchange.js";
import type { Inspection } from "./inspect.js";
import { joinDeltas } from "./join.js";

export interface Endpoint {
  /** The base URL, such as `https://api.example.com/v1`. */
  url: string;
  dialect: Dialect;
  model: string;
  key: string;
}

/** Why a live run cannot go on. */
export interface Fatal {
  cause: "key" | "access" | "model" | "quota" | "endpoint" | "requests" | "tokens";
  message: string;
  remedy: string;
}

/** Sends a host's request to the endpoint, with the real model and key. Of the host's headers only `passed` go along. */
export async function forward(
  endpoint: Endpoint,
  body: object,
  signal: AbortSignal,
  passed: Record<string, string> = {},
): Promise<Relayed> {
  const { dialect, model, key } = endpoint;
  const url = new URL(endpoint.url);
  const { pathname, searchParams } = new URL(CODECS[dialect].pathFor(model), url);
  url.pathname = url.pathname.replace(/\/$/, "") + pathname;
  for (const [name, value] of searchParams) url.searchParams.set(name, value);
  const { headers, fields } = {
    chat: { headers: { authorization: `Bearer ${key}` }, fields: { model, stream_options: { include_usage: true } } },
    responses: { headers: { authorization: `Bearer ${key}` }, fields: { model } },
    messages: { headers: { "x-api-key": key, "anthropic-version": "2023-06-01" }, fields: { model } },
    gemini: { headers: { "x-goog-api-key": key }, fields: {} },
  }[dialect];
  const response = await exchange(
    url,
    { headers: { ...passed, ...headers }, signal },
    JSON.stringify({ ...body, ...fields }),
  );
  const values = Object.entries(response.headers).map(([name, value]) => [name, withoutKey(value, key)]);
  const whole = response.headers["content-type"]?.includes("event-stream") ? joinDeltas(response.body) : response.body;
  return { ...response, headers: Object.fromEntries(values), body: withoutKey(whole, key) };
}

// A shorter key, such as the "none" or "x" that a local server takes, turns up in ordinary replies by chance.
const SHORTEST_KEY = 6;

/** Some services quote the key that they refuse. */
export function withoutKey(text: string, key: string): string {
  const escaped = JSON.stringify(key).slice(1, -1);
  const forms = [key, escaped, escaped.replaceAll("/", "\\/"), encodeURIComponent(key), btoa(key).replace(/=+$/, "")];
  return key.length >= SHORTEST_KEY ? forms.reduce((rest, form) => rest.replaceAll(form, "[redacted]"), text) : text;
}

const UNKNOWN_MODEL =
  /model_not_found|(unknown|invalid|no such|not a valid) model|model\b.{0,200}(not found|not exist)/i;

/** The refusals that no retry can fix. */
export function fatalOf(
  { status, headers, body }: Relayed,
  { error }: Inspection,
  { model }: Endpoint,
): Fatal | undefined {
  if (status < 300 && !error) return undefined;
  const names = [error?.type, error?.code];
  const said = `It answered ${status}: "${(error?.message ?? headers.location ?? body).slice(0, 500)}".`;
  const fatal = (cause: Fatal["cause"], what: string, remedy: string) => ({
    cause,
    message: `${what} ${said}`,
    remedy,
  });
  // Gemini refuses a key with 400.
  if (
    status === 401 ||
    names.includes("authentication_error") ||
    names.includes("invalid_api_key") ||
    body.includes('"API_KEY_INVALID"')
  ) {
    return fatal(
      "key",
      "The endpoint refused the key.",
      "Put a valid key into the environment variable that holds it.",
    );
  }
  if (status === 403 || names.includes("permission_error")) {
    return fatal("access", `The key has no access to the model ${model}.`, "Choose another model, or another key.");
  }
  if (status === 402 || names.includes("insufficient_quota")) {
    return fatal("quota", "The key's account has no credit left.", "Add credit, or choose another key.");
  }
  if ((status < 500 && UNKNOWN_MODEL.test(`${error?.code} ${error?.message}`)) || status === 404) {
    const remedy = "Check the model's name, and that the base URL and the dialect are the endpoint's.";
    return fatal("model", `The endpoint does not know the model ${model}.`, remedy);
  }
  if (status >= 300 && status < 400) {
    return fatal("endpoint", "The endpoint redirects, and the key is sent nowhere else.", "Name the final URL.");
  }
  return undefined;
}
