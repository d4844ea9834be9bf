import { repeatedLines } from "../added-text.js";
import { defineWarning } from "../define.js";
import conversation from "../scenarios/conversation.js";
import { quote } from "../words.js";

/** A plugin's own text may repeat a sentence or two on purpose. */
const LEAST_OWN_BYTES = 200;

export default defineWarning(({ plugin, baseline }) => {
  const [text, usual] = [plugin, baseline].map((side) => side.neutral(side.ifPlayed(conversation)?.first?.text ?? ""));
  return findRepeats(text ?? "", usual ?? "");
});

export function findRepeats(text: string, usual: string): string[] {
  const repeated = repeatedLines(text, usual);
  const hostsOwn = repeated.find((line) => usual.includes(line));
  const bytes = Buffer.byteLength(repeated.join("\n"));
  if (!hostsOwn && bytes < LEAST_OWN_BYTES) return [];
  const whose = hostsOwn ? "text that the host already sends, such as AGENTS.md," : "text of the plugin's own";
  return [`${bytes} bytes of ${whose} are sent twice in each request: ${quote(hostsOwn ?? repeated[0] ?? "", 80)}`];
}
