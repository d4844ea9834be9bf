import { type IncomingMessage, request as post } from "node:http";
import { Readable } from "node:stream";

/** Where a scripted model takes a request that was sent to a real address. */
export const ADDRESSED = "/at/";

/** Has the scripted model at `scriptUrl` answer a request, which keeps its own address and headers. */
export async function toModel(scriptUrl: string, request: Request): Promise<Response> {
  const body = Buffer.from(await request.arrayBuffer());
  const { "transfer-encoding": _, ...sent } = Object.fromEntries(request.headers);
  const options = { method: request.method, agent: false, signal: request.signal };
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const headers = { ...sent, "content-length": body.length };
    post(scriptUrl + ADDRESSED + encodeURIComponent(request.url), { ...options, headers }, resolve)
      .on("error", reject)
      .end(body);
  });
  const kept = Object.entries(answer.headers).filter(
    ([name]) => !/^(connection|keep-alive|transfer-encoding)$/.test(name),
  );
  const headers = kept.map(([name, value]): [string, string] => [name, String(value)]);
  return new Response(Readable.toWeb(answer) as ReadableStream, { status: answer.statusCode, headers });
}
