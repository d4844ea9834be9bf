import { expect, test } from "vitest";
import { EVENTS, HOOKS } from "../../cases/hosts/porting.js";
import { prepareAgainst } from "../../harness/check/against.js";
import { compareProfiles } from "../../harness/check/profile/differences.js";
import { findProbed, listProbed } from "../../harness/check/profile/guards.js";
import { judgeLines, warnOfUnported } from "../../harness/check/profile/lines.js";
import { CODE_MODE, DELEGATED, MADE_UP_KEYS } from "../../harness/check/profile/places.js";
import { allowsBreaking, listChanges } from "../../harness/check/profile/releases.js";
import { ownLines } from "../../harness/check/profile/text.js";
import { callsHook } from "../../harness/hosts/hooks.js";
import { adviseOnHooks, HOOK_PORTS, listPorts, listUnported, portOfEvent } from "../../harness/hosts/porting.js";
import { keepPublic } from "../../harness/ledger/private.js";
import { SubjectError } from "../../harness/provision/packages/subject-error.js";
import { changeRows } from "../../harness/report/profile.js";

const effect = (kind, name, value = "", more = {}) => ({ kind, name, value, seenIn: "conversation", ...more });
const profile = (...effects) => ({ effects, covers: ["conversation"], porting: [] });
const levels = (v1, v2) =>
  judgeLines([profile(...v1)], [profile(...v2)]).map((each) => (each.mayBeMeant ? "warning" : "failure"));

const tool = effect("tool", "ticket");
const argument = (value) => effect("argument", "ticket.id", value, { partOf: "tool ticket" });
const rule = (text) => effect("text", "a turn", text);
const guard = effect("guard", "shell rm", "blocked");

test.each([
  ["the same effects", [tool, guard], [guard, tool], []],
  ["a lost tool, with its argument", [tool, argument("required")], [], ["failure"]],
  ["a lost argument", [tool, argument("required")], [tool], ["failure"]],
  ["a tool behind code mode", [tool, argument("required")], [effect("tool", "ticket", CODE_MODE)], ["warning"]],
  ["a lost guard", [guard], [], ["failure"]],
  ["one of two lines lost", [rule("Be brief."), rule("Be kind.")], [rule("Be brief.")], ["failure"]],
  ["a text in other words", [rule("Use bash.")], [rule("Use shell.")], ["warning"]],
  ["a text in other lines", [rule("Be brief."), rule("Be kind.")], [rule("Be brief. Be kind.")], []],
  ["a toast, which 2.x cannot show", [effect("text", "a toast")], [], ["warning"]],
  ["another program for the job", [effect("program", "git")], [effect("program", "sh")], ["warning", "warning"]],
  ["a sign-in", [effect("setting", "the sign-in acme: Key")], [], ["warning"]],
  ["a tool that only fails on 2.x", [{ ...tool, works: true }], [{ ...tool, works: false }], ["warning"]],
  ["a tool that was not called on 2.x", [{ ...tool, works: true }], [tool], []],
  ["a command without its subagent", [effect("command", "sum", DELEGATED)], [effect("command", "sum")], ["warning"]],
  ["more on 2.x", [], [tool], ["warning"]],
])("between the lines: %s", (_, v1, v2, expected) => {
  expect(levels(v1, v2)).toEqual(expected);
});

test("a lost behaviour names the call of 2.x, and comes with a case", () => {
  const [finding] = judgeLines([profile(effect("variable", "MODE"))], [profile()]);

  expect(finding.observed).toContain('ctx.shell.hook("create.before")');
  expect(finding.example).toContain("MODE+set");
});

test("a hook on calls with nothing in its place on 2.x is a warning, unless a failure names it", () => {
  const trace = (...names) => ({ registered: names.map((name) => ({ kind: "hook", name })), calls: [] });
  const v1 = trace("tool.execute.before", "tool.execute.after");
  const lostGuard = judgeLines([profile(guard)], [profile()]);

  expect(listUnported(v1, trace("permission.evaluate", "tool.execute.after"))).toEqual([]);
  expect(warnOfUnported(listUnported(v1, trace()), lostGuard)).toMatchObject([
    { mayBeMeant: true, observed: expect.stringContaining("tool.execute.after") },
  ]);
});

test("what only one of two plays shows is no difference, on either side", () => {
  const [one, other] = [profile(effect("file", "./a.tmp")), profile(effect("file", "./b.tmp"))];

  expect(compareProfiles([one, other], [profile(), profile()])).toEqual([]);
  expect(compareProfiles([profile(), profile()], [one, other])).toEqual([]);
  expect(compareProfiles([one, one], [profile(), profile()])).toHaveLength(1);
});

test("what only one side was tried for is no difference", () => {
  const tried = { ...profile({ ...guard, seenIn: "shell rm" }), covers: ["shell rm"] };

  expect(compareProfiles([tried], [profile()])).toEqual([]);
});

test("what a made-up key brings out is compared only if both sides had one, and its loss breaks nothing", () => {
  const woken = (...effects) => ({ ...profile(...effects), covers: ["conversation", MADE_UP_KEYS] });
  const older = woken({ ...tool, madeUp: ["TICKET_KEY"] });

  expect(listChanges([older], [profile()])).toEqual([]);
  expect(listChanges([older], [woken()])).toMatchObject([{ change: "removed", breaking: false }]);
  expect(judgeLines([older], [woken()])[0].example).toContain('{"env":{"TICKET_KEY":');
});

test("many small changes of arguments take one row, and leave room for a new service", () => {
  const all = (value) => [..."abcdefg"].map((name) => effect("argument", `ticket.${name}`, value));
  const changes = listChanges(
    [profile(...all("required"))],
    [profile(...all("optional"), effect("service", "a.test"))],
  );

  expect(changeRows(changes, 1)).toEqual([
    ["changed", expect.stringMatching(/^7 arguments /)],
    ["added", "the service a.test is new"],
  ]);
});

test("a release's breaking changes come first, and a text has its size", () => {
  const older = profile(tool, argument("optional string"), effect("command", "review"));
  const newer = profile(rule("Be brief."), effect("service", "example.test"), tool, argument("required string"));

  expect(listChanges([older], [newer])).toMatchObject([
    { kind: "argument", change: "changed", breaking: true },
    { kind: "command", change: "removed", breaking: true },
    { kind: "service", change: "added", breaking: false },
    { kind: "text", change: "added", after: '9 bytes with "Be brief."' },
  ]);
});

test.each([
  ["1.2.0", "2.0.0", true],
  ["1.2.0", "1.3.0", false],
  ["0.2.0", "0.3.0", true],
  ["0.2.0", "0.2.1", false],
  ["2.0.0", "2.0.0", false],
  ["2.0.0-beta.1", "2.0.0", true],
])("from %s to %s, a breaking change is allowed: %s", (from, to, expected) => {
  expect(allowsBreaking(from, to)).toBe(expected);
});

test("a package that is not published is no error, but a mistyped version is", async () => {
  const registry = (published) => async (spec) => {
    if (published.includes(spec)) return { name: "demo", version: "1.0.0" };
    throw new SubjectError("not-found", "Not found.", { remedy: "" });
  };
  const against = (spec, published) => prepareAgainst(spec, { name: "demo" }, import.meta.dirname, registry(published));

  expect(await against("latest", [])).toEqual({ missing: expect.stringContaining("not published yet") });
  await expect(against("9.9.9", ["demo@latest"])).rejects.toThrow('demo has no release "9.9.9"');
});

test("the host's own text is not the plugin's, even on the same line", () => {
  const usual = "You are a coding agent.\n<name>assay-skill</name>";

  expect(ownLines("You are a coding agent. Be brief.\n<name>deploy</name>", usual)).toEqual(["Be brief."]);
});

test("probes show a block and a rewrite, and nothing of a call that the host refuses itself", () => {
  const result = (name, output, status = "completed") => ({ name, output, status });
  const usual = [result("shell assay-word", "no assay-word"), result("read assay-word", "", "denied")];
  const results = [
    ...usual,
    result("shell rm", "", "error"),
    result("shell ls", "no quiet ls"),
    result("shell pwd", "no pwd"),
    result("read .env", "", "denied"),
  ];
  const side = (all) => ({ seen: { probes: { results: all, tried: all.map(({ name }) => name) } } });
  const sides = { plugin: side(results), baseline: side(usual) };

  expect(findProbed(sides).map(({ name, value }) => `${name} ${value}`)).toEqual([
    "shell rm blocked",
    "shell ls rewritten",
  ]);
  expect(listProbed(sides)).not.toContain("read .env");
});

test("a result that is wrapped is no rewritten command", () => {
  const side = (output) => ({
    seen: { probes: { results: [{ name: "shell assay-word", output, status: "completed" }] } },
  });
  const usual = 'sh: "assay-word" is unknown';

  expect(findProbed({ plugin: side(JSON.stringify({ usual })), baseline: side(usual) })).toEqual([]);
});

test("each counterpart of a hook is one that 2.x calls", () => {
  const hooks = Object.values(HOOK_PORTS).flatMap(({ hook }) => hook ?? []);

  expect(hooks.filter((hook) => callsHook("2.2.5", hook) !== "yes")).toEqual([]);
});

test("the advice agrees with what the host contracts prove", () => {
  for (const [name, hook] of Object.entries(HOOKS)) expect(HOOK_PORTS[name].hook).toBe(hook);
  for (const [type, other] of Object.entries(EVENTS)) expect(portOfEvent(type)).toContain(other);
});

test.each([
  ["2.2.5", "session.chat.message", 'ctx.session.hook("prompt")'],
  ["2.2.5", "session.idle", "session.execution.succeeded"],
  ["1.19.5", "session.idle", "the hook `event`"],
  ["1.19.5", "tool.before", "tool.execute.before"],
])("on %s, the advice for the hook %s names %s", (host, hook, expected) => {
  expect(adviseOnHooks(host, [hook])).toContain(expected);
});

test("the porting list has the hooks, the events that were acted on, and the client's calls", () => {
  const calls = [
    { name: "event", about: "session.idle", deeds: [{ kind: "asked", target: "tui.showToast" }] },
    { name: "event", about: "session.created", deeds: [] },
  ];

  expect(listPorts({ registered: [{ kind: "hook", name: "event" }], calls })).toMatchObject([
    { used: "hook event" },
    { used: "event session.idle", counterpart: expect.stringContaining("session.execution.succeeded") },
    { used: "call tui.showToast", counterpart: "none" },
  ]);
});

test("a set-up's ledger holds no profile", () => {
  const event = { kind: "profile", ...profile(rule("My own text")) };

  expect(keepPublic({ type: "event", id: "a", attempt: 1, ms: 0, event }, String)).toBeUndefined();
});
