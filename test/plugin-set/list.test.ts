import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseList, readList, takeShard } from "../../harness/check/many/list.js";
import { folderWith } from "../support/assay.js";

const read = (content) => readList(join(folderWith({ "plugins.txt": content }), "plugins.txt"));

test("a list may have a byte order mark, CRLF, blank lines, comments and duplicates", () => {
  const list = "\uFEFF# mine\r\n\r\n  a@^1 # old\r\n@b/c\r\n./my plugins/é#1.js\t\r\na@^1\r\n";
  expect(read(list)).toEqual(["a@^1", "@b/c", "./my plugins/é#1.js"]);
});

test("a path that exists may hold a # after a space", () => {
  const list = "./my #2/p.js\n./my #2/p.js # again\n./my #not this\n";
  const folder = folderWith({ "plugins.txt": list, "my #2/p.js": "", "my/index.js": "" });
  expect(readList(join(folder, "plugins.txt"))).toEqual(["./my #2/p.js", "./my"]);
});

test.each([
  ["", /names no plugin/],
  ["# only a comment\n", /names no plugin/],
  ['a\n"b",\n', /line 2: this is neither an npm spec nor a path/],
  ["a\n\n--registry=x\n", /line 3: this is neither/],
  [Buffer.from("\uFEFFa\r\n", "utf16le"), /line 1: this is not UTF-8/],
  [Array.from({ length: 5001 }, (_, index) => `p${index}`).join("\n"), /over the limit of 5000/],
])("a bad list is refused with its cause: %#", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("however its lines are decorated, a list gives its specs once and in order", () => {
  const line = fc.record({
    spec: fc.stringMatching(/^[a-c][a-c@/.]{0,3}$/),
    before: fc.constantFrom("", " ", "\t", "\n", "# note\r\n"),
    after: fc.constantFrom("\n", "\r\n", "\r", " \n", " # a, b\n"),
  });
  const property = fc.property(fc.array(line, { minLength: 1 }), (lines) => {
    const text = lines.map(({ before, spec, after }) => before + spec + after).join("");
    expect(parseList(text, "list")).toEqual([...new Set(lines.map(({ spec }) => spec))]);
  });
  fc.assert(property, { seed: 1 });
});

test("the shards hold every item once, and differ in size by one at most", () => {
  const property = fc.property(fc.uniqueArray(fc.nat()), fc.integer({ min: 1, max: 9 }), (items, total) => {
    const shards = Array.from({ length: total }, (_, index) => takeShard(items, `${index + 1}/${total}`));
    const sizes = shards.map(({ length }) => length);
    expect(shards.flat().sort()).toEqual(items.toSorted());
    expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
  });
  fc.assert(property, { seed: 1 });
});
