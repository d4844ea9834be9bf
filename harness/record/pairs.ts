// Compares the last turn of a history with that of its control, which lacks one action that should not matter.
import { type Action, changesFile, type History, isTurn } from "./actions.js";
import { literal } from "./case-text.js";
import type { HistoryFinding } from "./check.js";
import { type Change, compareSteady } from "./compare.js";
import { effectsOfTurn, PLACES, type Shown, textIn } from "./effects.js";
import { type Played, textOf } from "./recording.js";
import { quote } from "./words.js";

/** The history without these actions, if it has one and ends with a prompt. */
export function without(history: History, isLeftOut: (action: Action, at: number) => boolean): History | undefined {
  const actions = history.actions.filter((action, at) => !isLeftOut(action, at));
  const last = history.actions.at(-1);
  const isPair = actions.length < history.actions.length && last?.kind === "prompt" && actions.at(-1) === last;
  return isPair ? { ...history, actions } : undefined;
}

export interface Difference extends Change<Shown> {
  /** The new turn has a line once more that the session has had already. */
  isRepeat: boolean;
  /** A call of the host's own tools or the turn ended in another way, or earlier messages read otherwise. */
  isBreak: boolean;
  /** It is gone. A line that was there before a file changed does not count, since it may no longer be true. */
  isLost: boolean;
}

/** Gives a finding for each difference. One for which `fails` does not hold may be meant. */
export function judgePair(
  played: Played,
  controls: Played[],
  after: string,
  fails: (difference: Difference) => boolean | undefined,
): HistoryFinding[] {
  const [turn, control, again = control] = [played, ...controls].map(({ history, actions }) => {
    // A plugin's own prompts come when they will, and a session that looped is gone.
    const isCalm = actions.every(({ info, followUps }) => info && followUps.length === 0);
    return isCalm && actions.length === history.actions.length ? actions.at(-1) : undefined;
  });
  if (!turn || !control || !again || !isTurn(turn.action)) return [];
  const usual = effectsOfTurn(control);
  const earlier = new Set(usual.flatMap(({ name, value }) => (name === PLACES.earlier ? value : [])));
  const isOwnCall = turn.action.kind === "prompt" && turn.action.invokes;
  const outdated = played.history.actions.some(changesFile) ? textIn(played.actions[0]?.requests[0]) : [];
  return compareSteady([usual, effectsOfTurn(again)], effectsOfTurn(turn)).flatMap((change) => {
    const { kind, name, before, after: now } = change;
    const isRepeat = name === PLACES.latest && !before && earlier.has(now?.value ?? "");
    const isBreak = name === PLACES.earlier || kind === "outcome" || (kind === "call" && !isOwnCall);
    const isLost = change.change === "removed" && !outdated.some(({ value }) => value === before?.value);
    const level = fails({ ...change, isRepeat, isBreak, isLost });
    if (level === undefined) return [];
    const part = longestSteadyPart((now ?? before)?.shown ?? "");
    const request = control.requests.findLast(({ session }) => session === control.session);
    const times = request && part ? textOf(request).split(part).length - 1 : 0;
    const assertions: Record<string, string> = {
      text: `expect(turn.requests.at(-1).text.split(${literal(part)}).length - 1).toBe(${times});`,
      tool: `expect(turn.requests.at(-1).tools.some(({ name }) => name === ${literal(name)})).toBe(${!now});`,
      setting: `expect(turn.requests.at(-1).body[${literal(name)}]).toEqual(${before?.value});`,
      call: `expect(turn.calls.map(({ status }) => status)).toEqual(${literal(control.calls.map(({ status }) => status))});`,
    };
    return {
      observed: `after ${after}, ${describe(change, isRepeat)}`,
      mayBeMeant: !level,
      at: played.actions.length - 1,
      key: JSON.stringify([kind, name, before?.value, now?.value]),
      sessions: [turn.session, control.session],
      assertion: [assertions[kind] ?? `expect(turn.outcome).toBe(${literal(control.outcome)});`],
    };
  });
}

function describe({ kind, name, before, after }: Change<Shown>, isRepeat: boolean): string {
  if (kind === "tool") return `the model is ${after ? "also" : "no longer"} offered the tool ${quote(name)}`;
  if (kind === "setting") return `the request's ${name} is ${after?.value ?? "unset"}, not ${before?.value ?? "unset"}`;
  if (kind === "outcome") return `the next turn is ${after?.value}, not ${before?.value}`;
  if (kind === "call") {
    const output = after && after.value !== "completed" ? `: ${quote(after.shown)}` : "";
    return `a call of ${name} ends as ${after?.value ?? "not made"}, not as ${before?.value ?? "not made"}${output}`;
  }
  if (isRepeat) return `the model is told once more: ${quote(after?.shown ?? "")}`;
  if (before && after) return `${name} has ${quote(after.shown)} in place of ${quote(before.shown)}`;
  return `${name} ${after ? "has" : "lacks"} ${quote((after ?? before)?.shown ?? "")}`;
}

// A case runs in another folder and at another time.
const longestSteadyPart = (line: string): string =>
  line.split(/<[\w-]+>\S*|\S*\d\S*/).sort((one, other) => other.length - one.length)[0] ?? "";
