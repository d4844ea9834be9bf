import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { argvOf, resourceOf } from "../src/operations/argv.js";
import { operations, readCall } from "../src/operations/inputs.js";

const create = { title: "t", type: "task", priority: 2 };
const texts = fc
  .oneof(fc.string({ unit: "binary" }), fc.string(), fc.constantFrom("--", "--actor", "'", "a\nb\n", "$(id)"))
  .filter((text) => text.trim() !== "" && !text.includes("\0"));

test.each([
  ["claim", { id: "-x" }, "id"],
  ["claim", { id: "p".repeat(256) }, "id"],
  ["claim", { id: "p-1\n" }, "id"],
  ["claim", { id: "p-1", actor: "me" }, "actor"],
  ["claim", {}, "id"],
  ["claim", null, "the input"],
  ["note", { id: "p-1", text: " \n" }, "text"],
  ["note", { id: "p-1", text: "a\0" }, "text"],
  ["note", { id: "p-1", text: "\ud83e" }, "text"],
  ["note", { id: "p-1", text: "x".repeat(64_001) }, "text"],
  ["note", { id: "p-1", text: "雪".repeat(40_001) }, "text"],
  ["get", { ids: [] }, "ids"],
  ["get", { ids: ["a", "a"] }, "ids"],
  ["get", { ids: ["a", 1] }, "ids[1]"],
  ["get", { ids: Array.from({ length: 26 }, (_, index) => `p-${index}`) }, "ids"],
  ["edges", { id: "p-1", direction: "down", types: ["a", "b"] }, "types"],
  ["find", { view: "ready", limit: "1" }, "limit"],
  ["find", { view: "ready", limit: 51 }, "limit"],
  ["find", { view: "ready", parent: null }, "parent"],
  ["find", { view: "ready", status: "open" }, "status"],
  ["find", { view: "blocked", assignee: "a" }, "assignee"],
  ["find", { view: "search" }, "text"],
  ["update", { id: "p-1", set: {} }, "set"],
  ["update", { id: "p-1", set: { status: "closed" } }, "set.status"],
  ["update", { id: "p-1", set: { addLabels: ["a"], removeLabels: ["a"] } }, "set.removeLabels"],
  ["create", { ...create, title: "é".repeat(251) }, "title"],
  ["create", { ...create, description: "-" }, "description"],
  ["create", { ...create, labels: ["a,b"] }, "labels[0]"],
  ["create", { ...create, labels: [" a"] }, "labels[0]"],
  ["recall", { key: "-k" }, "key"],
  ["recall", { key: "a\tb" }, "key"],
  ["remember", { key: "schema_version", text: "v" }, "key"],
  ["remember", { key: "k", text: "é".repeat(32_768) }, "text"],
])("invalid input %# to %s names its field", (operation, input, field) => {
  expect(() => readCall(operation, input)).toThrow(`Invalid input for beads.${operation}: ${field} `);
});

test.each([
  ["note", { id: "p".repeat(255), text: "x".repeat(64_000) }],
  ["note", { id: "p-1", text: "雪".repeat(40_000) }],
  ["create", { ...create, title: "é".repeat(250), labels: ["area/ui", "🦀".repeat(255)] }],
  ["remember", { key: "ci/cache tips", text: "雪".repeat(21_845) }],
  ["recall", { key: "schema_version" }],
])("input %# to %s is at its limit, and valid", (operation, input) => {
  expect(readCall(operation, input).input).toEqual(input);
});

test("any value is either valid or named as invalid", () => {
  const names = fc.constantFrom("id", "ids", "set", "view", "key", "text", "labels", "__proto__");
  fc.assert(
    fc.property(fc.constantFrom(...operations), fc.dictionary(names, fc.jsonValue()), (operation, input) => {
      try {
        argvOf(readCall(operation, input), "A");
      } catch (error) {
        expect(error.message).toMatch(/^Invalid input for beads\./);
      }
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test("a text is one argument, and never displaces the actor", () => {
  fc.assert(
    fc.property(texts, (text) => {
      expect(argvOf(readCall("note", { id: "p-1", text }), "A")).toEqual([
        ["update", "p-1", "--append-notes", text, "--json", "--actor", "A", "--sandbox"],
      ]);
      expect(argvOf(readCall("remember", { key: "k", text }), "A")).toEqual([
        ["remember", "--key", "k", "--json", "--actor", "A", "--sandbox", "--", text],
      ]);
    }),
    { seed: 4 },
  );
});

test("a shell reads a permission resource back as the same arguments", () => {
  const argv = fc.sample(texts, { seed: 5, numRuns: 500 });
  const output = execFileSync("sh", ["-c", `bd() { printf '%s\\0' "$@"; }; ${resourceOf(argv)}`], { encoding: "utf8" });
  expect(output.split("\0").slice(0, -1)).toEqual(argv);
});
