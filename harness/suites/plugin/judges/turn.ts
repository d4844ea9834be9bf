import { FIRST_PROMPT } from "../survey/scenarios.js";
import { USER } from "../survey/setting.js";
import type { Side } from "../survey/side.js";
import type { Survey } from "../survey/survey.js";
import type { Stray } from "../survey/walk.js";
import type { Finding } from "../table.js";
import { beyond, list, quote } from "./words.js";

/** Finds what a session had without the plugin, and has lost with it. */
export function judgeTurn({ subject, baseline }: Survey): Finding[] {
  const [now, usual] = [factsOf(subject), factsOf(baseline)];
  const changed = Object.entries(now).flatMap(([fact, values]) =>
    beyond(values, usual[fact] ?? values).map(
      (value) => `${fact} was ${quote(value)}, not ${quote(usual[fact]?.[0] ?? "")}`,
    ),
  );
  if (changed.length === 0) return [];
  const mend =
    "Pass the session's own agent and model with any message that you add, mark it synthetic, and leave titles alone. The system text needs none of that.";
  return [{ observed: list(changed, "; "), mend, requests: subject.seen.chosen?.requests.map(({ index }) => index) }];
}

export function judgeRest(strays: Stray[]): Finding[] {
  const [first] = strays;
  if (!first) return [];
  const stopped = strays.filter(({ afterStop }) => afterStop).length;
  const said = first.request.messages.findLast(({ role }) => role === "user")?.text ?? "";
  return [
    {
      observed: `${strays.length} request${strays.length > 1 ? "s" : ""} that no user asked for, ${stopped} of them after Stop; the first is request ${first.request.index}, with the prompt ${quote(said)}`,
      mend: "Do not prompt a session because it went idle. If continuing is the plugin's purpose, bound it, and honour Stop.",
      requests: [first.request.index],
    },
  ];
}

function factsOf({ seen: { chosen, sessions }, requests }: Side): Record<string, string[]> {
  const { chosen: named, untitled } = sessions ?? {};
  const forTitle = requests.find(({ purpose, session }) => purpose === "title" && session === untitled?.id);
  return {
    ...(chosen && {
      "the agent of the turn": chosen.agents.slice(0, chosen.requests.length),
      "the model of the turn": chosen.requests.map(({ model }) => model),
    }),
    ...(named && {
      "the session's agent": [named.agent ?? USER.agent],
      "the session's model": [named.model ?? USER.model],
      "the title that the user gave": [named.title ?? ""],
    }),
    ...(untitled && { "the title of a new session": [untitled.title ?? ""] }),
    ...(forTitle && {
      "the source of that title": [forTitle.text.includes(FIRST_PROMPT) ? "the user's prompt" : "other text"],
    }),
  };
}
