import { z } from "zod";
import { type Completion, DEFAULT_USAGE, type Refusal, type RefusalCause, STATUS, type Usage } from "../answers.js";
import type { Conversation, Message } from "../types.js";
import { type Codec, deltas, type Frame, parseArguments, type Stream } from "./codec.js";
import { whySchemaRefused } from "./gemini-schema.js";

/** Google's generateContent, streamed. */
export const gemini: Codec = {
  dialect: "gemini",
  pathFor: (model) => `/models/${model}:streamGenerateContent?alt=sse`,
  route: /\/models\/([^/]+):streamGenerateContent$/,
  toolName: /^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$/,
  parse,
  refusedSchemas: (body) =>
    declarationsOf(request.parse(body)).flatMap(({ name, ...declaration }) => {
      const reason = whySchemaRefused(declaration);
      return reason ? { tool: name, reason } : [];
    }),
  stream,
  streamError: (message) => ({ data: { error: { code: 503, message, status: "UNAVAILABLE" } } }),
  errorBody,
};

const envelope = z.object({ model: z.string(), request: z.unknown() });
const wrap = ({ data }: Frame): Frame => ({ data: { response: data } });

/** The same inside the envelope of Code Assist, where plugins that sign in with a Google account send it. */
export const codeAssist: Codec = {
  ...gemini,
  route: /\/v1internal:streamGenerateContent$/,
  parse: (body) => parse(envelope.parse(body).request, envelope.parse(body).model),
  refusedSchemas: (body) => gemini.refusedSchemas?.(envelope.parse(body).request) ?? [],
  stream(completion, response) {
    const { content, end } = stream(completion, response);
    return { content: content.map(wrap), end: end.map(wrap) };
  },
};

const STATUS_NAMES: Record<RefusalCause, string> = {
  invalid: "INVALID_ARGUMENT",
  overflow: "INVALID_ARGUMENT",
  auth: "UNAUTHENTICATED",
  "not-found": "NOT_FOUND",
  "too-large": "INVALID_ARGUMENT",
  "rate-limit": "RESOURCE_EXHAUSTED",
  server: "INTERNAL",
};

function errorBody({ cause, message }: Refusal): object {
  return { error: { code: STATUS[cause], message, status: STATUS_NAMES[cause] } };
}

const named = z.object({ id: z.string().nullish(), name: z.string() });

const part = z.looseObject({
  text: z.string().optional(),
  thought: z.boolean().nullish(),
  functionCall: named.extend({ args: z.unknown().optional() }).optional(),
  functionResponse: named.extend({ response: z.looseObject({}) }).optional(),
});
type Part = z.infer<typeof part>;

const declaration = z.object({
  name: z.string(),
  description: z.string().default(""),
  parameters: z.unknown().optional(),
  parametersJsonSchema: z.unknown().optional(),
});

const request = z.object({
  systemInstruction: z.object({ parts: z.array(z.object({ text: z.string() })) }).optional(),
  contents: z.array(z.object({ role: z.enum(["user", "model"]).default("user"), parts: z.array(part) })),
  tools: z.array(z.object({ functionDeclarations: z.array(declaration).default([]) })).default([]),
});

const declarationsOf = ({ tools }: z.infer<typeof request>) => tools.flatMap((tool) => tool.functionDeclarations);

function parse(body: unknown, model = ""): Conversation {
  const parsed = request.parse(body);
  return {
    model,
    system: parsed.systemInstruction?.parts.map(({ text }) => text) ?? [],
    messages: toMessages(parsed.contents),
    tools: declarationsOf(parsed).map(({ name, description, parameters, parametersJsonSchema }) => ({
      name,
      description,
      schema: parameters ?? parametersJsonSchema,
    })),
  };
}

// Ids are optional here. Without one, a result answers the first open call of its name.
function toMessages(contents: z.infer<typeof request>["contents"]): Message[] {
  let count = 0;
  let open: NonNullable<Message["calls"]> = [];
  return contents.flatMap(({ role, parts }): Message[] => {
    const results = parts.flatMap(({ functionResponse: result }): Message[] => {
      if (!result) return [];
      const call = open.find(({ id, name }) => (result.id ? id === result.id : name === result.name));
      open = open.filter((each) => each !== call);
      const { content = result.response } = result.response;
      const text = typeof content === "string" ? content : JSON.stringify(content);
      return [{ role: "tool", text, callId: call?.id ?? result.id ?? result.name }];
    });
    const calls = parts
      .flatMap(({ functionCall }) => functionCall ?? [])
      .map(({ id, name, args = {} }) => ({ id: id ?? `call_${++count}`, name, input: args }));
    if (role === "model") open = calls;
    const texts = parts.flatMap(textOf);
    if (results.length > 0 && texts.length === 0) return results;
    const message: Message = { role: role === "model" ? "assistant" : "user", text: texts.join("\n") };
    return [...results, calls.length > 0 ? { ...message, calls } : message];
  });
}

function textOf({ text, thought, functionCall, functionResponse, ...rest }: Part): string[] {
  if (thought || functionCall || functionResponse) return [];
  return [text ?? `[${Object.keys(rest)[0]}]`];
}

function stream(completion: Completion, { id, model }: { id: string; model: string }): Stream {
  const chunk = (parts: object[], candidate: object = {}, rest: object = {}): Frame => ({
    data: {
      candidates: [{ content: { role: "model", parts }, index: 0, ...candidate }],
      modelVersion: model,
      responseId: id,
      ...rest,
    },
  });
  // A call comes whole, with its arguments parsed. Where they are no JSON, the service sends no call and says so.
  const calls = completion.calls.map(({ id, name, arguments: text }) => ({ id, name, args: parseArguments(text) }));
  const isMalformed = calls.some(({ args }) => typeof args !== "object");
  const parts = calls.map((functionCall, index) => ({ functionCall, thoughtSignature: index ? undefined : SIGNATURE }));
  const finishReason = isMalformed ? "MALFORMED_FUNCTION_CALL" : completion.truncated ? "MAX_TOKENS" : "STOP";
  return {
    content: [
      ...deltas(completion.reasoning ?? "").map((text) => chunk([{ text, thought: true }])),
      ...deltas(completion.text ?? "").map((text) => chunk([{ text }])),
      ...(parts.length > 0 && !isMalformed ? [chunk(parts)] : []),
    ],
    end: [chunk([{ text: "" }], { finishReason }, { usageMetadata: usageOf(completion.usage ?? DEFAULT_USAGE) })],
  };
}

const SIGNATURE = btoa("scripted");

const usageOf = ({ input, output, cached = 0, reasoning = 0 }: Usage) => ({
  promptTokenCount: input,
  cachedContentTokenCount: cached,
  candidatesTokenCount: output - reasoning,
  thoughtsTokenCount: reasoning,
  totalTokenCount: input + output,
});
