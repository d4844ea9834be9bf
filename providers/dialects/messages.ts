import { createHash } from "node:crypto";
import { z } from "zod";
import { type Completion, DEFAULT_USAGE, type RefusalCause } from "../answers.js";
import type { Conversation, Message } from "../types.js";
import { type Codec, contentText, deltas, type Frame, named, type Stream } from "./codec.js";

/** Anthropic's Messages. */
export const messages: Codec = {
  dialect: "messages",
  pathFor: () => "/messages",
  route: /\/messages$/,
  toolName: /^[a-zA-Z0-9_-]{1,128}$/,
  parse,
  stream,
  streamError: (message) => named("error", { error: { type: "overloaded_error", message } }),
  errorBody: ({ cause, message }) => ({ type: "error", error: { type: ERROR_TYPES[cause], message } }),
};

const ERROR_TYPES: Record<RefusalCause, string> = {
  invalid: "invalid_request_error",
  overflow: "invalid_request_error",
  auth: "authentication_error",
  "not-found": "not_found_error",
  "too-large": "request_too_large",
  "rate-limit": "rate_limit_error",
  server: "api_error",
};

const UNDERSTOOD = ["text", "tool_use", "tool_result"];
const textBlock = z.object({ type: z.literal("text"), text: z.string() });
const asBlocks = (content: unknown) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

const block = z.union([
  textBlock,
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
  z.object({ type: z.literal("tool_result"), tool_use_id: z.string(), content: contentText }),
  z
    .object({ type: z.string().refine((type) => !UNDERSTOOD.includes(type)) })
    .transform(({ type }) => (type.endsWith("thinking") ? null : { type: "text" as const, text: `[${type}]` })),
]);

const message = z.object({
  role: z.enum(["system", "user", "assistant"]),
  content: z.preprocess(asBlocks, block.array()),
});

const request = z.object({
  model: z.string(),
  system: z.preprocess(asBlocks, textBlock.array().default([])),
  messages: z.array(message),
  tools: z
    .array(z.object({ name: z.string(), description: z.string().default(""), input_schema: z.unknown().optional() }))
    .default([]),
});

function parse(body: unknown): Conversation {
  const parsed = request.parse(body);
  return {
    model: parsed.model,
    system: parsed.system.map(({ text }) => text),
    messages: parsed.messages.flatMap(toMessages),
    tools: parsed.tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
  };
}

// Tool results are blocks of a user's message here, and messages of their own in the other dialects.
function toMessages({ role, content }: z.infer<typeof message>): Message[] {
  const results = content
    .filter((part) => part?.type === "tool_result")
    .map((part): Message => ({ role: "tool", text: part.content, callId: part.tool_use_id }));
  const texts = content.filter((part) => part?.type === "text").map((part) => part.text);
  const calls = content.filter((part) => part?.type === "tool_use").map(({ id, name, input }) => ({ id, name, input }));
  if (results.length > 0 && texts.length === 0) return results;
  return [...results, { role, text: texts.join("\n"), ...(calls.length > 0 ? { calls } : {}) }];
}

interface Block {
  start: object;
  deltas: object[];
}

function stream(completion: Completion, { id, model }: { id: string; model: string }): Stream {
  const { input, output, cached = 0 } = completion.usage ?? DEFAULT_USAGE;
  const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 0 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
  const stop = completion.truncated ? "max_tokens" : completion.calls.length > 0 ? "tool_use" : "end_turn";
  return {
    content: [named("message_start", { message }), ...blocksOf(completion).flatMap(frames)],
    end: [
      named("message_delta", { delta: { stop_reason: stop, stop_sequence: null }, usage: { output_tokens: output } }),
      named("message_stop"),
    ],
  };
}

/** As a real signature does, it shows whether the thinking has come back unchanged. */
export const signThinking = (thinking: string): string =>
  `scripted-${createHash("sha256").update(thinking).digest("hex").slice(0, 8)}`;

function blocksOf({ reasoning, text, calls }: Completion): Block[] {
  const blocks: Block[] = [];
  if (reasoning !== undefined) {
    const thoughts = deltas(reasoning).map((thinking) => ({ type: "thinking_delta", thinking }));
    const signature = { type: "signature_delta", signature: signThinking(reasoning) };
    blocks.push({ start: { type: "thinking", thinking: "" }, deltas: [...thoughts, signature] });
  }
  if (text !== undefined) {
    const parts = deltas(text).map((part) => ({ type: "text_delta", text: part }));
    blocks.push({ start: { type: "text", text: "" }, deltas: parts });
  }
  for (const call of calls) {
    const parts = deltas(call.arguments).map((partial_json) => ({ type: "input_json_delta", partial_json }));
    blocks.push({ start: { type: "tool_use", id: call.id, name: call.name, input: {} }, deltas: parts });
  }
  return blocks;
}

const frames = (block: Block, index: number): Frame[] => [
  named("content_block_start", { index, content_block: block.start }),
  ...block.deltas.map((delta) => named("content_block_delta", { index, delta })),
  named("content_block_stop", { index }),
];
