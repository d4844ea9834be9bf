import { defineCheck, type Finding } from "../../record/check.js";
import { CONVERSATION } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { quote } from "../../record/words.js";
export default defineCheck({
  name: "one system message",
  order: 70,
  why: "Some providers and local models refuse a request with more than one system message, so their users get an error at every turn.",
  expected: "no more system messages than the host sends",
  remedy:
    "On 1.x, append to the system text (`output.system[0] += text`) instead of adding an entry. 2.x joins the entries itself.",
  needs: ["histories"],
  shows: [CONVERSATION],
  judge: ({ plugin, baseline }) =>
    findExtra(plugin.main.requests, Math.max(1, ...baseline.main.requests.map((each) => systemMessages(each).length))),
  judgeHistory: ({ actions }) =>
    actions.flatMap(({ requests }, at) =>
      findExtra(requests, 1).map((finding) => ({
        ...finding,
        ...{ at, key: "extra", assertion: ["expect(turn.requests.at(-1).system).toHaveLength(1);"] },
      })),
    ),
});

function findExtra(requests: SentRequest[], most: number): Finding[] {
  const found = requests.find((request) => systemMessages(request).length > most);
  if (!found) return [];
  const all = systemMessages(found);
  const observed = `request ${found.index} has ${all.length} system messages, the last being ${quote(all.at(-1) ?? "")}`;
  return [{ observed, sessions: [found.session] }];
}

/** Only the chat dialect has system messages; Anthropic's system text may come in any number of blocks. */
function systemMessages({ dialect, system, messages }: SentRequest): string[] {
  if (dialect !== "chat") return [];
  return [...system, ...messages.filter(({ role }) => role === "system").map(({ text }) => text)];
}
