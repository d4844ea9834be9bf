import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { type Answer, type Completion, STATUS } from "./answers.js";
import { type Codec, serialize } from "./dialects/codec.js";

export interface Channel {
  response: ServerResponse;
  codec: Codec;
  hangUp: AbortSignal;
  /** Called once, before the last bytes leave, so that the record of a reply precedes what the host does with it. */
  record(status: number, raw: string): void;
}

export async function send(answer: Answer, channel: Channel, names: { id: string; model: string }): Promise<void> {
  if (answer.kind === "completion") return stream(answer, channel, names);
  if (answer.kind === "relayed") return whole(channel, answer.status, answer.headers, answer.body);
  const headers = { "content-type": "application/json", ...answer.headers };
  whole(channel, STATUS[answer.cause], headers, JSON.stringify(channel.codec.errorBody(answer)));
}

function whole({ response, record }: Channel, status: number, headers: Record<string, string>, body: string): void {
  record(status, body);
  response.writeHead(status, headers).end(body);
}

async function stream(completion: Completion, channel: Channel, names: { id: string; model: string }): Promise<void> {
  const { response, codec, hangUp, record } = channel;
  const frames = codec.stream(completion, names);
  const content = frames.content.map(serialize).join("");
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" }).write(content);
  if (completion.pause) await completion.pause;
  if (completion.fault === "stall" && !hangUp.aborted) await once(hangUp, "abort");
  if (completion.fault === "cut" || hangUp.aborted) {
    record(200, content);
    // The content still arrives, but the chunk that ends the body never does.
    response.socket?.destroySoon();
    return;
  }
  const end = completion.fault === "error" ? [codec.streamError("The server is overloaded.")] : frames.end;
  const ending = end.map(serialize).join("");
  record(200, content + ending);
  response.end(ending);
}
