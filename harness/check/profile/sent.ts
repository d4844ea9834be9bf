// The text and the settings that a plugin adds to requests, and what that costs.
import { withoutNotices } from "../../hosts/tool-catalog.js";
import type { PluginEffect } from "../../ledger/profile.js";
import type { Sides } from "../../record/check.js";
import { exclude } from "../../record/compare.js";
import { effectsOfRequest } from "../../record/effects.js";
import { addedParts, CONVERSATION, firstRequestOf, playedIn, type Recording, textOf } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { beyond } from "../../record/words.js";
import { EVERY_SCENARIO, PROVIDER_PLACES, TEXT_PLACES, TO_DOS } from "./places.js";
import { ownLines, textEffects } from "./text.js";

const BYTES_IN_A_TOKEN = 4;

const compaction = (side: Recording) => playedIn(side, "compaction")?.actions ?? [];

const REQUESTS: Record<string, (side: Recording) => SentRequest | undefined> = {
  [TEXT_PLACES.subagent]: (side) => playedIn(side, "delegation")?.actions[0]?.requests.find(({ parent }) => parent),
  [TEXT_PLACES.compaction]: (side) => compaction(side).find(({ action }) => action.kind === "compaction")?.requests[0],
  [TEXT_PLACES.compacted]: (side) => compaction(side).at(-1)?.requests[0],
};

export const findSent = (sides: Sides): PluginEffect[] => [
  ...findSettings(sides),
  ...findText(sides),
  ...findPrompts(sides.plugin),
  ...findCost(sides),
];

/** What every turn gets is not named again for the other places. */
function findText(sides: Sides): PluginEffect[] {
  const { plugin, baseline } = sides;
  const { agents } = addedParts(plugin.main.parts, baseline.main.parts);
  // A tool's result is for the probes, and an agent's prompt belongs to the agent.
  const read = (request: SentRequest) =>
    withoutNotices(textOf({ ...request, messages: request.messages.filter(({ role }) => role !== "tool") }));
  const turns = (side: Recording) => playedIn(side, CONVERSATION)?.actions.flatMap(({ requests }) => requests) ?? [];
  const inTurns = turns(plugin).map(read).join("\n");
  const usual = [...turns(baseline).map(read), ...agents.map(({ prompt }) => prompt ?? "")].join("\n");
  const findIn = (place: string, find: (side: Recording) => SentRequest | undefined) => {
    const [request, without] = [find(plugin), find(baseline)];
    const lines = request && without ? ownLines(read(request), [read(without), usual, inTurns].join("\n")) : [];
    return textEffects(place, lines.join("\n"), { seenIn: "histories" });
  };
  const byProvider = [...PROVIDER_PLACES].map(([place, provider]) => findIn(place, (side) => sentTo(provider, side)));
  // What they all get comes of the prompt, not of the model.
  const isCommon = ({ value }: PluginEffect) => byProvider.every((own) => own.some((each) => each.value === value));
  return [
    ...textEffects(TEXT_PLACES.turn, ownLines(inTurns, usual).join("\n"), { seenIn: CONVERSATION }),
    ...Object.entries(REQUESTS).flatMap(([place, find]) => findIn(place, find)),
    ...byProvider.flat().filter((effect) => !isCommon(effect)),
  ];
}

const sentTo = (provider: string, { histories }: Recording): SentRequest | undefined =>
  histories.find(({ history }) => history.session?.model?.startsWith(`${provider}/`))?.actions[0]?.requests[0];

function findPrompts({ histories, main }: Recording): PluginEffect[] {
  const prompting = histories.filter(({ actions }) => actions.some(({ followUps }) => followUps.length > 0));
  const hasToDos = prompting.every(({ history }) => JSON.stringify(history).includes('"todowrite"'));
  const happens = (name: string, seenIn: string): PluginEffect => ({ kind: "text", name, value: "", seenIn });
  return [
    ...(prompting.length > 0 ? [happens(TEXT_PLACES.prompt, hasToDos ? TO_DOS : EVERY_SCENARIO)] : []),
    ...(main.toasts > 0 ? [happens(TEXT_PLACES.toast, EVERY_SCENARIO)] : []),
  ];
}

function findSettings({ plugin, baseline }: Sides): PluginEffect[] {
  const [request, usual] = [firstRequestOf(plugin), firstRequestOf(baseline)];
  if (!request || !usual) return [];
  const settings = (each: SentRequest) => effectsOfRequest(each).filter(({ kind }) => kind === "setting");
  const setting = (name: string, value = ""): PluginEffect => ({ kind: "setting", name, value, seenIn: CONVERSATION });
  const hidden = beyond(baseline.seen.conversation ?? [], plugin.seen.conversation ?? []);
  return [
    ...exclude(settings(request), settings(usual)).map(({ name, value }) => setting(name, value)),
    // A header's value may be a key.
    ...beyond(Object.keys(request.headers), Object.keys(usual.headers)).map((name) => setting(`the header ${name}`)),
    ...hidden.map((name) => setting(`no tool ${name}`)),
  ];
}

function findCost({ plugin, baseline }: Sides): PluginEffect[] {
  const [bytes = 0, usual = 0] = [firstRequestOf(plugin), firstRequestOf(baseline)].map((request) =>
    request ? Buffer.byteLength(textOf(request) + JSON.stringify(request.tools)) : 0,
  );
  const tokens = Math.round((bytes - usual) / BYTES_IN_A_TOKEN);
  return bytes && usual
    ? [{ kind: "cost", name: "tokens in a request", value: String(tokens), seenIn: CONVERSATION }]
    : [];
}
