import { z } from "zod";
import { type Completion, DEFAULT_USAGE, type Usage } from "../answers.js";
import type { Conversation, Message } from "../types.js";
import { type Codec, contentText, deltas, type Frame, parseArguments, type Stream, splitSystem } from "./codec.js";
import { openAiError } from "./openai-errors.js";

/** OpenAI's chat completions. */
export const chat: Codec = {
  dialect: "chat",
  pathFor: () => "/chat/completions",
  route: /\/chat\/completions$/,
  toolName: /^[a-zA-Z0-9_-]{1,64}$/,
  parse,
  stream,
  streamError: (message) => ({ data: openAiError({ cause: "server", message }) }),
  errorBody: openAiError,
};

const message = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: contentText,
  tool_call_id: z.string().optional(),
  tool_calls: z
    .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
    .nullish(),
});

const tool = z.object({ name: z.string(), description: z.string().default(""), parameters: z.unknown().optional() });

const request = z.object({
  model: z.string(),
  messages: z.array(message),
  tools: z.array(z.object({ function: tool })).default([]),
});

function parse(body: unknown): Conversation {
  const { model, messages, tools } = request.parse(body);
  return {
    model,
    ...splitSystem(messages.map(toMessage)),
    tools: tools.map(({ function: { name, description, parameters } }) => ({ name, description, schema: parameters })),
  };
}

function toMessage({ role, content, tool_call_id, tool_calls }: z.infer<typeof message>): Message {
  if (role === "tool") return { role, text: content, callId: tool_call_id };
  const calls = tool_calls?.map(({ id, function: call }) => ({
    id,
    name: call.name,
    input: parseArguments(call.arguments),
  }));
  return { role: role === "developer" ? "system" : role, text: content, ...(calls?.length ? { calls } : {}) };
}

function stream(completion: Completion, { id, model }: { id: string; model: string }): Stream {
  const chunk = (delta: object, finish: string | null = null, rest: object = {}): Frame => ({
    data: {
      id: `chatcmpl-${id}`,
      object: "chat.completion.chunk",
      created: 0,
      model,
      choices: [{ index: 0, delta, finish_reason: finish }],
      ...rest,
    },
  });
  const finish = completion.truncated ? "length" : completion.calls.length > 0 ? "tool_calls" : "stop";
  return {
    content: [
      chunk({ role: "assistant" }),
      ...deltas(completion.reasoning ?? "").map((text) => chunk({ reasoning_content: text })),
      ...deltas(completion.text ?? "").map((content) => chunk({ content })),
      ...completion.calls.flatMap((call, index) => [
        chunk({ tool_calls: [{ index, id: call.id, type: "function", function: { name: call.name, arguments: "" } }] }),
        ...deltas(call.arguments).map((text) => chunk({ tool_calls: [{ index, function: { arguments: text } }] })),
      ]),
    ],
    end: [chunk({}, finish, { usage: usageOf(completion.usage ?? DEFAULT_USAGE) }), { data: "[DONE]" }],
  };
}

const usageOf = ({ input, output, cached = 0, reasoning = 0 }: Usage) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cached },
  completion_tokens_details: { reasoning_tokens: reasoning },
});
