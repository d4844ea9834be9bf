import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyFault, faults } from "../../scripts/mutate/faults.mjs";

// The mutation run takes minutes. This keeps its faults from going stale between runs.
test.each(faults)("the fault $name still applies to the plugin", (fault) => {
  const source = readFileSync(new URL(`../../plugin/src/${fault.file}`, import.meta.url), "utf8");

  expect(applyFault(source, fault)).not.toBe(source);
});

test.each(["absent", "twice twice"])("a fault that does not match exactly once in %j is an error", (source) => {
  expect(() => applyFault(source, { name: "n", file: "f.ts", from: "twice", to: "" })).toThrow("Make it match once");
});
