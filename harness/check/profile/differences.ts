// What differs between two profiles.
import type { PluginEffect, Profile } from "../../ledger/profile.js";
import { type Change, compareSteady } from "../../record/compare.js";
import { FAILING, MADE_UP_KEYS, WORKING } from "./places.js";

export type Difference = Change<PluginEffect>;

/** The profiles of one side: of its first play, and of a second where there was one. */
export type Plays = [Profile, Profile?];

/** What only one of a side's two plays shows is noise, and so is what only one side was tried for. */
export function compareProfiles(before: Plays, after: Plays): Difference[] {
  const all = [...before, ...after].flatMap((each) => each ?? []);
  const isCovered = ({ seenIn, madeUp }: PluginEffect) =>
    all.every(({ covers }) => covers.includes(seenIn) && (!madeUp || covers.includes(MADE_UP_KEYS)));
  const effectsOf = ([first, second = first]: Plays): [PluginEffect[], PluginEffect[]] => [
    first.effects.filter(isCovered),
    second.effects.filter(isCovered),
  ];
  const [once = [], again = []] = effectsOf(after).map((effects) => compareSteady(effectsOf(before), effects));
  const steady = once.filter((one) => again.some((other) => keyOf(one) === keyOf(other)));
  // A tool that is new or gone takes its arguments and its description along.
  const wholes = new Set(
    steady.flatMap(({ kind, name, change }) => (change !== "changed" || kind === "tool" ? `${kind} ${name}` : [])),
  );
  return [
    ...steady.filter(({ before: one, after: other }) => !wholes.has((one ?? other)?.partOf ?? "")),
    ...compareCalls(before, after),
  ];
}

/** The tools that both sides have, and that work on only one. */
function compareCalls(before: Plays, after: Plays): Difference[] {
  const always = ([first, second = first]: Plays, { name }: PluginEffect, works: boolean) =>
    [first, second].every(({ effects }) => effects.some((each) => each.name === name && each.works === works));
  return before[0].effects.flatMap((tool): Difference[] => {
    const { kind, name, works } = tool;
    if (works === undefined || !always(before, tool, works) || !always(after, tool, !works)) return [];
    const side = (works: boolean) => ({ ...tool, works, value: works ? WORKING : FAILING });
    return [{ kind, name, change: "changed", before: side(works), after: side(!works) }];
  });
}

const keyOf = ({ kind, name, before, after }: Difference): string =>
  JSON.stringify([kind, name, before?.value, kind === "cost" ? "" : after?.value]);

/** Whether a second play could show otherwise. A tool may come from a server that starts late, but how it is offered is fixed. */
export const mayBeNoise = ({ kind, change, before, after }: Difference): boolean =>
  kind === "tool"
    ? change !== "changed" || before?.works !== after?.works
    : !["argument", "command", "agent", "cost"].includes(kind);

export const shownOf = (effect?: PluginEffect): string => effect?.shown ?? effect?.value ?? "";

/** Two lines, from shortly before the place where they part. */
export function fromDifference(one: string, other: string): [string, string] {
  const start = one.split("").findIndex((character, at) => character !== other[at]);
  const from = (start === -1 ? one.length : start) - 20;
  return from > 0 ? [`…${one.slice(from)}`, `…${other.slice(from)}`] : [one, other];
}
