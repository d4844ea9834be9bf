import { test } from "../../index.js";
import { checkDenies } from "./denies.js";
import { checkDiscovery } from "./discovery.js";
import { checkFrontmatter } from "./frontmatter.js";
import { checkReadOnly } from "./read-only.js";
import { checkCommands, checkInstructions, checkSkills } from "./turns.js";

// A check goes through every file of its kind, and each call to the host has a deadline of its own.
const options = { timeout: 3_600_000 };

test("the instructions reach the model", options, checkInstructions);
test("each skill, agent and command is discovered", options, checkDiscovery);
test("each command dispatches", options, checkCommands);
test("each skill loads", options, checkSkills);
test("each deny holds after a positive control", options, checkDenies);
test("a read-only turn leaves the tree the same", options, checkReadOnly);
test("no frontmatter is dropped or leaks to the provider", options, checkFrontmatter);
