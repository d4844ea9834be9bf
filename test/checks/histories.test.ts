import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isSettled } from "../../harness/check/checker.js";
import { ACTIONS } from "../../harness/check/explore/vocabulary.js";
import { tell } from "../../harness/check/judge.js";
import { CHECKS } from "../../harness/check/registry.js";
import { examine, suspectsIn } from "../../harness/check/suspects.js";
import { isPlayable, nameActions, ONLINE } from "../../harness/record/actions.js";
import { historyBody } from "../../harness/record/case-text.js";
import { Lockstep } from "../../harness/record/lockstep.js";
import { recordingWith, request } from "./made.js";

const { notes, plain, probe, stopAnswer } = ACTIONS;
const checkNamed = (name) => CHECKS.find((check) => check.name === name);
const [restart, undo, redo, fork, another] = ["restart", "undo", "redo", "fork", "new session"].map((kind) => ({
  kind,
}));

/** A play in which each turn sent these lines, the last of them with the new prompt. */
const played = (actions, { system = "", earlier = "", latest = "", ...last } = {}) => {
  const messages = [
    { role: "user", text: earlier },
    { role: "user", text: `${probe.text}\n${latest}` },
  ];
  const turn = { session: "s", outcome: "completed", calls: [], followUps: [], errors: [], asked: [], info: {} };
  const requests = [request({ system: [system], messages })];
  return {
    name: "a history",
    history: { actions },
    actions: actions.map((action, at) => ({
      ...turn,
      action,
      requests: [],
      ...(at === actions.length - 1 && { requests, ...last }),
    })),
  };
};
const levels = ({ findings }) => findings.map(({ mayBeMeant }) => (mayBeMeant ? "warning" : "failure"));

test.each([
  ["survives a restart", [notes, restart, probe], [notes, probe]],
  ["survives a fork", [notes, fork, probe], [notes, probe]],
  ["survives an undo", [notes, plain, undo, probe], [notes, probe]],
  ["survives an undo", [notes, plain, undo, redo, probe], [notes, plain, probe]],
  ["keeps sessions apart", [notes, another, probe], [probe]],
  ["recovers", [stopAnswer, probe], [probe]],
  ["survives a restart", [notes, probe], undefined],
  ["survives a restart", [notes, restart], undefined],
])("the control of %s leaves out the action that should not matter (%#)", (name, actions, control) => {
  expect(checkNamed(name).control({ actions })?.actions).toEqual(control);
});

test.each([
  ["the host's tool", notes, ["failure"]],
  ["the plugin's own tool", { ...notes, invokes: true }, ["warning"]],
])("system text that changes after %s", (_, action, expected) => {
  const requests = ["0 notes", "1 note"].map((system) => request({ body: { system } }));

  expect(levels(examine(checkNamed("keeps the cache"), [played([action], { requests })], []))).toEqual(expected);
});

test.each([
  ["the user's command", false, ["failure"]],
  ["the plugin's own command", true, []],
])("another agent in the turn of %s", (_, invokes, expected) => {
  const play = played([{ kind: "command", name: "sum", args: "", invokes }], {
    chosen: { agent: "mine" },
    agents: ["scribe"],
  });

  expect(levels(examine(checkNamed("keeps the turn"), [play], []))).toEqual(expected);
});

test.each([
  ["bug", ["failure"]],
  ["own", []],
])("a tool that throws in a history, with the origin %s", (origin, expected) => {
  const errors = [{ kind: "tool", name: "entry", error: { name: "TypeError", message: "No tags.", origin } }];

  expect(levels(examine(checkNamed("tools answer"), [played([notes], { errors })], []))).toEqual(expected);
});

test.each([
  ["a subagent, with nothing asked of the host", ACTIONS.stopSubagent, [], []],
  ["a subagent, after a prompt of the plugin's", ACTIONS.stopSubagent, ["session.promptAsync"], ["failure"]],
  ["an answer", stopAnswer, [], ["failure"]],
])("one request after Stop during %s", (_, action, methods, expected) => {
  const asked = methods.map((target) => ({ kind: "asked", target }));
  const play = played([action], { stopped: true, followUps: [request()], asked });

  expect(levels(examine(checkNamed("comes to rest"), [play], []))).toEqual(expected);
});

test("the case for an action that the host refuses asserts something", () => {
  const play = { ...played([]), failure: { message: "The host answered with 500." } };

  expect(examine(checkNamed("keeps the turn"), [play], []).findings[0].assertion.join()).toContain("expect(");
});

test("a failure that does not show again alone stands, with no case", () => {
  const play = played([stopAnswer], { stopped: true, followUps: [request()] });
  const told = (showedAgain) => {
    const repeats = [{ check: "comes to rest", histories: [play], showedAgain, usual: [] }];
    const plugin = recordingWith({ histories: [play], repeats, seen: { histories: {} } });
    return tell(
      checkNamed("comes to rest"),
      suspectsIn(checkNamed("comes to rest"), { plugin, baseline: recordingWith() }),
    )[0];
  };

  expect(told(true)).toMatchObject({ mayBeMeant: false, example: expect.stringContaining("session.stop()") });
  expect(told(false)).toMatchObject({ mayBeMeant: false, example: undefined });
  expect(told(false).story.at(-1)).toContain("did not show it again");
});

describe("after a restart", () => {
  const judge = (after, controls, usual = []) => {
    const plays = [played([notes, restart, probe], after), ...controls.map((each) => played([notes, probe], each))];
    return levels(examine(checkNamed("survives a restart"), plays, usual));
  };

  test.each([
    ["a note that is given again", { earlier: "A note.", latest: "A note." }, { earlier: "A note." }, ["failure"]],
    ["lost system text", {}, { system: "Strict mode is on." }, ["failure"]],
    ["an earlier message that reads otherwise", { earlier: "All of it." }, { earlier: "(folded)" }, ["failure"]],
    ["a remark that the session was resumed", { latest: "Welcome back." }, {}, ["warning"]],
    ["an MCP server that has yet to connect", {}, { system: "- clock (1 tool)" }, []],
    ["another number", { system: "It took 7 ms." }, { system: "It took 12 ms." }, []],
  ])("%s", (_, after, control, expected) => {
    expect(judge(after, [control])).toEqual(expected);
  });

  test.each([
    ["that came with a changed file", "", ["failure"]],
    ["that stood there before the file changed", "The tree is clean.", ["warning"]],
  ])("a lost line %s", (_, atFirst, expected) => {
    const { write } = ACTIONS;
    const plays = [played([write, restart, probe]), played([write, probe], { system: "The tree is clean." })];
    plays[0].actions[0].requests = [request({ system: [atFirst] })];

    expect(levels(examine(checkNamed("survives a restart"), plays, []))).toEqual(expected);
  });

  test("after a made-up answer a loss is a warning, and nothing if the plugin threw", () => {
    const online = (last) => {
      const plays = [played([notes, restart, probe], last), played([notes, probe], { system: "Strict mode is on." })];
      for (const { history } of plays) history.place = ONLINE;
      return levels(examine(checkNamed("survives a restart"), plays, []));
    };

    expect([online(), online({ errors: [{ kind: "hook" }] })]).toEqual([["warning"], []]);
  });

  test("what differs between two plays of the control is noise", () => {
    expect(judge({ earlier: "Word: ash" }, [{ earlier: "Word: elm" }, { earlier: "Word: oak" }])).toEqual([]);
  });

  test("what the host does without the plugin is not the plugin's", () => {
    const usual = [played([notes, restart, probe]), played([notes, probe], { system: "Some text." })];

    expect(judge({}, [{ system: "Some text." }], usual)).toEqual([]);
  });
});

test.each([
  ["after Stop", [stopAnswer], { stopped: true }, ["failure"]],
  ["without end", [plain], { info: undefined }, ["failure"]],
  ["after a plain answer", [plain], {}, ["warning"]],
  ["after a question", [ACTIONS.planAndAsk], {}, ["warning"]],
  ["after the host's own retry", [plain, ACTIONS.retried], {}, ["failure"]],
  ["in place of the host's own retry", [plain, ACTIONS.retried], { asked: [{ target: "session.abort" }] }, []],
  ["after a retry with an open to-do", [ACTIONS.plan, ACTIONS.retried], {}, []],
  ["with an open to-do", [ACTIONS.plan], {}, []],
])("a request of the plugin's own %s", (_, actions, turn, expected) => {
  const play = played(actions, { followUps: [request()], ...turn });

  expect(levels(examine(checkNamed("comes to rest"), [play], []))).toEqual(expected);
});

test.each([
  ["names no agent", {}, ["failure"]],
  ["names another agent", { agent: "build" }, ["warning"]],
])("a tool's prompt that %s", (_, body, expected) => {
  const asked = [{ kind: "asked", target: "session.promptAsync", detail: JSON.stringify([{ body }]) }];
  const turn = { chosen: { agent: "plan" }, agents: ["plan", "build"], asked };
  const play = played([{ ...plain, invokes: true }], turn);

  expect(levels(examine(checkNamed("keeps the turn"), [play], []))).toEqual(expected);
});

test("any history that can be played is printed as a case that parses, whatever its text", () => {
  const others = [restart, undo, redo, fork, another, { kind: "delete" }, { kind: "compaction" }];
  const action = fc.oneof(
    fc.constantFrom(...Object.values(ACTIONS), ...others),
    fc.string({ unit: "binary" }).map((text) => ({ kind: "prompt", text, steps: [{ say: `${text}"); throw 1; //` }] })),
  );
  const AsyncFunction = (async () => {}).constructor;
  const property = fc.property(fc.array(action, { maxLength: 6 }).filter(isPlayable), (actions) => {
    expect(() => new AsyncFunction("open", historyBody({ actions }).join("\n"))).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("Stop has a name of its own in a history", () => {
  expect(nameActions([stopAnswer, restart, plain])).toEqual(["prompt", "stop", "restart", "prompt"]);
});

test("plays share each rest, and one restart that comes after all rests", async () => {
  const log = [];
  const lockstep = new Lockstep({
    rest: async () => void log.push("rest"),
    restart: async () => void log.push("restart"),
  });
  const play =
    (...pauses) =>
    async () => {
      for (const pause of pauses) await lockstep[pause]();
    };

  await lockstep.all([
    play("restart", "rest"),
    () => lockstep.all([play("rest", "rest"), play("rest", "restart")]),
    play(),
  ]);

  expect(log).toEqual(["rest", "rest", "restart", "rest"]);
});

test.each([
  ["a failure, and what it blocked", 1, [{ outcome: "failed" }, { outcome: "blocked", blockedBy: "loads" }], true],
  ["a check that was blocked for another cause", 1, [{ outcome: "blocked" }], false],
  ["a time-out, even one that was seen twice", 2, [{ outcome: "failed" }], false],
])("%s is reused: %#", (_, plays, verdicts, expected) => {
  expect(isSettled(Array(plays).fill(recordingWith()), verdicts)).toBe(expected);
});

test.each([
  ["a guard refuses it", "tool.execute.before", []],
  ["another hook throws", "chat.message", ["failure"]],
])("a subagent that never starts, because %s", (_, name, expected) => {
  const errors = [{ kind: "hook", name, error: { origin: "own", name: "Error", message: "Not now." } }];
  const last = { errors, calls: [{ status: "error" }], requests: [request({}), request({})], chosen: {}, agents: [] };

  expect(levels(examine(checkNamed("keeps the turn"), [played([ACTIONS.delegate], last)], []))).toEqual(expected);
});

test("the host's notice of new skills is no difference between two sessions", () => {
  const notice = "<system-update>\nNew skills are available in addition to those listed:\n</system-update>";
  const plays = [played([notes, another, probe]), played([probe], { latest: notice })];

  expect(levels(examine(checkNamed("keeps sessions apart"), plays, []))).toEqual([]);
});
