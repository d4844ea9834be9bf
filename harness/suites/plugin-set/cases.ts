// The cases of a set: the checks of a plugin, and two more for each of its plugins.
import { inject } from "vitest";
import { expect, type Fixtures, test } from "../../index.js";
import { declareChecks } from "../plugin/cases.js";
import { CHECKS } from "../plugin/registry.js";
import { claimsOf, effectOf, type Seen, undoneIn } from "./effects.js";
import { observe } from "./observe.js";
import { fewestThatFail } from "./reduce.js";

const TIMEOUT_MS = 600_000;

export function declareSetChecks(): void {
  // Node imports each plugin by itself, so a set has nothing to add to those checks.
  declareChecks(CHECKS.filter(({ desktopOnly }) => !desktopOnly));
  const all = inject("assay").plugins?.map(({ name }) => name) ?? [];
  const known = new Map<string, Seen>();
  const seenWith = async (fixtures: Fixtures, names: string[]): Promise<Seen> => {
    const seen = known.get(names.join("\n")) ?? (await observe(fixtures, names));
    known.set(names.join("\n"), seen);
    return seen;
  };

  for (const [index, name] of all.entries()) {
    if (index > 0) {
      test(`${name} takes no name of another plugin`, { timeout: TIMEOUT_MS }, async (fixtures) => {
        const claims = async (plugin: string) =>
          claimsOf(await seenWith(fixtures, [plugin]), await seenWith(fixtures, []));
        const own = await claims(name);
        const clashes = [];
        for (const other of all.slice(0, index)) {
          const shared = (await claims(other)).filter((claim) => own.includes(claim));
          if (shared.length > 0)
            clashes.push({ other, text: `${other} and ${name} both register the ${shared.join(" and the ")}` });
        }
        if (clashes[0]) {
          fixtures.figure("fewest plugins", JSON.stringify([clashes[0].other, name]));
          await observe(fixtures, [clashes[0].other, name]);
        }
        const why = "The host keeps one of them and says nothing. Remove one plugin, or have it use another name";
        expect(clashes.map(({ text }) => text).join("; "), why).toBe("");
      });
    }

    test(`what ${name} adds is kept`, { timeout: TIMEOUT_MS }, async (fixtures) => {
      const [baseline, alone] = [await seenWith(fixtures, []), await seenWith(fixtures, [name])];
      let undone = undoneIn(await seenWith(fixtures, all), effectOf([alone, alone], baseline));
      if (undone.length > 0) {
        // What differs from one project to the next, such as the time, is not undone by anyone.
        const [before, together, after] = [
          await observe(fixtures, [name]),
          await observe(fixtures, all),
          await observe(fixtures, [name]),
        ];
        const effect = effectOf([before, after], baseline);
        undone = undoneIn(together, effect);
        const beside = (others: string[]) => all.filter((each) => each === name || others.includes(each));
        const undoes = async (others: string[]) => undoneIn(await observe(fixtures, beside(others)), effect).length > 0;
        const others = all.filter((each) => each !== name);
        if (undone.length > 0)
          fixtures.figure("fewest plugins", JSON.stringify(beside(await fewestThatFail(others, undoes, 1))));
      }
      const why = `Another plugin overwrites what ${name} adds. Load ${name} after it, or remove one of them`;
      expect(undone.slice(0, 3).join("; "), why).toBe("");
    });
  }
}
