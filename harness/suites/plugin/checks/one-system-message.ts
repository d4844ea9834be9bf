import type { ModelRequest } from "../../../index.js";
import { defineCheck, type Finding } from "../define.js";
import conversation from "../scenarios/conversation.js";
import delegation from "../scenarios/delegation.js";
import { quote } from "../words.js";

type Request = Pick<ModelRequest, "index" | "dialect" | "system" | "messages">;

export default defineCheck({
  name: "one system message",
  order: 70,
  why: "Strict providers and chat templates refuse the request.",
  expected: "no more system messages than the host sends",
  remedy: "Append to the system text that is there (`output.system[0] += text` on 1.x) instead of adding an entry.",
  scenarios: [conversation, delegation],
  judge: ({ plugin, baseline }) => judgeSystem(plugin.requests, baseline.requests),
});

/** Only the chat dialect has system messages; Anthropic's system text may come in any number of blocks. */
export function judgeSystem(requests: Request[], baseline: Request[]): Finding[] {
  const usual = Math.max(1, ...baseline.map((request) => systemMessages(request).length));
  const found = requests.find((request) => systemMessages(request).length > usual);
  if (!found) return [];
  const all = systemMessages(found);
  return [
    {
      observed: `request ${found.index} has ${all.length} system messages, the last being ${quote(all.at(-1) ?? "")}`,
      requests: [found.index],
    },
  ];
}

function systemMessages({ dialect, system, messages }: Request): string[] {
  if (dialect !== "chat") return [];
  return [...system, ...messages.filter(({ role }) => role === "system").map(({ text }) => text)];
}
