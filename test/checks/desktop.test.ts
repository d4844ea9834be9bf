import { describe, expect, test } from "vitest";
import { judgeCallsUnderNode } from "../../harness/check/checks/runs-under-node.js";
import { judgeLoadingUnderNode } from "../../harness/record/node-faults.js";

const error = (message, more = {}) => ({ name: "Error", message, origin: "bug", ...more });
const noBun = error("Bun is not defined", { at: "index.js:3" });
const start = (imported = {}, setUp = {}) => [
  { index: -2, kind: "setup", name: "import", finished: true, ...imported },
  { index: -1, kind: "setup", name: "set-up", finished: true, ...setUp },
];
const withHook = (step) => [
  ...start(),
  { index: 0, kind: "hook", name: "event", finished: true, missing: false, ...step },
];
const observed = (findings) => findings.map((finding) => finding.observed).join("\n");

describe("imports under Node", () => {
  const judge = (node, bun = start()) => observed(judgeLoadingUnderNode({ nodeVersion: "24.1.0", node, bun }));

  test.each([
    [
      error("Stripping types is unsupported", { code: "ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING" }),
      /ships TypeScript/,
    ],
    [error("Received protocol 'bun:'"), /needs Bun: the import fails/],
    [error("Directory import './lib' is not supported"), /^the import fails under Node 24\.1\.0 with "Directory/],
  ])("an import that fails is named by its cause", (thrown, expected) => {
    expect(judge(start({ error: thrown }))).toMatch(expected);
  });

  test("a set-up that uses the shell fails, whatever a bundler has named it", () => {
    expect(judge(start({}, { error: error("$ is not a function") }))).toMatch(/needs Bun: its set-up fails/);
    expect(judge(start({}, { error: error("t is not a function") }))).toMatch(/its set-up fails/);
  });

  test("what fails under Bun too, or for want of the host's own package, is not Node's doing", () => {
    const failing = start({}, { error: error("Cannot read properties of undefined") });
    expect(judge(failing, failing)).toBe("");
    expect(judge(start({ error: error("The requested module '@opencode/plugin' has no export 'Tool'") }))).toBe("");
  });

  test("a loop over events that dies under both is not Node's doing, although Bun reports it later", () => {
    const died = (at) => ({ error: error("Cannot read properties of undefined", { at }) });
    expect(judge(start({}, died("index.js:5")), withHook(died("index.js:5")))).toBe("");
    expect(judge(start({}, died("index.js:5")), withHook(died("index.js:9")))).toMatch(/its set-up fails/);
  });

  test("an import that does not end fails only if it ends under Bun", () => {
    const hanging = start({ finished: undefined });
    expect(judge(hanging)).toMatch(/does not end/);
    expect(judge(hanging, hanging)).toBe("");
  });
});

describe("runs under Node", () => {
  const judge = (step, control = {}) =>
    judgeCallsUnderNode({ nodeVersion: "24.1.0", node: withHook(step), bun: withHook(control) });

  test.each([
    ["throws", { error: noBun, guessed: true }, {}, /"event" throws "Bun is not defined" at index\.js:3/],
    ["throws before an error that Bun has too", { error: noBun }, { error: error("later") }, /throws "Bun/],
    ["uses a method that only Bun has", { error: error("headers.toJSON is not a function") }, {}, /toJSON/],
    ["returns the error", { neededBun: noBun, showsError: true, hadEffect: true }, {}, /answers with the error/],
    ["catches it and adds nothing", { neededBun: noBun }, { hadEffect: true }, /leaves out what it adds/],
  ])("a call that %s fails", (_, step, control, expected) => {
    expect(observed(judge(step, control).filter(({ mayBeMeant }) => !mayBeMeant))).toMatch(expected);
  });

  test.each([
    ["falls back", { neededBun: noBun, hadEffect: true }, { hadEffect: true }],
    ["refuses under both", { error: error("Not allowed") }, { error: error("Not allowed") }],
    ["trips over a made-up reply", { error: error("path must be a string"), guessed: true }, {}],
    ["has no finished control", { error: error("timed out") }, { finished: undefined }],
  ])("a call that %s passes", (_, step, control) => {
    expect(judge(step, control)).toEqual([]);
  });

  test("a tool's own error for one input is an answer, and for every input a fault", () => {
    const refusal = { error: error("The script failed", { origin: "own" }) };
    const calls = (...steps) => steps.map((step, index) => ({ ...withHook(step)[2], kind: "tool", index }));
    const judgeTool = (node) => judgeCallsUnderNode({ nodeVersion: "24.1.0", node, bun: calls({}, {}) });

    expect(judgeTool(calls(refusal, {}))).toEqual([]);
    expect(judgeTool(calls(refusal, refusal))).toHaveLength(1);
  });

  test("a caught error with no visible loss, and a hook that is left out, are warnings", () => {
    const warning = (words) => [{ mayBeMeant: true, observed: expect.stringContaining(words) }];

    expect(judge({ neededBun: noBun })).toEqual(warning("is caught in"));
    expect(judge({ missing: true })).toEqual(warning("does not register"));
  });
});
