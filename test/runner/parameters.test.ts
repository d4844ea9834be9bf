import fc from "fast-check";
import { expect, test } from "vitest";
import { takenBy } from "../../harness/cases/api/parameters.js";

const functionOf = (source) => new Function(`return ${source}`)();

test.each([
  ["() => open", []],
  ["async ({ cell: { dialect }, open }) => {}", ["cell", "open"]],
  ["({ params = {}, /* } */ open: start }) => {}", ["params", "open"]],
  ['({ "open": start } = {}) => {}', ["open"]],
  ["({ cell: { open } }) => {}", ["cell"]],
  ["({ async method({ open }) {} }).method", ["open"]],
  ["(fixtures) => {}", "any"],
  ["(...args) => {}", "any"],
  ["({ cell, ...rest }) => {}", "any"],
  ['({ ["op" + "en"]: start }) => {}', "any"],
  ["function () { return arguments[0]; }", "any"],
  ["(() => {}).bind(null)", "any"],
  ['Object.assign(({ open }) => {}, { toString: () => "() => {}" })', ["open"]],
])("%s takes %j", (source, taken) => {
  expect(takenBy(functionOf(source))).toEqual(taken);
});

test("the names are those that the function really reads, whatever stands between them", () => {
  const value = fc.constantFrom("", ": {}", ": { a: {} = {} }", " = {}", ' = "}"', " = () => ({})", " /* }) */");
  const names = fc.uniqueArray(fc.constantFrom("open", "cell", "box", "params", "settle"));
  fc.assert(
    fc.property(names, fc.infiniteStream(value), (wanted, values) => {
      const fn = functionOf(`({ ${wanted.map((name) => name + values.next().value).join(",\n")} }) => {}`);
      const read = [];
      fn(new Proxy({}, { get: (_, name) => read.push(name) && {} }));
      expect(takenBy(fn)).toEqual(read);
    }),
    { seed: 1, numRuns: 200 },
  );
});
