import { randomBytes } from "node:crypto";
import { codecAt } from "../dialects/index.js";

/** The host's own providers whose addresses are known here. */
export const BUILT_IN = ["anthropic", "openai", "google", "opencode", "opencode-go"];

/** The host names at which they ask their models. */
const MODEL_HOSTS = [
  "api.anthropic.com",
  "api.openai.com",
  "chatgpt.com",
  "generativelanguage.googleapis.com",
  "opencode.ai",
];

interface Head {
  method: string;
  url: string | URL;
}

/** Whether a request asks a model for a response, in a dialect that the script speaks. */
export const isModelRequest = ({ method, url }: Head): boolean => method === "POST" && codecAt(url) !== undefined;

/** Whether it is the host that asks a model. Unlike a plugin, it names a session. */
export const isHostsModelRequest = (request: Head, headers: Record<string, string>): boolean =>
  isModelRequest(request) && Object.keys(headers).some((name) => /^x-.*session/.test(name));

export const isProviderHost = (name: string): boolean => MODEL_HOSTS.includes(name);

/** The answer to what the host requests for itself, whatever plugins it has. */
export function answerHousekeeping({ method, url }: Head, headers: Record<string, string>): Response | undefined {
  const { hostname, pathname } = new URL(url);
  const isCatalog = hostname === "models.opencode.ai";
  const isAccountConfig = hostname === "opencode.ai" && /^\/console\/api\/(v\d+\/)?config$/.test(pathname);
  if (method === "GET" && (isCatalog || isAccountConfig)) return new Response(null, { status: 404 });
  // 2.x tries OpenAI's WebSocket first, and after this answer sends a POST.
  if (headers.upgrade && isProviderHost(hostname) && codecAt(url)) return new Response(null, { status: 426 });
  return undefined;
}

/** The answer of a built-in provider's sign-in server to the refresh of an expired token. */
export function answerRefresh({ method, url }: Head, body: string): Response | undefined {
  if (method !== "POST" || String(url) !== "https://auth.openai.com/oauth/token") return undefined;
  if (!body.includes("refresh_token")) return undefined;
  const [access_token, refresh_token] = ["access", "refresh"].map(
    (kind) => `${kind}-${randomBytes(8).toString("hex")}`,
  );
  // The host reads the claims of the id token, and checks no signature.
  return Response.json({ access_token, refresh_token, id_token: "e30.e30.", expires_in: 3600 });
}
