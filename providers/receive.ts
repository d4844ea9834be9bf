import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { type Refusal, refusal } from "./answers.js";
import type { Codec } from "./dialects/codec.js";
import { asksNativeCompaction } from "./dialects/responses.js";
import { decodeBody } from "./encoding.js";
import type { ModelRequest, Vocabulary } from "./types.js";

/** About what the real services accept. */
export const LARGEST_REQUEST = 32 * 2 ** 20;

export const tooLarge = (): Refusal =>
  refusal("too-large", `its body is larger than the limit of ${LARGEST_REQUEST / 2 ** 20} MiB`, {
    connection: "close",
  });

/** A request's body, or nothing as soon as it is known to be past the limit. */
export async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(incoming.headers["content-length"]) > LARGEST_REQUEST) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > LARGEST_REQUEST) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A body without its `content-encoding`. One that cannot be decoded is left as it is. */
export function decoded(body: Buffer, headers: Record<string, string>): Buffer {
  try {
    return decodeBody(body, headers["content-encoding"], LARGEST_REQUEST);
  } catch {
    return body;
  }
}

export interface Arrival {
  index: number;
  url: string;
  headers: Record<string, string>;
  raw: Buffer;
}

/** Brings a request into the one shape that cases see, or says why it has none. */
export function parseRequest(arrival: Arrival, codec: Codec, vocabulary: Vocabulary): ModelRequest | Refusal {
  try {
    const body = JSON.parse(arrival.raw.toString());
    const conversation = codec.parse(body, codec.route.exec(new URL(arrival.url).pathname)?.[1]);
    const origin = vocabulary.identify(arrival.headers, conversation, body);
    // Its items are long texts, so whoever asks whether it includes some words means those texts.
    const includes = (words: string): boolean => conversation.system.some((each) => each.includes(words));
    Object.defineProperty(conversation.system, "includes", { value: includes });
    const text = [...conversation.system, ...conversation.messages.map((message) => message.text)].join("\n");
    const purpose = asksNativeCompaction(body) ? "compaction" : origin.purpose;
    return { ...arrival, ...conversation, ...origin, dialect: codec.dialect, purpose, text, body };
  } catch (error) {
    if (error instanceof SyntaxError) return refusal("invalid", `its body is not JSON: ${error.message}`);
    if (!(error instanceof z.ZodError)) throw error;
    const [issue] = error.issues;
    return refusal("invalid", `its body is no ${codec.dialect} request: ${issue?.path.join(".")}: ${issue?.message}`);
  }
}
