import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { refusal } from "./answers.js";
import type { Codec } from "./dialects/codec.js";
import { codecAt } from "./dialects/index.js";
import { type Decision, MOST_REQUESTS, ScriptedModel } from "./model.js";
import { ADDRESSED } from "./network/to-model.js";
import { listenOnLoopback } from "./ports.js";
import { decoded, parseRequest, readBody, tooLarge } from "./receive.js";
import type { LiveModel } from "./relay/live.js";
import { send } from "./send.js";
import type { Step } from "./step.js";
import type { ModelRequest, Problem, Reply, Vocabulary } from "./types.js";

export interface ProviderOptions {
  vocabulary: Vocabulary;
  /** What answers a `live()` step. */
  live?: LiveModel;
  onRequest(request: ModelRequest): void;
  onReply(reply: Reply): void;
}

export interface Provider {
  /** The base URL for all dialects. */
  url: string;
  requests: ModelRequest[];
  /** Appends to a session's steps. `null` stands for the first unknown top-level session that asks. */
  script(session: string | null, steps: Step[]): void;
  /** Whether a session has been given steps, or has sent a request. */
  knows(session: string): boolean;
  /** Ends a session's turn, so that steps which it left cannot answer the next. */
  finish(session: string | null): void;
  /**
   * From now on a request that no step answers gets a plain answer, and is no problem. With `malformed`, one that a
   * real service would refuse is answered too.
   */
  tolerate(options?: { malformed?: boolean }): void;
  problems(): Problem[];
  declarations(): string[];
  close(): Promise<void>;
}

/** Serves the scripted model on loopback. The token in its URL keeps out a late request of another project. */
export async function startProvider(options: ProviderOptions): Promise<Provider> {
  const model = new ScriptedModel(options.vocabulary, options.live);
  const endpoint: Endpoint = { ...options, model, base: `/${randomBytes(8).toString("hex")}/v1`, requests: [] };
  const serving = new Set<Promise<unknown>>();
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    const served = serve(endpoint, incoming, response).catch((error) => {
      if (!incoming.errored) model.refuse("a request", refusal("server", String(error)));
      response.destroy();
    });
    serving.add(served);
    void served.then(() => serving.delete(served));
  });
  const port = await listenOnLoopback(server);
  return {
    url: `http://127.0.0.1:${port}${endpoint.base}`,
    requests: endpoint.requests,
    script: (session, steps) => model.script.add(session, steps),
    knows: (session) => model.script.knows(session),
    finish: (session) => model.script.finish(session),
    tolerate({ malformed = false } = {}) {
      if (malformed && !model.lenient)
        model.script.declarations.push("requests that a real provider would refuse are answered");
      model.lenient ||= malformed;
      if (!model.tolerant) model.script.declarations.push("requests beyond the script get a plain answer");
      model.tolerant = true;
    },
    problems: () => model.problems(),
    declarations: () => [...model.script.declarations],
    async close() {
      server.close();
      server.closeAllConnections();
      await Promise.all(serving);
    },
  };
}

interface Endpoint extends ProviderOptions {
  model: ScriptedModel;
  base: string;
  requests: ModelRequest[];
}

async function serve(endpoint: Endpoint, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = addressOf(incoming, endpoint.base);
  const codec = url && codecAt(url);
  if (!codec || incoming.method !== "POST") return void response.writeHead(404).end();

  const hangUp = new AbortController();
  response.once("close", () => response.writableEnded || hangUp.abort());
  const request = accept(endpoint, { codec, url }, incoming, await readBody(incoming));
  const accepted = "index" in request ? request : undefined;
  const decided = "index" in request ? endpoint.model.decide(request, hangUp.signal) : request;
  const { label, answer } = await decided;
  const live = answer?.kind === "relayed" ? { live: true } : {};
  const record = (status: number, raw: string) =>
    accepted && endpoint.onReply({ index: accepted.index, step: label, status, raw, ...live });
  if (!answer) return void record(0, "");
  const names = { id: String(accepted?.index), model: accepted?.model ?? "" };
  await send(answer, { response, codec, hangUp: hangUp.signal, record }, names);
}

function addressOf({ url = "", headers }: IncomingMessage, base: string): string | undefined {
  if (url.startsWith(base + ADDRESSED)) return decodeURIComponent(url.slice(base.length + ADDRESSED.length));
  return url.startsWith(`${base}/`) ? `http://${headers.host}${url}` : undefined;
}

function accept(
  endpoint: Endpoint,
  { codec, url }: { codec: Codec; url: string },
  incoming: IncomingMessage,
  raw?: Buffer,
): ModelRequest | Decision {
  const { model, requests } = endpoint;
  if (!raw) return model.refuse("a request", tooLarge());
  // A check that sends a turn for each of a plugin's agents and commands needs more than a case does.
  const most = model.lenient ? 10 * MOST_REQUESTS : MOST_REQUESTS;
  if (requests.length >= most + model.script.size) {
    return model.refuse(
      "a request",
      refusal("invalid", `one project may send ${most} requests more than it has steps`),
    );
  }
  const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
  const request = parseRequest(
    { index: requests.length + 1, url, headers, raw: decoded(raw, headers) },
    codec,
    endpoint.vocabulary,
  );
  if ("kind" in request) return model.refuse("a request", request);
  requests.push(request);
  endpoint.onRequest(request);
  return request;
}
