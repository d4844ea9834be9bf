// What real providers answer with 400. The rules are from errors that their users quote; no provider was asked.
import { z } from "zod";
import { CODECS, codecAt } from "./dialects/index.js";
import { signThinking } from "./dialects/messages.js";
import type { Dialect, Message, ModelRequest } from "./types.js";

type Sent = Pick<ModelRequest, "dialect" | "url" | "model" | "body" | "tools" | "messages">;
type Rule = (request: Sent) => string[];

export interface BrokenRule {
  provider: "Anthropic" | "OpenAI" | "Google";
  /** A sentence on what in the request breaks it. */
  rule: string;
}

/** Every reason for which the provider of a request's dialect and model would refuse it. */
export function findBrokenRules(request: Sent): BrokenRule[] {
  const { provider, models, rules } = PROVIDERS[request.dialect];
  // Other makers speak these dialects too, with rules of their own. At the script's address any model stands for the first.
  const isFirstParty = models.test(request.model) || new URL(request.url).hostname === "127.0.0.1";
  const broken = [...EVERYWHERE, ...(isFirstParty ? rules : [])].flatMap((rule) => rule(request));
  return [
    ...[...new Set(broken)].map((rule) => ({ provider, rule })),
    ...prefill(request).map((rule) => ({ provider: "Anthropic" as const, rule })),
  ];
}

/** The tools whose schema, as the host sent it, Gemini refuses. A request in another dialect has none. */
export const refusedSchemas = ({ url, body }: Pick<Sent, "url" | "body">): { tool: string; reason: string }[] =>
  codecAt(url)?.refusedSchemas?.(body) ?? [];

/** Where a history breaks the rule that every call is answered once, before anything else is said. */
export function unpaired(messages: Message[]): string | undefined {
  let open = new Map<string | undefined, string>();
  for (const message of messages) {
    if (message.role === "tool") {
      if (!open.delete(message.callId)) return `the tool result for ${message.callId} answers no open tool call`;
    } else if (open.size > 0) break;
    else open = new Map(message.calls?.map((call) => [call.id, call.name]));
  }
  const [first] = open;
  return first && `the call ${first[0]} of the tool ${first[1]} has no result`;
}

const EVERYWHERE: Rule[] = [
  // The patterns are in the codecs. Gemini's: diegosouzapw/OmniRoute#13715.
  ({ dialect, tools }) => {
    const legal = CODECS[dialect].toolName;
    const illegal = tools.filter(({ name }) => !legal.test(name));
    return illegal.map(({ name }) => `The tool name ${quote(name)} does not match ${legal.source}.`);
  },
  (request) => refusedSchemas(request).map(({ tool, reason }) => `In the tool ${quote(tool)}, ${reason}.`),
  ({ messages }) => [unpaired(messages) ?? []].flat().map((fault) => `Each call needs one result, and ${fault}.`),
];

const ANTHROPIC: Rule[] = [
  // anomalyco/opencode#35101. White space from the assistant is the model's own, which a bare 1.x sends back.
  // Against this, LibreChat-AI/agents#124 saw such a block accepted beside other text in one message.
  ({ body }) => {
    const { system, messages } = anthropicBody.parse(body);
    const blocks = [...system, ...messages.flatMap(({ role, content }) => (role === "assistant" ? [] : content))];
    return when(
      blocks.some(({ text }) => text?.trim() === ""),
      "A text block holds nothing but white space.",
    );
  },
  // anomalyco/opencode#1279, for both.
  (request) => repeated(callIds(request)).map((id) => `Two tool calls have the id ${quote(id)}.`),
  (request) =>
    callIds(request).flatMap((id) =>
      when(!/^[\w-]+$/.test(id), `The call id ${quote(id)} may hold only letters, digits, "_" and "-".`),
    ),
  // microsoft/vscode#278073
  ({ tools }) => repeated(tools.map(({ name }) => name)).map((name) => `Two tools are named ${quote(name)}.`),
  // anomalyco/opencode#18073
  ({ body }) => {
    const blocks = anthropicBody.parse(body).messages.findLast(({ role }) => role === "assistant")?.content ?? [];
    const isChanged = blocks.some(
      ({ thinking = "", signature }) => signature?.startsWith("scripted-") && signature !== signThinking(thinking),
    );
    return when(isChanged, "A thinking block of the assistant's latest message came back changed.");
  },
  // anomalyco/opencode#1644 and #28930
  ({ model, body }) =>
    when(
      claudeVersion(model) >= 4.1 && body.temperature != null && body.top_p != null,
      "Both temperature and top_p are set, and Claude 4.1 and later take only one.",
    ),
  // griffinmartin/opencode-claude-auth#121
  ({ body }) => {
    const { system, tools, messages } = anthropicBody.parse(body);
    const { length } = [...system, ...tools, ...messages.flatMap(({ content }) => content)].filter(
      (block) => block.cache_control,
    );
    return when(length > 4, `${length} blocks have cache_control, and at most 4 may.`);
  },
];

// anomalyco/opencode#12653 for chat, and openai/codex#14355 for Responses.
const longestCallId =
  (most: number): Rule =>
  (request) =>
    callIds(request).flatMap((id) =>
      when(id.length > most, `The call id ${quote(id)} has more than ${most} characters.`),
    );

// anomalyco/opencode#4909. No report shows this limit in Responses.
const mostTools: Rule = ({ tools: { length } }) =>
  when(length > 128, `The request has ${length} tools, and at most 128 may be offered.`);

const OPENAI = { provider: "OpenAI", models: /(^|\/)(gpt-|o\d|codex)/ } as const;

const PROVIDERS: Record<Dialect, { provider: BrokenRule["provider"]; models: RegExp; rules: Rule[] }> = {
  chat: { ...OPENAI, rules: [longestCallId(40), mostTools] },
  responses: { ...OPENAI, rules: [longestCallId(64)] },
  messages: { provider: "Anthropic", models: /claude/, rules: ANTHROPIC },
  gemini: { provider: "Google", models: /gemini/, rules: [] },
};

// Tarquinen/opencode-dynamic-context-pruning#463, and in another maker's dialect anomalyco/opencode#13768.
function prefill({ model, messages }: Sent): string[] {
  const last = messages.at(-1);
  // The hosts themselves end an agent's last step so (anomalyco/opencode#32548), which no plugin or case can help.
  const isPrefill = last?.role === "assistant" && !last.text.includes("MAXIMUM STEPS REACHED");
  const rule = "The last message is the assistant's, and Claude 4.6 and later need the user's or a tool's result.";
  return when(isPrefill && claudeVersion(model) >= 4.6, rule);
}

/** 4.6 for `claude-opus-4-6` and `claude-opus-4.6`, 4 for `claude-sonnet-4-20250514`, and 0 for another model. */
function claudeVersion(model: string): number {
  const [, major = 0, minor = 0] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/.exec(model) ?? [];
  return Number(`${major}.${minor}`);
}

const block = z.looseObject({
  text: z.string().optional(),
  thinking: z.string().optional(),
  signature: z.string().optional(),
});
const blocks = z.preprocess(
  (value) => (typeof value === "string" ? [{ text: value }] : value),
  z.array(block).catch([]),
);
const anthropicBody = z.object({
  system: blocks.default([]),
  tools: blocks.default([]),
  messages: z.array(z.object({ role: z.string(), content: blocks })).catch([]),
});

const callIds = ({ messages }: Sent): string[] => messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
const repeated = (names: string[]): string[] => names.filter((name, index) => names.indexOf(name) !== index);
const when = (isBroken: boolean, rule: string): string[] => (isBroken ? [rule] : []);
const quote = (text: string): string => JSON.stringify(text);
