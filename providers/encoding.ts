import { brotliDecompressSync, unzipSync } from "node:zlib";
import { Decompress } from "fzstd";

/** A request's body without its `content-encoding`. It throws for one that is damaged, or grows past the limit. */
export function decodeBody(body: Buffer, encoding: string | undefined, limit: number): Buffer {
  if (encoding === "gzip" || encoding === "deflate") return unzipSync(body, { maxOutputLength: limit });
  if (encoding === "br") return brotliDecompressSync(body, { maxOutputLength: limit });
  if (encoding !== "zstd") return body;
  // 2.1.2 sends this to ChatGPT, and Node 20 cannot read it.
  const chunks: Buffer[] = [];
  let size = 0;
  new Decompress((chunk) => {
    size += chunk.length;
    if (size > limit) throw new RangeError(`it is larger than ${limit} bytes`);
    chunks.push(Buffer.from(chunk));
  }).push(body, true);
  return Buffer.concat(chunks);
}
