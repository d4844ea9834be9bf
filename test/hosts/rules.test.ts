import fc from "fast-check";
import { expect, test } from "vitest";
import { findRestriction, resolve } from "../../harness/hosts/rules.js";
import { matches } from "../../harness/hosts/wildcard.js";

const seeded = { seed: 9, numRuns: 2000 };
const made = (alphabet, maxLength) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength });
const rule = fc.record({
  tool: fc.constantFrom("bash", "b*", "*", "read"),
  pattern: made("ab *", 3),
  effect: fc.constantFrom("allow", "ask", "deny"),
});

test.each([
  ["git *", "git", true],
  ["git *", "git push origin a/b", true],
  ["git *", "github", false],
  ["src/*.ts", "src/deep/er/a b.ts", true],
  ["**/*.env", ".env", false],
  ["a?c", "abc", true],
  ["a?c", "ac", false],
  ["a.c", "abc", false],
  ["src\\*", "src/a", true],
  ["echo *", "echo a\nb", true],
  ["Git *", "git x", false],
])("%j against %j is %s", (pattern, text, expected) => {
  expect(matches(pattern, text)).toBe(expected);
});

test("a pattern matches what a regular expression of the same meaning does", () => {
  const part = (char) => ({ "*": "[^]*", "?": "[^]" })[char] ?? `[${char}]`;
  const expression = (pattern) =>
    [...pattern]
      .map(part)
      .join("")
      .replace(/\[ \]\[\^\]\*$/, "( [^]*)?");
  fc.assert(
    fc.property(made("ab /.*?", 6), made("ab /.*", 8), (pattern, text) => {
      expect(matches(pattern, text)).toBe(new RegExp(`^${expression(pattern)}$`).test(text));
    }),
    seeded,
  );
});

test("a pattern of many stars does not hang", () => {
  expect(matches(`${"*a".repeat(200)}b`, "a".repeat(2000))).toBe(false);
});

test("an appended rule decides what it matches, and changes nothing else", () => {
  fc.assert(
    fc.property(fc.array(rule), rule, made("ab ", 3), (rules, last, resource) => {
      const applies = last.tool !== "read" && matches(last.pattern, resource);
      expect(resolve([...rules, last], "bash", resource)).toBe(applies ? last : resolve(rules, "bash", resource));
    }),
    seeded,
  );
});

test("a restriction is found exactly when some call is not allowed", () => {
  const texts = (length) =>
    length === 0 ? [""] : ["", ...texts(length - 1).flatMap((rest) => [..."ab z"].map((char) => char + rest))];
  const calls = texts(4);
  fc.assert(
    fc.property(fc.array(rule, { maxLength: 5 }), (rules) => {
      const restricted = calls.some((call) => (resolve(rules, "bash", call)?.effect ?? "allow") !== "allow");
      expect(findRestriction(rules, "bash") !== undefined).toBe(restricted);
    }),
    { ...seeded, numRuns: 500 },
  );
});
