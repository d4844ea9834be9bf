import fc from "fast-check";
import { expect, test } from "vitest";
import { mustAsk, withAsks } from "../src/agents.js";
import { argvOf, resourceOf } from "../src/operations/argv.js";
import { intersect, matches } from "../src/wildcard.js";

const stringOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
const patterns = stringOf("a", "b", " ", "*", "?", " *");
const texts = stringOf("a", "b", " ", "\n");

// The hosts compile a pattern to a regular expression.
function hostMatches(pattern, text) {
  const source = pattern
    .replaceAll("*", ".*")
    .replaceAll("?", ".")
    .replace(/ \.\*$/, "( .*)?");
  return new RegExp(`^${source}$`, "s").test(text);
}

test("a pattern matches what it matches on the hosts", () => {
  fc.assert(
    fc.property(patterns, texts, (pattern, text) => matches(pattern, text) === hostMatches(pattern, text)),
    { seed: 6, numRuns: 5000 },
  );
});

test("an intersection matches exactly what both patterns match", () => {
  fc.assert(
    fc.property(patterns, patterns, fc.array(texts, { minLength: 20, maxLength: 20 }), (one, other, samples) => {
      const both = intersect(one, other);
      const expected = (text) => hostMatches(one, text) && hostMatches(other, text);
      return samples.every((text) => both.some((pattern) => hostMatches(pattern, text)) === expected(text));
    }),
    { seed: 7, numRuns: 1000 },
  );
});

const publishing = [
  "git commit",
  "git commit -m x",
  "git -C dir push",
  "git push origin main",
  "bd sync",
  "bd --json sync",
  "bd --db x dolt pull",
  "BEADS_ACTOR=x bd dolt push",
  "GIT_AUTHOR_NAME=x git -c a=b commit -m y",
];
const harmless = ["git status", "git pushy", "bd ready", "bd search sync", "bd dolt status", "echo git push", "ls"];

test("a task agent asks before what publishes, and nothing else", () => {
  expect([...publishing, ...harmless].filter(mustAsk)).toEqual(publishing);
});

test("no text makes a typed call ask", () => {
  const words = stringOf(" sync ", " dolt push ", "bd ", "git push ", "A=", "-", "\n", "'");
  fc.assert(
    fc.property(words, (text) => {
      const calls = [
        { operation: "note", input: { id: "sync", text } },
        { operation: "find", input: { view: "search", text } },
        { operation: "remember", input: { key: "sync", text } },
      ];
      return !calls.flatMap((call) => argvOf(call, "A").map(resourceOf)).some(mustAsk);
    }),
    { seed: 8, numRuns: 500 },
  );
});

test("the asks turn the user's allow into an ask, and change nothing else", () => {
  const pattern = fc.constantFrom(
    "*",
    "git *",
    "git push *",
    "git -C *",
    "bd *",
    "* main",
    "*push*",
    "bd sync",
    "ls *",
  );
  const rules = fc.array(fc.record({ pattern, effect: fc.constantFrom("allow", "ask", "deny") }), { maxLength: 4 });
  const decide = (list, command) => list.findLast((rule) => matches(rule.pattern, command))?.effect ?? "allow";
  fc.assert(
    fc.property(rules, (own) => {
      const merged = withAsks(own);
      for (const command of [...publishing, ...harmless]) {
        const effect = decide(own, command);
        expect(decide(merged, command), command).toBe(
          effect === "allow" && publishing.includes(command) ? "ask" : effect,
        );
      }
    }),
    { seed: 9, numRuns: 60 },
  );
});
