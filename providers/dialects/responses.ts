import { z } from "zod";
import { type Completion, DEFAULT_USAGE, type FormattedCall, type Usage } from "../answers.js";
import type { Conversation, Message } from "../types.js";
import {
  type Codec,
  contentText,
  deltas,
  type Frame,
  named,
  parseArguments,
  type Stream,
  splitSystem,
} from "./codec.js";
import { openAiError } from "./openai-errors.js";

/** OpenAI's Responses. */
export const responses: Codec = {
  dialect: "responses",
  pathFor: () => "/responses",
  route: /\/responses$/,
  toolName: /^[a-zA-Z0-9_-]{1,64}$/,
  parse,
  stream,
  streamError: (message) =>
    named("error", { sequence_number: 0, error: { type: "server_error", code: "server_error", message, param: null } }),
  errorBody: openAiError,
};

/** Whether a request asks the provider to compact the history itself. */
export const asksNativeCompaction = (body: Record<string, unknown>): boolean =>
  Array.isArray(body.input) && body.input.at(-1)?.type === "compaction_trigger";

const UNDERSTOOD = ["message", "function_call", "function_call_output", "compaction"];

const item = z.union([
  z.object({
    type: z.literal("message").default("message"),
    role: z.enum(["system", "developer", "user", "assistant"]),
    content: contentText,
  }),
  z.object({ type: z.literal("function_call"), call_id: z.string(), name: z.string(), arguments: z.string() }),
  z.object({ type: z.literal("function_call_output"), call_id: z.string(), output: contentText }),
  z.object({ type: z.literal("compaction"), encrypted_content: z.string() }),
  // Reasoning, triggers and the like hold nothing that the other dialects show.
  z.object({ type: z.string().refine((type) => !UNDERSTOOD.includes(type)) }).transform(() => null),
]);

const request = z.object({
  model: z.string(),
  instructions: z.string().nullish(),
  input: z.preprocess(
    (input) => (typeof input === "string" ? [{ role: "user", content: input }] : input),
    item.array(),
  ),
  tools: z
    .array(
      z.object({
        type: z.string(),
        name: z.string().optional(),
        description: z.string().nullish(),
        parameters: z.unknown().optional(),
      }),
    )
    .default([]),
});

function parse(body: unknown): Conversation {
  const { model, instructions, input, tools } = request.parse(body);
  const all: Message[] = instructions ? [{ role: "system", text: instructions }] : [];
  for (const entry of input) if (entry) append(all, entry);
  return {
    model,
    ...splitSystem(all),
    tools: tools.map((tool) => ({
      name: tool.name ?? tool.type,
      description: tool.description ?? "",
      schema: tool.parameters,
    })),
  };
}

function append(all: Message[], entry: NonNullable<z.infer<typeof item>>): void {
  if (entry.type === "message") {
    all.push({ role: entry.role === "developer" ? "system" : entry.role, text: entry.content });
  } else if (entry.type === "function_call_output") {
    all.push({ role: "tool", text: entry.output, callId: entry.call_id });
  } else if (entry.type === "compaction") {
    all.push({ role: "assistant", text: entry.encrypted_content });
  } else {
    // A call is an item of its own here, and part of the assistant's message in the other dialects.
    if (all.at(-1)?.role !== "assistant") all.push({ role: "assistant", text: "" });
    const last = all.at(-1) as Message;
    last.calls ??= [];
    last.calls.push({ id: entry.call_id, name: entry.name, input: parseArguments(entry.arguments) });
  }
}

/** An output item as it is announced, the events that fill it, and the item when it is done. */
interface Output {
  added: { id: string } & Record<string, unknown>;
  events: [type: string, fields: object][];
  done: object;
}

function stream(completion: Completion, { id, model }: { id: string; model: string }): Stream {
  const phase = completion.commentary === undefined ? undefined : "final_answer";
  const outputs = [
    ...(completion.reasoning === undefined ? [] : [reasoningOutput(`rs_${id}`, completion.reasoning)]),
    ...(completion.commentary === undefined ? [] : [textOutput(`msg_${id}c`, completion.commentary, "commentary")]),
    ...(completion.text === undefined ? [] : [textOutput(`msg_${id}`, completion.text, phase)]),
    ...completion.calls.map(callOutput),
    ...(completion.compaction === undefined ? [] : [compactionOutput(`cmp_${id}`, completion.compaction)]),
  ];
  const response = { id: `resp_${id}`, object: "response", created_at: 0, model };
  const status = completion.truncated ? "incomplete" : "completed";
  const finished = {
    ...response,
    status,
    incomplete_details: completion.truncated ? { reason: "max_output_tokens" } : null,
    output: outputs.map((output) => output.done),
    usage: usageOf(completion.usage ?? DEFAULT_USAGE),
  };
  return {
    content: [
      named("response.created", { response: { ...response, status: "in_progress" } }),
      ...outputs.flatMap(frames),
    ],
    end: [named(`response.${status}`, { response: finished })],
  };
}

const frames = ({ added, events, done }: Output, output_index: number): Frame[] => [
  named("response.output_item.added", { output_index, item: added }),
  ...events.map(([type, fields]) => named(`response.${type}`, { item_id: added.id, output_index, ...fields })),
  named("response.output_item.done", { output_index, item: done }),
];

const filled = (type: string, text: string, fields: object = {}): Output["events"] =>
  deltas(text).map((delta) => [`${type}.delta`, { ...fields, delta }]);

function reasoningOutput(id: string, text: string): Output {
  const part = { type: "summary_text", text };
  return {
    added: { type: "reasoning", id, summary: [] },
    events: [
      ["reasoning_summary_part.added", { summary_index: 0, part: { ...part, text: "" } }],
      ...filled("reasoning_summary_text", text, { summary_index: 0 }),
      ["reasoning_summary_part.done", { summary_index: 0, part }],
    ],
    done: { type: "reasoning", id, summary: [part], encrypted_content: "scripted" },
  };
}

function textOutput(id: string, text: string, phase?: string): Output {
  const message = { type: "message", id, role: "assistant", phase };
  return {
    added: { ...message, status: "in_progress", content: [] },
    events: filled("output_text", text, { content_index: 0 }),
    done: { ...message, status: "completed", content: [{ type: "output_text", text, annotations: [] }] },
  };
}

function callOutput(call: FormattedCall): Output {
  const head = { type: "function_call", id: `fc_${call.id}`, call_id: call.id, name: call.name };
  return {
    added: { ...head, status: "in_progress", arguments: "" },
    events: filled("function_call_arguments", call.arguments),
    done: { ...head, status: "completed", arguments: call.arguments },
  };
}

function compactionOutput(id: string, content: string): Output {
  const compaction = { type: "compaction", id, encrypted_content: content };
  return { added: compaction, events: [], done: compaction };
}

const usageOf = ({ input, output, cached = 0, reasoning = 0 }: Usage) => ({
  input_tokens: input,
  output_tokens: output,
  total_tokens: input + output,
  input_tokens_details: { cached_tokens: cached },
  output_tokens_details: { reasoning_tokens: reasoning },
});
