import fc from "fast-check";
import { expect, test } from "vitest";
import { compare, compareSteady, exclude, subtract } from "../../harness/record/compare.js";

fc.configureGlobal({ seed: 1, numRuns: 200 });

const few = fc.constantFrom("a", "b", "c");
const effects = fc.array(fc.record({ kind: fc.constantFrom("text", "tool"), name: few, value: few }));
const sorted = (all) => all.map(({ kind, name, value }) => kind + name + value).sort();
const side = (changes, name) => changes.flatMap((change) => change[name] ?? []);

test("the same effects in any order are no change", () => {
  const reordered = effects.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  fc.assert(fc.property(reordered, ([before, after]) => void expect(compare(before, after)).toEqual([])));
});

test("the changes turn one side into the other, and each is a real one", () => {
  fc.assert(
    fc.property(effects, effects, (before, after) => {
      const changes = compare(before, after);

      expect(sorted([...subtract(before, side(changes, "before")), ...side(changes, "after")])).toEqual(sorted(after));
      expect(subtract(side(changes, "before"), side(changes, "after"))).toEqual(side(changes, "before"));
    }),
  );
});

test("what one direction adds, the other removes", () => {
  const only = (changes, kind) => changes.filter(({ change }) => change === kind);
  fc.assert(
    fc.property(effects, effects, (one, other) => {
      const [added, removed] = [only(compare(one, other), "added"), only(compare(other, one), "removed")];

      expect(sorted(side(added, "after"))).toEqual(sorted(side(removed, "before")));
    }),
  );
});

test("neither play of a side differs from that side, and a side with no noise hides nothing", () => {
  fc.assert(
    fc.property(effects, effects, (first, second) => {
      expect(compareSteady([first, second], first)).toEqual([]);
      expect(compareSteady([first, second], second)).toEqual([]);
      expect(compareSteady([first, first], second)).toEqual(compare(first, second));
    }),
  );
});

test("a repeat is left by subtract, and not by exclude", () => {
  fc.assert(
    fc.property(effects, (all) => {
      expect(subtract([...all, ...all], all)).toHaveLength(all.length);
      expect(exclude([...all, ...all], all)).toEqual([]);
    }),
  );
});
