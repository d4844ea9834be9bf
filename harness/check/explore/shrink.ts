// Makes a history smaller while it still shows a finding. Nothing here plays one.
import fc from "fast-check";
import { type Action, type History, isPlayable, type ModelStep, usesIn } from "../../record/actions.js";

type Shows = (history: History) => Promise<boolean>;

/** What stands in for a text of the user's, by the name of its field. */
const PLAIN: Record<string, string> = { text: "Go on.", task: "Look around.", say: "Done." };
const USERS_TEXT = /^(text|task|say|remark|thought|output|content|description|attached\/.*)$/;

/** Leaves out actions, and of an imported history also calls, texts and words. The last action stays. */
export async function shrink(history: History, mostTries: number, shows: Shows): Promise<History> {
  let best = history;
  let tries = 0;
  const keepFewest = async <Item>(items: Item[], keep: (from: History, kept: Item[]) => History) => {
    if (tries >= mostTries) return;
    const from = best;
    const attempt = async (smaller: History) =>
      isPlayable(smaller.actions) ? tries++ < mostTries && shows(smaller) : undefined;
    best = keep(from, await fewest(items, (kept) => attempt(keep(from, kept))));
  };
  await keepFewest(history.actions.slice(0, -1), (from, kept) => ({
    ...from,
    actions: [...kept, ...from.actions.slice(-1)],
  }));
  if (!history.isImported) return best;

  await keepFewest<object>(best.actions.flatMap(partsOf), withParts);
  await keepFewest([...textsIn(best).keys()], (from, kept) =>
    withTexts(from, (text, at, name) => (kept.includes(at) ? text : plainFor(name))),
  );
  for (const [position, whole] of [...textsIn(best).entries()].reverse()) {
    await keepFewest(whole.match(/\S+\s*/g) ?? [], (from, kept) =>
      withTexts(from, (text, at, name) => (at === position ? kept.join("") || plainFor(name) : text)),
    );
  }
  return best;
}

/** Without a limit, fast-check would go through every part of a long text, though none is tried any more. */
const MOST_CANDIDATES = 5000;

/** `shows` gives nothing for items that cannot be tried. No part of what did not show the finding is tried. */
async function fewest<Item>(items: Item[], shows: (kept: Item[]) => Promise<boolean | undefined>): Promise<Item[]> {
  const all = [...items.keys()];
  const pick = (places: number[]) => places.map((at) => items[at] as Item);
  const tooFew: Set<number>[] = [];
  const hides = async (places: number[]): Promise<boolean> => {
    if (places.length === all.length) return false;
    if (tooFew.some((tried) => places.every((at) => tried.has(at)))) return true;
    const isShown = await shows(pick(places));
    if (isShown === false) tooFew.push(new Set(places));
    return !isShown;
  };
  // fast-check would take an error for the finding.
  const errors: unknown[] = [];
  const property = fc.asyncProperty(fc.limitShrink(fc.subarray(all), MOST_CANDIDATES), async (places) =>
    errors.length > 0 ? true : hides(places).catch((error) => errors.push(error) > 0),
  );
  const { counterexample } = await fc.check(property, { examples: [[all]], numRuns: 1 });
  if (errors.length > 0) throw errors[0];
  return pick(counterexample?.[0] ?? all);
}

/** The calls and subagents that a turn can do without. One that was declined or stopped ends its turn. */
const partsOf = (action: Action): object[] =>
  action.kind === "prompt"
    ? [
        ...usesIn(action).filter(({ recorded }) => recorded?.status !== "declined"),
        ...action.steps.slice(0, -1).filter((step) => "subagent" in step),
        ...(action.attached ? [action.attached] : []),
      ]
    : [];

function withParts(history: History, kept: object[]): History {
  const gone = new Set(history.actions.flatMap(partsOf));
  for (const part of kept) gone.delete(part);
  const stepsFor = (step: ModelStep): ModelStep[] => {
    if (!("calls" in step)) return gone.has(step) ? [] : [step];
    const calls = step.calls.filter((use) => !gone.has(use));
    return calls.length > 0 ? [{ ...step, calls }] : [];
  };
  const actions = history.actions.map((action) => {
    if (action.kind !== "prompt") return action;
    const detached = action.attached && gone.has(action.attached) && { files: undefined, attached: undefined };
    return { ...action, ...detached, steps: action.steps.flatMap(stepsFor) };
  });
  return { ...history, actions };
}

const plainFor = (name: string): string => PLAIN[name] ?? "";

function withTexts(history: History, change: (text: string, at: number, name: string) => string): History {
  let at = 0;
  const revive = (name: string, value: unknown) =>
    typeof value === "string" && USERS_TEXT.test(name) && value !== plainFor(name) ? change(value, at++, name) : value;
  return JSON.parse(JSON.stringify(history), revive);
}

function textsIn(history: History): string[] {
  const texts: string[] = [];
  withTexts(history, (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}
