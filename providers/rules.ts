import { CODECS, codecAt } from "./dialects/index.js";
import type { Message, ModelRequest } from "./types.js";

type Sent = Pick<ModelRequest, "dialect" | "url" | "body" | "tools" | "messages">;

/** Why the real service would refuse a well-formed request, if it would. */
export function whyRefused(request: Sent): string | undefined {
  const legal = CODECS[request.dialect].toolName;
  const illegal = request.tools.find((tool) => !legal.test(tool.name));
  if (illegal) return `the tool name ${JSON.stringify(illegal.name)} does not match ${legal.source}`;
  const [refused] = refusedSchemas(request);
  return refused ? `in the tool ${refused.tool}, ${refused.reason}` : unpaired(request.messages);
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
