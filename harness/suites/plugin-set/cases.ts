// The cases of a set: the checks of a plugin, and two more for each of its plugins.
import { inject } from "vitest";
import { expect, type Fixtures, test } from "../../index.js";
import { declareChecks } from "../plugin/cases.js";
import { CHECKS } from "../plugin/registry.js";
import { claimsOf, effectOf, FEWEST_FIGURE, type Seen, undoneIn } from "./effects.js";
import { observe } from "./observe.js";
import { fewestThatFail } from "./reduce.js";

const TIMEOUT_MS = 600_000;

/** What has been seen with each set of plugins, which the cases of one host share. */
type Known = Map<string, Seen>;

export function declareSetChecks(): void {
  // Node imports each plugin by itself, so a set has nothing to add to those checks.
  declareChecks(CHECKS.filter(({ desktopOnly }) => !desktopOnly));
  const all = inject("assay").plugins?.map(({ name }) => name) ?? [];
  const known: Known = new Map();
  for (const [index, name] of all.entries()) {
    if (index > 0) {
      test(`${name} takes no name of another plugin`, { timeout: TIMEOUT_MS }, async (fixtures) => {
        const why =
          "The host keeps one of the two, and says nothing.\nTo fix it: Remove one plugin, or give its part another name";
        conclude(
          await findClashes(fixtures, name, all.slice(0, index), known),
          "each name to belong to one plugin",
          why,
        );
      });
    }
    test(`what ${name} adds is kept`, { timeout: TIMEOUT_MS }, async (fixtures) => {
      const why = `Another plugin overwrites it.\nTo fix it: Change the order of the two, or remove one`;
      conclude(await findUndone(fixtures, name, all, known), `all that ${name} adds alone to be there in the set`, why);
    });
  }
}

async function findClashes(fixtures: Fixtures, name: string, earlier: string[], known: Known): Promise<string[]> {
  const baseline = await seenWith(fixtures, [], known);
  const own = claimsOf(await seenWith(fixtures, [name], known), baseline);
  const clashes = [];
  for (const other of earlier) {
    const shared = claimsOf(await seenWith(fixtures, [other], known), baseline).filter((claim) => own.includes(claim));
    if (shared.length > 0) clashes.push({ other, shared });
  }
  const pair = clashes[0] ? [clashes[0].other, name] : [];
  if (pair.length > 0) fixtures.figure(FEWEST_FIGURE, JSON.stringify(pair));
  // An earlier case may hold the first sight of them, and a failure needs its own evidence.
  for (const plugin of pair) await observe(fixtures, [plugin]);
  return clashes.map(({ other, shared }) => `${other} and ${name} both register the ${shared.join(" and the ")}`);
}

async function findUndone(fixtures: Fixtures, name: string, all: string[], known: Known): Promise<string[]> {
  const baseline = await seenWith(fixtures, [], known);
  const alone = await seenWith(fixtures, [name], known);
  if (undoneIn(await seenWith(fixtures, all, known), effectOf([alone, alone], baseline)).length === 0) return [];
  // What differs from one project to the next, such as the time, is not undone by anyone.
  const before = await observe(fixtures, [name]);
  const together = await observe(fixtures, all);
  const effect = effectOf([before, await observe(fixtures, [name])], baseline);
  const undone = undoneIn(together, effect);
  if (undone.length === 0) return [];
  const beside = (others: string[]) => all.filter((each) => each === name || others.includes(each));
  const undoes = async (others: string[]) => undoneIn(await observe(fixtures, beside(others)), effect).length > 0;
  const others = all.filter((each) => each !== name);
  fixtures.figure(FEWEST_FIGURE, JSON.stringify(beside(await fewestThatFail(others, undoes, 1))));
  return undone.slice(0, 3);
}

async function seenWith(fixtures: Fixtures, names: string[], known: Known): Promise<Seen> {
  const seen = known.get(names.join("\n")) ?? (await observe(fixtures, names));
  known.set(names.join("\n"), seen);
  return seen;
}

function conclude(found: string[], expected: string, why: string): void {
  if (found.length > 0) throw Object.assign(new Error(why), { expected, actual: found.join(";\n") });
  expect(found, expected).toEqual([]);
}
