import type { Conversation, Purpose } from "../../../providers/types.js";

const ASKS_FOR_SUMMARY = [
  "You MUST summarize the conversation above",
  "Update the existing checkpoint in the conversation above",
  "The previous response did not fill in the required",
];

// A plugin may put text before these, or reword the first sentence.
const ASKS_FOR_TITLE = [
  "You are a title generator",
  "Generate a brief title that would help the user find this conversation later",
  "You name conversations",
  "Reply with a title for it and nothing else",
];

export function purposeOf({ system, messages, tools }: Conversation): Purpose {
  const lastAsked = messages.findLast(({ role }) => role === "user")?.text ?? "";
  if (ASKS_FOR_SUMMARY.some((words) => lastAsked.startsWith(words))) return "compaction";
  const instructions = system.join("\n");
  return tools.length === 0 && ASKS_FOR_TITLE.some((words) => instructions.includes(words)) ? "title" : "turn";
}
