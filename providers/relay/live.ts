import type { Relayed } from "../answers.js";
import { CODECS } from "../dialects/index.js";
import type { ModelRequest } from "../types.js";
import { exchange, FATAL_HEADER } from "./exchange.js";

/** What stands behind a `live()` step. */
export interface LiveModel {
  ask(request: ModelRequest, hangUp: AbortSignal): Promise<Relayed>;
  /** Describes the recorded replies that no request took. */
  unused(): string[];
}

export interface RecordedReply {
  /** The session of the request that it answered, under the id that it had then. */
  session: string | null;
  status: number;
  raw: string;
}

/** A real model, through the relay that listens on `socket`. */
export const relayedModel = (socket: string): LiveModel => ({
  async ask({ dialect, raw }, signal) {
    const url = new URL(CODECS[dialect].path, "http://localhost");
    const response = await exchange(url, { socketPath: socket, signal }, raw);
    if (response.headers[FATAL_HEADER]) throw new Error(response.body);
    return response;
  },
  unused: () => [],
});

/** A real model's replies, again. Sessions get new ids on every run, so they are paired in order of first request. */
export function recordedModel(replies: RecordedReply[]): LiveModel {
  const recorded = new Map<string | null, RecordedReply[]>(replies.map(({ session }) => [session, []]));
  for (const reply of replies) recorded.get(reply.session)?.push(reply);
  const queues = [...recorded.values()];
  const sessions: (string | null)[] = [];
  return {
    async ask({ session }) {
      if (!sessions.includes(session)) sessions.push(session);
      const reply = queues[sessions.indexOf(session)]?.shift();
      if (!reply) throw new Error("the recording has no more replies for this session");
      const type = reply.status === 200 ? "text/event-stream" : "application/json";
      return { kind: "relayed", status: reply.status, headers: { "content-type": type }, body: reply.raw };
    },
    unused: () => queues.flat().map((reply) => `recorded reply ${replies.indexOf(reply) + 1}`),
  };
}
