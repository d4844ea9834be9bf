import { test } from "../../index.js";
import { checkDiscovery } from "./discovery.js";
import { checkEffectiveRules, checkProbes } from "./rules.js";

// A check goes through every file of its kind, and each call to the host has a deadline of its own.
const options = { timeout: 3_600_000 };

test("every component is discovered", options, checkDiscovery);
test("each agent's effective rules are the source's", options, checkEffectiveRules);
test("probe calls are decided as the resolver says", options, checkProbes);
