import { createParser } from "eventsource-parser";
import { onTestFinished } from "vitest";
import { CODECS } from "../../providers/dialects/index.js";
import { startProvider } from "../../providers/index.js";

export const DIALECTS = ["chat", "responses", "messages", "gemini"];

const vocabulary = {
  identify: (headers) => ({
    session: headers["x-session"] ?? null,
    parent: headers["x-parent"] ?? null,
    purpose: headers["x-purpose"] ?? "turn",
  }),
  formatCall: ({ tool, input }) => ({ tool: tool === "shell" ? "bash" : tool, input }),
};

/** A provider, and a client that stands where a host would. */
export async function start(options = {}) {
  const replies = [];
  const provider = await startProvider({ vocabulary, onRequest() {}, onReply: (r) => replies.push(r), ...options });
  onTestFinished(() => provider.close());
  const post = ({ dialect = "chat", session = "a", parent, purpose, text = "hi", body, signal } = {}) =>
    fetch(provider.url + CODECS[dialect].pathFor("m"), {
      method: "POST",
      signal,
      headers: {
        "x-session": session,
        ...(parent && { "x-parent": parent }),
        ...(purpose && { "x-purpose": purpose }),
      },
      body: body ?? JSON.stringify(wire(dialect, { messages: [{ role: "user", text }] })),
    });
  const ask = async (request = {}) => {
    const response = await post(request);
    const raw = await response.text();
    return { status: response.status, headers: response.headers, raw, ...hear(request.dialect ?? "chat", raw) };
  };
  return { provider, replies, post, ask, guards: () => provider.problems().map((problem) => problem.guard) };
}

/** A conversation as a client of each service would send it. */
export function wire(dialect, { model = "m", system = [], messages, tools = [] }) {
  const leading = system.map((content) => ({ role: "system", content }));
  if (dialect === "chat") {
    return {
      model,
      tools: tools.map(({ schema, ...tool }) => ({ type: "function", function: { ...tool, parameters: schema } })),
      messages: [...leading, ...messages.map(chatMessage)],
    };
  }
  if (dialect === "responses") {
    return {
      model,
      tools: tools.map(({ schema, ...tool }) => ({ type: "function", ...tool, parameters: schema })),
      input: [...leading, ...messages.flatMap(responsesItems)],
    };
  }
  if (dialect === "gemini") {
    return {
      systemInstruction: { parts: system.map((text) => ({ text })) },
      tools: [
        { functionDeclarations: tools.map(({ schema, ...tool }) => ({ ...tool, parametersJsonSchema: schema })) },
      ],
      contents: messages.map(geminiContent),
    };
  }
  return {
    model,
    system: system.map((text) => ({ type: "text", text })),
    tools: tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema })),
    messages: messages.map(anthropicMessage),
  };
}

const chatMessage = ({ role, text, calls, callId }) => ({
  role,
  content: text,
  tool_call_id: callId,
  tool_calls: calls?.map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } })),
});

const responsesItems = ({ role, text, calls = [], callId }) => [
  role === "tool"
    ? { type: "function_call_output", call_id: callId, output: text }
    : { role, content: [{ type: role === "user" ? "input_text" : "output_text", text }] },
  ...calls.map(({ id, name, input }) => ({
    type: "function_call",
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  })),
];

const anthropicMessage = ({ role, text, calls = [], callId }) =>
  role === "tool"
    ? { role: "user", content: [{ type: "tool_result", tool_use_id: callId, content: text }] }
    : { role, content: [{ type: "text", text }, ...calls.map((call) => ({ type: "tool_use", ...call }))] };

const geminiContent = ({ role, text, calls = [], callId }) => ({
  role: role === "assistant" ? "model" : "user",
  parts:
    role === "tool"
      ? [{ functionResponse: { id: callId, name: "any", response: { content: text } } }]
      : [{ text }, ...calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }))],
});

/** Puts a stream's deltas together again. */
export function hear(dialect, raw) {
  const heard = { text: "", reasoning: "", calls: [], ended: false, events: [] };
  const onEvent = ({ data }) => data !== "[DONE]" && heard.events.push(JSON.parse(data));
  createParser({ onEvent }).feed(raw);
  for (const event of heard.events) LISTENERS[dialect](event, heard);
  return heard;
}

const LISTENERS = {
  gemini({ candidates: [{ content, finishReason } = {}] = [] }, heard) {
    for (const { text = "", thought, functionCall: call } of content?.parts ?? []) {
      heard[thought ? "reasoning" : "text"] += text;
      if (call) heard.calls.push({ name: call.name, arguments: JSON.stringify(call.args) });
    }
    heard.ended ||= Boolean(finishReason);
  },
  chat({ choices: [{ delta = {}, finish_reason } = {}] = [] }, heard) {
    heard.text += delta.content ?? "";
    heard.reasoning += delta.reasoning_content ?? "";
    for (const { index, function: call } of delta.tool_calls ?? []) {
      heard.calls[index] ??= { name: call.name, arguments: "" };
      heard.calls[index].arguments += call.arguments;
    }
    heard.ended ||= Boolean(finish_reason);
  },
  responses({ type, delta, item }, heard) {
    if (type === "response.output_text.delta") heard.text += delta;
    if (type === "response.reasoning_summary_text.delta") heard.reasoning += delta;
    if (type.endsWith("item.added") && item.name) heard.calls.push({ name: item.name, arguments: "" });
    if (type === "response.function_call_arguments.delta") heard.calls.at(-1).arguments += delta;
    heard.ended ||= type === "response.completed";
  },
  messages({ type, delta, content_block }, heard) {
    heard.text += delta?.text ?? "";
    heard.reasoning += delta?.thinking ?? "";
    if (content_block?.type === "tool_use") heard.calls.push({ name: content_block.name, arguments: "" });
    if (delta?.partial_json) heard.calls.at(-1).arguments += delta.partial_json;
    heard.ended ||= type === "message_stop";
  },
};
