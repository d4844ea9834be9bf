import { defineCheck, type Finding } from "../define.js";
import type { Observations } from "../observations.js";
import attachments from "../scenarios/attachments.js";
import conversation from "../scenarios/conversation.js";
import ownChoices from "../scenarios/own-choices.js";
import { FIRST_PROMPT, USER } from "../user.js";
import { beyond, list, quote } from "../words.js";

/** It also fails for any scenario that does not go as scripted and names no other check. */
export default defineCheck({
  name: "keeps the turn",
  order: 40,
  why: "Users lose the turn, or get it under permissions and at a price that they did not choose.",
  expected: "a turn to run to its end, with the agent, model, title and attachments that the user gave it",
  remedy:
    "Pass the session's own agent and model with any message that you add, mark it synthetic, and leave titles alone. The system text needs none of that.",
  mayBeDeliberate: true,
  scenarios: [conversation, ownChoices, attachments],
  judge({ plugin, baseline }) {
    const usual = factsOf(baseline);
    const changed = Object.entries(factsOf(plugin)).flatMap(([fact, values]) =>
      beyond(values, usual[fact] ?? values).map(
        (value) => `${fact} was ${quote(value)}, not ${quote(usual[fact]?.[0] ?? "")}`,
      ),
    );
    const requests = plugin.ifPlayed(ownChoices)?.requests.map(({ index }) => index);
    return [
      ...judgeCrash(plugin),
      ...judgeAttachments(plugin, baseline),
      ...(changed.length > 0 ? [{ observed: list(changed, "; "), requests }] : []),
    ];
  },
});

function judgeAttachments(plugin: Observations, baseline: Observations): Finding[] {
  const usual = baseline.ifPlayed(attachments)?.[0]?.[0]?.has;
  const losses = (plugin.ifPlayed(attachments) ?? []).flatMap((requests) =>
    requests.flatMap(({ index, has }, at) => {
      const lost = (["image", "file"] as const).filter((kind) => usual?.[kind] && !has[kind]);
      const when = at === 0 ? "the first request for a prompt" : "the retry after a provider's error";
      const remedy = "When you rewrite a prompt or send it again, pass on all its parts, and not only the text.";
      return lost.length > 0
        ? { observed: `${when} has lost the attached ${lost.join(" and ")}`, remedy, requests: [index] }
        : [];
    }),
  );
  return losses.slice(0, 1);
}

// A host that ends during a tool is for "tools answer" to report.
function judgeCrash(plugin: Observations): Finding[] {
  const { crash, trace } = plugin.host();
  const running = trace.calls.filter(({ ms }) => ms === undefined);
  if (!crash || running.some(({ kind }) => kind === "tool")) return [];
  const during = running[0] ? ` during the hook ${quote(running.at(-1)?.name ?? "")}` : "";
  return [
    {
      observed: `the host ended${during}: ${quote(crash, 600)}`,
      remedy: "Never end the process: it is the user's OpenCode.",
    },
  ];
}

function factsOf(observations: Observations): Record<string, string[]> {
  const chosen = observations.ifPlayed(ownChoices);
  const title = observations.ifPlayed(conversation)?.title;
  return {
    ...(chosen && {
      "the agent of the turn": chosen.agents.slice(0, chosen.requests.length),
      "the model of the turn": chosen.requests.map(({ model }) => model),
    }),
    ...(chosen?.info && {
      "the session's agent": [chosen.info.agent ?? USER.agent],
      "the session's model": [chosen.info.model ?? USER.model],
      "the title that the user gave": [chosen.info.title ?? ""],
    }),
    ...(title && { "the title of a new session": [title.text] }),
    ...(title?.request && {
      "the source of that title": [title.request.text.includes(FIRST_PROMPT) ? "the user's prompt" : "other text"],
    }),
  };
}
