import fc from "fast-check";
import { expect, test } from "vitest";
import { findIgnored } from "../../harness/hosts/uptake.js";
import { formatConfig } from "../../harness/hosts/v1/config.js";

const seeded = { seed: 4, numRuns: 500 };
const spell = (permissions) =>
  formatConfig({ model: "a/m", providers: {}, agents: {}, commands: {}, plugins: [], raw: {}, permissions }, "/");

const rule = fc.record({
  tool: fc.constantFrom("read", "edit", "*"),
  pattern: fc.constantFrom("*", "a", "b", "8080"),
  effect: fc.constantFrom("allow", "ask", "deny"),
});

const decide = (rules, tool, resource) =>
  rules.findLast((each) => ["*", tool].includes(each.tool) && ["*", resource].includes(each.pattern))?.effect;

test("rules spelt as a 1.x map decide as the list does, or are refused", () => {
  let spelt = 0;
  const property = fc.property(fc.array(rule, { maxLength: 5 }), (rules) => {
    let map = {};
    try {
      map = JSON.parse(JSON.stringify(spell(rules).permission ?? {}));
    } catch (error) {
      return void expect(error.message).toMatch("cannot keep the rule");
    }
    spelt++;
    const asRead = Object.entries(map).flatMap(([tool, patterns]) =>
      Object.entries(patterns).map(([pattern, effect]) => ({ tool, pattern, effect })),
    );
    for (const tool of ["read", "edit"]) {
      for (const resource of ["a", "b", "8080"])
        expect(decide(asRead, tool, resource)).toBe(decide(rules, tool, resource));
    }
  });
  fc.assert(property, seeded);
  expect(spelt).toBeGreaterThan(seeded.numRuns / 2);
});

test("a config that comes back with more keys was taken up", () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    const written = JSON.parse(JSON.stringify({ value }));
    expect(findIgnored(written, { ...structuredClone(written), added: 1 })).toEqual([]);
  });
  fc.assert(property, seeded);
});

test("a dropped, changed or reordered value is named", () => {
  const written = { agents: { a: { steps: 1 } }, rules: ["first", "second"], model: "m" };

  expect(findIgnored(written, { agents: { a: { steps: 2 } }, rules: ["second", "first"] })).toEqual([
    "agents.a.steps was written as 1, and the host has 2",
    'rules was written as ["first","second"], and the host has ["second","first"]',
    'model was written as "m", and the host has nothing',
  ]);
});
