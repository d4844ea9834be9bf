import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import manifest from "../package.json";
import { actorOf } from "../src/actor.js";
import { isQualified } from "../src/admission.js";
import { createLog } from "../src/log.js";
import { defaults, parseModel, readOptions, readSwitches } from "../src/options.js";
import { findVersion, isOlder } from "../src/versions.js";

function logged() {
  const lines = [];
  return { lines, log: createLog("/project", (line) => lines.push(line)) };
}

afterEach(() => vi.useRealTimers());

test.each([
  { luna: "true" },
  { typedOperations: 0 },
  { minimumBd: "1.0.4" },
  { minimumBd: 1.3 },
  { refreshAfterIdleMinutes: -1 },
  { refreshAfterIdleMinutes: Number.POSITIVE_INFINITY },
  { taskAgentSteps: 1.5 },
  { taskAgentModel: "model" },
  { taskAgentModel: "provider/model#" },
  { toString: true },
  [],
])("the options %j give the defaults and one line", (given) => {
  const { lines, log } = logged();
  expect(readOptions(given, log)).toEqual(defaults);
  expect(lines).toEqual([expect.stringMatching(/^\[oc-beads\] invalid-option /)]);
});

test("the manifest records the default of minimumBd", () => {
  expect(manifest.beads.minimum).toBe(defaults.minimumBd);
});

test("a model splits at its first slash and its last hash", () => {
  expect(parseModel("router/vendor/a#b#high")).toEqual({ providerID: "router", id: "vendor/a#b", variant: "high" });
  expect(parseModel("router/vendor/a")).toEqual({ providerID: "router", id: "vendor/a" });
});

test("a switch is on only at exactly 1", () => {
  const switches = readSwitches({ BEADS_DISABLE_PRIME: "true", BEADS_DISABLE_IDLE: " 1", BEADS_SYNC_ON_IDLE: "1" });
  expect(Object.keys(switches).filter((name) => switches[name])).toEqual(["BEADS_SYNC_ON_IDLE"]);
});

test("the qualified ranges have exact ends", () => {
  const inside = ["1.18.0", "1.19.99", "2.1.1", "2.2.99", "2.2.5+build.7"];
  const outside = ["1.17.99", "1.20.0", "2.1.0", "2.3.0", "2.10.0", "2.2.5-beta.1", "2.2", "local", "", undefined];
  expect([...inside, ...outside].filter(isQualified)).toEqual(inside);
});

test("versions are found in bd's output, and ordered by number", () => {
  expect(findVersion("1.3.1 (c1c4b642a: HEAD@c1c4b642a)")).toBe("1.3.1");
  const version = fc.tuple(fc.nat(12), fc.nat(12), fc.nat(12));
  const rank = ([major, minor, patch]) => major * 10_000 + minor * 100 + patch;
  fc.assert(
    fc.property(version, version, (one, other) => {
      const found = findVersion(`bd version v${one.join(".")}-rc.1 (go 1.26.2)`);
      return isOlder(found, other.join(".")) === rank(one) < rank(other);
    }),
    { seed: 10, numRuns: 500 },
  );
});

test("an actor needs both a session and an agent", () => {
  expect(actorOf("ses_example", "build")).toBe("opencode:build:5e72e18da24c");
  expect(actorOf("s", "team/🦀 reviewer-with-a-long-name")).toMatch(/^opencode:team---reviewer-with-a-l:[0-9a-f]{12}$/);
  expect([actorOf("s", " "), actorOf(undefined, "a"), actorOf("s\0a", "b")]).toEqual([undefined, undefined, undefined]);
});

test("a session's diagnostic recurs after a minute, and no sooner", () => {
  vi.useFakeTimers();
  const { lines, log } = logged();
  for (const wait of [0, 59_999, 1]) {
    vi.advanceTimersByTime(wait);
    log.session("guard-hold", "s", `after\n${wait}`);
  }
  expect(lines).toEqual([
    "[oc-beads] guard-hold after 0 (session s in /project)",
    "[oc-beads] guard-hold after 1 (session s in /project)",
  ]);
});
