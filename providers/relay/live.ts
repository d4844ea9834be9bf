import { once } from "node:events";
import type { Relayed } from "../answers.js";
import { CODECS } from "../dialects/index.js";
import type { ModelRequest } from "../types.js";
import { exchange, FATAL_HEADER, providerHeaders } from "./exchange.js";

/** What stands behind a `live()` step. */
export interface LiveModel {
  ask(request: ModelRequest, hangUp: AbortSignal): Promise<Relayed>;
  /** Describes each recorded reply that the host did not ask for. */
  unused(): string[];
}

export interface RecordedReply {
  /** The session of the request that it answered, under the id that it had then. */
  session: string | null;
  /** The end of that request's text. */
  asked?: string;
  /** 0 where the host hung up first. */
  status: number;
  raw: string;
}

/** A real model, through the relay that listens on `socket`. */
export const relayedModel = (socket: string): LiveModel => ({
  async ask({ dialect, raw, url: sentTo, headers: sent }, signal) {
    const headers = sentTo.startsWith("https:") ? providerHeaders(sent) : {};
    const url = new URL(CODECS[dialect].pathFor("m"), "http://localhost");
    const response = await exchange(url, { socketPath: socket, signal, headers }, raw);
    if (response.headers[FATAL_HEADER]) throw new Error(response.body);
    return response;
  },
  unused: () => [],
});

/** A real model's replies, again. `restore` puts this run's paths in place of the recorded placeholders. */
export function recordedModel(replies: RecordedReply[], restore = (text: string) => text): LiveModel {
  const recorded = new Map<string | null, RecordedReply[]>(replies.map(({ session }) => [session, []]));
  for (const reply of replies) recorded.get(reply.session)?.push(reply);
  const unpaired = [...recorded.values()];
  const paired = new Map<string | null, RecordedReply[]>();
  // Sessions get new ids on every run. They are known by their first message or, failing that, by their order.
  const pair = ({ messages }: ModelRequest): RecordedReply[] => {
    const message = messages.at(-1)?.text ?? "";
    const alike = unpaired.findIndex(([first]) => {
      const asked = restore(first?.asked ?? "");
      return asked !== "" && (asked.endsWith(message) || message.endsWith(asked));
    });
    return unpaired.splice(Math.max(alike, 0), 1)[0] ?? [];
  };
  return {
    async ask(request, hangUp) {
      if (!paired.has(request.session)) paired.set(request.session, pair(request));
      const reply = paired.get(request.session)?.shift();
      if (!reply) throw new Error("the recording has no more replies for this session");
      if (reply.status === 0) {
        if (!hangUp.aborted) await once(hangUp, "abort");
        throw hangUp.reason;
      }
      const headers = reply.status === 200 ? STREAM : FAULT;
      return { kind: "relayed", status: reply.status, headers, body: restore(reply.raw) };
    },
    unused: () =>
      [...recorded.values()]
        .flat()
        .map((reply) => `The host made no request for reply ${replies.indexOf(reply) + 1} of the recording.`),
  };
}

const STREAM = { "content-type": "text/event-stream" };
const FAULT = { "content-type": "application/json", "retry-after-ms": "1" };
