import type { Conversation, Purpose } from "../../../providers/types.js";

/**
 * Plugins add to the system text of every request, and some replace it. So a title and a compaction are also known by
 * what the host writes into the user's message. Neither offers a tool.
 */
export function purposeOf({ system, messages, tools }: Conversation): Purpose {
  if (tools.length > 0) return "turn";
  const asked = messages.filter(({ role }) => role === "user").map(({ text }) => text);
  const systemHas = (words: string): boolean => system.some((text) => text.includes(words));
  if (asked.some((text) => text.startsWith("Generate a title for this conversation:"))) return "title";
  // The second wording follows a plugin's own compaction prompt.
  const history = /^<conversation>\n|^The following is the conversation history:$/m;
  if (asked.length === 1 && history.test(asked[0] ?? "")) return "compaction";
  if (systemHas("You are a context summarization agent")) return "compaction";
  return systemHas("You are a title generator") ? "title" : "turn";
}
