import fc from "fast-check";
import { expect, test } from "vitest";
import { claimsOf, effectOf, undoneIn } from "../../harness/suites/plugin-set/effects.js";
import { fewestThatFail } from "../../harness/suites/plugin-set/reduce.js";

test("a set is reduced to exactly the plugins that the failure needs, in order, with no set tried twice", async () => {
  const plugins = Array.from({ length: 20 }, (_, index) => `p${index}`);
  const property = fc.asyncProperty(fc.subarray(plugins, { minLength: 2, maxLength: 5 }), async (needed) => {
    const tried = [];
    const fails = async (set) => tried.push(set.join()) > 0 && needed.every((plugin) => set.includes(plugin));
    expect(await fewestThatFail(plugins, fails)).toEqual(needed);
    expect(new Set(tried).size).toBe(tried.length);
    if (needed.length === 2) expect(tried.length).toBeLessThan(20);
  });
  await fc.assert(property, { seed: 1 });
});

test("where several sets pass a limit, the smallest is named", async () => {
  const tools = { a: 100, b: 100, c: 50, d: 50, e: 50 };
  const isOver = async (set) => set.reduce((sum, name) => sum + tools[name], 0) > 128;
  expect(await fewestThatFail(Object.keys(tools), isOver)).toHaveLength(2);
});

const seen = (text, names = [], settings = {}) => ({
  text: `You are a coding agent.\n${text}`,
  names,
  settings,
  ownTools: [],
});
const baseline = seen("", ["read", "write"], { temperature: "1" });

test("a plugin claims the names that it adds, and the tools of the host that it replaces", () => {
  expect(claimsOf({ ...seen("", ["read", "write", "x"]), ownTools: ["write"] }, baseline)).toEqual(["write", "x"]);
});

test("a plugin's effect is what it changes both times", () => {
  const run = (word) =>
    seen(`Always run the tests.\nToday's word: ${word}`, ["read", "x"], { temperature: "0", seed: word });
  expect(effectOf([run("apple"), run("pear")], baseline)).toEqual({
    names: ["x"],
    settings: { temperature: "0" },
    lines: ["Always run the tests."],
  });
});

test("an effect is undone when its names, settings or text are lost, and not when its text is extended", () => {
  const effect = { names: ['agent "x"'], settings: { temperature: "0" }, lines: ["Always run the tests."] };
  expect(undoneIn(seen("Always run the tests. And lint.", ['agent "x"'], { temperature: "0" }), effect)).toEqual([]);
  expect(undoneIn(baseline, effect)).toEqual([
    'the agent "x" is gone',
    "temperature is 1, not 0",
    'the model is not sent "Always run the tests."',
  ]);
});
