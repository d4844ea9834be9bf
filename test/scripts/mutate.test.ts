import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyFault, faults } from "../../scripts/mutate/faults.mjs";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

// The mutants run at night. This says at once when an edit has left one of them behind.
test("every mutant still changes the plugin", () => {
  for (const fault of faults) {
    const source = read(`plugin/src/${fault.file}`);
    expect(applyFault(source, fault), fault.name).not.toBe(source);
  }
});
