import { CODECS } from "./dialects/index.js";
import type { Conversation, Dialect, Message } from "./types.js";

/** Why the real service would refuse a well-formed request, if it would. */
export function objection({ tools, messages }: Conversation, dialect: Dialect): string | undefined {
  const legal = new RegExp(`^[a-zA-Z0-9_-]{1,${CODECS[dialect].longestToolName}}$`);
  const illegal = tools.find((tool) => !legal.test(tool.name));
  if (illegal) return `the tool name ${JSON.stringify(illegal.name)} does not match ${legal.source}`;
  return unpaired(messages);
}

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
