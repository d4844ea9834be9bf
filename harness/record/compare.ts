// The one engine for what differs: with and without a plugin, between hosts, releases, histories and runs.
import { groupBy } from "../ledger/cells.js";

/** One thing that was seen, in a form that is the same in every run of the same inputs. */
export interface Effect {
  /** Such as `text`, `tool` or `request`. */
  kind: string;
  /** Which one of its kind, such as a tool's name or the place of a text. Several effects may share it. */
  name: string;
  value: string;
}

export interface Change<Item extends Effect = Effect> {
  kind: Item["kind"];
  name: string;
  change: "added" | "removed" | "changed";
  before?: Item;
  after?: Item;
}

/**
 * Sessions interleave by chance, so what both sides have is set aside wherever it stands. The rest is paired in order,
 * name by name.
 */
export function compare<Item extends Effect>(before: Item[], after: Item[]): Change<Item>[] {
  const [lost, gained] = [groupBy(subtract(before, after), placeOf), groupBy(subtract(after, before), placeOf)];
  return [...new Set([...lost.keys(), ...gained.keys()])].flatMap((place) => {
    const [ours = [], theirs = []] = [lost.get(place), gained.get(place)];
    return Array.from({ length: Math.max(ours.length, theirs.length) }, (_, at): Change<Item> => {
      const [one, other] = [ours[at], theirs[at]];
      const { kind, name } = (one ?? other) as Item;
      return { kind, name, change: one && other ? "changed" : one ? "removed" : "added", before: one, after: other };
    });
  });
}

/** Compares with a side that was played twice. What differs between those two is noise, and no change. */
export function compareSteady<Item extends Effect>([first, second]: [Item[], Item[]], after: Item[]): Change<Item>[] {
  const steady = subtract(first, subtract(first, second));
  const spare = groupBy(compare(first, second), placeOf);
  const noisy = subtract(after, steady).filter((effect) => spare.get(placeOf(effect))?.pop());
  return compare(steady, subtract(after, noisy));
}

/** The effects that the other side does not have, or has less often. */
export function subtract<Item extends Effect>(ours: Item[], theirs: Effect[]): Item[] {
  const spare = groupBy(theirs, keyOf);
  return ours.filter((effect) => !spare.get(keyOf(effect))?.pop());
}

/** The effects that the other side does not have even once. */
export function exclude<Item extends Effect>(ours: Item[], theirs: Effect[]): Item[] {
  const known = new Set(theirs.map(keyOf));
  return ours.filter((effect) => !known.has(keyOf(effect)));
}

const placeOf = ({ kind, name }: Pick<Effect, "kind" | "name">): string => `${kind}\0${name}`;
const keyOf = (effect: Effect): string => `${placeOf(effect)}\0${effect.value}`;
