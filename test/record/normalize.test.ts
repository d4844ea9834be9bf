import fc from "fast-check";
import { expect, test } from "vitest";
import { normalize, normalizeSnapshot } from "../../harness/record/normalize.js";

fc.configureGlobal({ seed: 1, numRuns: 200 });

const word = fc.stringMatching(/^[g-z]{1,8}$/);
const date = fc.date({ min: new Date("2024-01-01"), max: new Date("2060-01-01"), noInvalidDate: true });
const number = fc.integer({ min: 1, max: 65_535 });
const NOISE = [
  date.map((one) => one.toISOString()),
  date.map((one) => one.toUTCString()),
  date.map((one) => String(one.getTime())),
  fc.uuid(),
  fc.stringMatching(/^ses_\d[a-zA-Z0-9]{25}$/),
  fc.stringMatching(/^[0-9a-f]{40}$/),
  fc.stringMatching(/^\[main [0-9a-f]{7}\]$/),
  number.map((port) => `http://127.0.0.1:${port}/`),
  number.map((pid) => `pid=${pid}`),
];
/** Pieces of two runs: the same word, or the same kind of noise. */
const pieces = fc.array(
  fc.oneof(
    word.map((same) => [same, same]),
    ...NOISE.map((noise) => fc.tuple(noise, noise)),
  ),
);
const textOf = (all, side) => all.map((pair) => pair[side]).join(" ");

test("texts that differ only in noise become the same, and stay so", () => {
  fc.assert(
    fc.property(pieces, (all) => {
      const text = normalize(textOf(all, 0));

      expect(normalize(textOf(all, 1))).toBe(text);
      expect(normalize(text)).toBe(text);
    }),
  );
});

test("words, small numbers and the order of lines are kept", () => {
  const lines = fc.array(fc.oneof(word, number.map(String))).map((all) => all.join("\n"));
  fc.assert(fc.property(lines, (text) => normalize(text) === text));
});

test.each([
  ["JSON", (rows) => JSON.stringify({ rows: rows.map((id) => ({ id, of: rows.map((to) => ({ to })) })) }, null, 2)],
  ["elements", (rows) => `<files>\n${rows.map((row) => `<file>${row}</file>`).join("\n")}\n</files>`],
])("in a listing of %s the order of the rows is noise, and a row is not", (_, list) => {
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 6 }), (rows) => {
      expect(normalize(list(rows.toReversed()))).toBe(normalize(list(rows)));
      expect(normalize(list(rows.with(0, "a")))).not.toBe(normalize(list(rows)));
    }),
  );
});

test("a value that moves to another row is a change", () => {
  const list = (...states) =>
    normalize(
      JSON.stringify(
        states.map((state, id) => ({ id, state })),
        null,
        2,
      ),
    );

  expect(list("open", "closed")).not.toBe(list("closed", "open"));
});

test("a snapshot keeps the placeholders that users have stored, and gets no others", () => {
  const varying =
    "<case-2> <sandbox>/home/a/node_modules/x ses_3f2a9c1b7ffe 2026-03-01T10:11:12Z Sun Mar 01 2026 1772359872345 localhost:80";
  const kept = "ae0e63b 3ca13dc8a3e6 10:11:12 pid=7\n<file>b</file>\n<file>a</file>";

  expect(normalizeSnapshot(varying)).toBe("<case> <packages>/x <id> <date> <date> <date> localhost:<port>");
  expect(normalizeSnapshot(kept)).toBe(kept);
});
