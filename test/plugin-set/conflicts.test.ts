import fc from "fast-check";
import { expect, test } from "vitest";
import { fewestThatFail } from "../../harness/check/many/reduce.js";
import { claimsOf, findUndone } from "../../harness/check/many/together.js";
import { recordingWith, request } from "../checks/made.js";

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

function seen(text, tools = [], body = {}, registered = []) {
  const requests = [request({ system: [`You are a coding agent.\n${text}`], body })];
  const histories = [{ name: "conversation", actions: [{ requests }] }];
  return recordingWith({ seen: { conversation: tools }, histories }, { trace: { registered, calls: [] } });
}
const baseline = seen("", ["read", "write"], { temperature: 1 });

test("a plugin claims the names that it adds, and the tools of the host that it replaces", () => {
  const plugin = seen("", ["read", "write", "x"], {}, [{ kind: "tool", name: "write" }]);

  expect(claimsOf(plugin, baseline)).toEqual(['tool "write"', 'tool "x"']);
});

const alone = ["apple", "pear"].map((word) =>
  seen(`Always run the tests.\nToday's word: ${word}`, ["read", "x"], { temperature: 0, seed: word }),
);

test("what a plugin adds both times is undone when its names, settings or text are lost", () => {
  expect(findUndone(alone, baseline, baseline)).toEqual([
    'the tool "x" is gone',
    "the request's temperature is 1, not 0",
    'the model is not sent "Always run the tests."',
  ]);
});

test("nothing is undone when its text is extended, or differs from play to play", () => {
  expect(findUndone(alone, baseline, seen("Always run the tests. And lint.", ["x"], { temperature: 0 }))).toEqual([]);
});
