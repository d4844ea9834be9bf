import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { TLSSocket } from "node:tls";
import { readBody } from "../receive.js";

/** One request that has arrived, and the means to answer it. */
export interface Exchange {
  method: string;
  url: URL;
  headers: Record<string, string>;
  /** Absent where it is past the limit. */
  body: Buffer | undefined;
  /** Aborts when the connection closes. */
  closed: AbortSignal;
  /** Sends a response as it is produced, but for its end. `Response.error()` and a body that fails send none. */
  write(response: Response, onChunk: (chunk: Uint8Array) => void): Promise<"whole" | "broken">;
  /** Ends the response or, if it is broken, drops the connection. */
  end(how: "whole" | "broken"): void;
}

export async function receive(incoming: IncomingMessage, outgoing: ServerResponse): Promise<Exchange> {
  const closed = new AbortController();
  outgoing.once("close", () => closed.abort());
  const origin = `${incoming.socket instanceof TLSSocket ? "https" : "http"}://${incoming.headers.host}`;
  const target = incoming.url ?? "/";
  const headers = Object.entries(incoming.headers).filter(([name]) => !name.startsWith("proxy-"));
  return {
    method: incoming.method ?? "GET",
    url: new URL(target.startsWith("/") ? origin + target : target),
    headers: Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
    body: await readBody(incoming),
    closed: closed.signal,
    write: (response, onChunk) => write(response, outgoing, closed.signal, onChunk),
    end: (how) => void (how === "whole" ? outgoing.end() : outgoing.socket?.destroySoon()),
  };
}

/** The exchange's request as a web `Request`. */
export const toRequest = ({ method, url, headers, body, closed }: Exchange): Request =>
  new Request(url, { method, headers, body: /^(GET|HEAD)$/.test(method) ? null : body, signal: closed });

async function write(
  response: Response,
  outgoing: ServerResponse,
  closed: AbortSignal,
  onChunk: (chunk: Uint8Array) => void,
): Promise<"whole" | "broken"> {
  if (response.type === "error" || closed.aborted) return "broken";
  for (const [name, value] of response.headers) outgoing.appendHeader(name, value);
  // A client sends a request again when a connection that it reused is dropped, which would list it twice.
  outgoing.setHeader("connection", "close").writeHead(response.status).flushHeaders();
  const sink = new WritableStream<Uint8Array | string>({
    async write(chunk) {
      onChunk(Buffer.from(chunk));
      if (!outgoing.write(chunk)) await once(outgoing, "drain", { signal: closed });
    },
  });
  try {
    await response.body?.pipeTo(sink, { signal: closed });
    return "whole";
  } catch {
    return "broken";
  }
}
