import { call, execute, expect, say, test } from "opencode-assay";
import { split } from "shlex";
import { actorOf, ask, op, openBeads, resultOf } from "./support.js";
import { inTurn, OPERATIONS, type Operation, onShell, operationsIn, perform } from "./typed.js";

const proves = (...ids: string[]) => ids.map((id) => `PLG-${id}`);

const FULL_CREATE = {
  title: "--assignee=x",
  type: "bug",
  priority: 0,
  description: "Why",
  acceptance: "Done when",
  design: "How",
  parent: "p-epic",
  discoveredFrom: "p-1",
  labels: ["a", "b"],
};

// What the user is asked to approve, spelt out. W stands for the flags of every write.
const ELEVEN: [Operation, ...string[]][] = [
  [["find", { view: "ready" }], "bd ready --limit 21 --json --sandbox"],
  [["get", { ids: ["p-1", "p-2"] }], "bd show p-1 --json --sandbox", "bd show p-2 --json --sandbox"],
  [
    ["edges", { id: "p-2", direction: "down", types: ["blocks"] }],
    "bd dep list p-2 --direction down --type blocks --json --sandbox",
  ],
  [["claim", { id: "p-1" }], "bd update p-1 --claim W"],
  [["note", { id: "p-1", text: "it's\n$(touch x) 雪" }], "bd update p-1 --append-notes 'it'\\''s\n$(touch x) 雪' W"],
  [
    ["update", { id: "p-2", set: { status: "blocked", priority: 0, addLabels: ["a", "b"], removeLabels: ["old"] } }],
    "bd update p-2 --status blocked --priority 0 --add-label a --add-label b --remove-label old W",
  ],
  [["close", { id: "p-1", reason: "all green" }], "bd close p-1 --reason 'all green' W"],
  [
    ["create", FULL_CREATE],
    "bd create --title --assignee=x --type bug --priority 0 --description Why --acceptance 'Done when' --design How " +
      "--parent p-epic --deps discovered-from:p-1 --labels 'a,b' W",
  ],
  [["remember", { key: "ci/cache", text: "--force is slow" }], "bd remember --key ci/cache W -- '--force is slow'"],
  [["memories", { search: "slow" }], "bd memories --json --sandbox -- slow"],
  [["recall", { key: "ci/cache" }], "bd recall ci/cache --json --sandbox"],
];

test("each of the eleven operations asks once, sends its exact argv and does its work", {
  proves: proves("OP-1", "OP-5", "OP-8", "OP-14", "PERM-1", "PERM-2", "PERM-3", "BUG-19", "Q-1"),
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  await project.tracker.seed("p-1", "p-epic", { id: "p-2", labels: ["old"], needs: { "p-1": "blocks" } });
  const session = await project.session();
  const actor = actorOf(session.id);
  const operations = ELEVEN.map(([operation]) => operation);
  const resources = ELEVEN.map(([, ...lines]) =>
    lines.map((line) => line.replace(/ W\b(?= |$)/, ` --json --actor ${actor} --sandbox`)),
  );

  const turn = await perform(session, inTurn(cell, operations), { answers: "always" });

  const asker = {
    session: session.id,
    tool: "shell",
    save: [],
    call: expect.toBeOneOf(turn.calls.map(({ id }) => id)),
  };
  expect(turn.permissions).toMatchObject(resources.map((each) => ({ ...asker, resources: each })));
  expect(operationsIn(project.bd.calls).map(({ argv }) => ["bd", ...argv])).toEqual(resources.flat().map(split));
  if (cell.has("saved-grants")) expect(await project.grants()).toEqual([]);

  const written = (target: unknown, more: object) => ({ status: "acknowledged", target, actor, ...more });
  expect(turn.results.map(({ operation }) => operation)).toEqual(operations.map(([name]) => name));
  expect(turn.results).toMatchObject([
    { status: "acknowledged", target: { view: "ready" }, complete: true },
    { status: "acknowledged", target: ["p-1", "p-2"], issues: { "p-1": { id: "p-1" }, "p-2": { id: "p-2" } } },
    { status: "acknowledged", target: "p-2", records: [{ id: "p-1", dependency_type: "blocks" }] },
    written("p-1", { reference: "p-1", issue: { assignee: actor, status: "in_progress" } }),
    written("p-1", { reference: "p-1" }),
    written("p-2", { reference: "p-2" }),
    written("p-1", { reference: "p-1", reasonRecorded: true }),
    written({ title: "--assignee=x", type: "bug", priority: 0 }, { linked: true }),
    written("ci/cache", { reference: "ci/cache", commitIndeterminate: false, data: { action: "remembered" } }),
    { status: "found", target: { search: "slow" }, memories: { "ci/cache": "--force is slow" } },
    { status: "found", target: "ci/cache", reference: "ci/cache", value: "--force is slow" },
  ]);

  const created = turn.results[7].reference;
  const issues = await project.tracker.issues();
  expect(issues).toMatchObject({
    "p-1": { status: "closed", assignee: actor, notes: "it's\n$(touch x) 雪", close_reason: "all green" },
    "p-2": { status: "blocked", priority: 0, labels: ["a", "b"] },
    [created]: { title: "--assignee=x", created_by: actor, design: "How", parent: "p-epic", labels: ["a", "b"] },
  });
  expect(issues[created]).not.toHaveProperty("assignee");
  expect(await project.tracker.memories()).toEqual({ "ci/cache": "--force is slow" });
  expect(await project.exists("x")).toBe(false);
});

test("code mode offers the eleven as a typed namespace, and no direct tool", {
  proves: proves("OP-1", "OP-2", "OP-10", "BUG-25", "Q-1"),
  needs: ["code-mode"],
}, async ({ open, cell }) => {
  const session = await (await openBeads(open, cell)).session();
  const search = (query: object) => execute(`return JSON.stringify((await search(${JSON.stringify(query)})).items)`);

  const steps = [search({ namespace: "beads", limit: 20 }), search({ query: "shell" }), say("ok")];
  const { calls, requests } = await session.prompt("look around", steps);

  const tools = requests[0].tools.map(({ name }) => name);
  expect(tools).toEqual(expect.arrayContaining(["execute", "shell"]));
  expect(tools.filter((name) => name.includes("beads"))).toEqual([]);
  expect(requests[0].system.join("\n")).toMatch(/beads \(11 tools/);
  const [items, forShell] = calls.map(resultOf);
  expect(items.map(({ path }) => path).sort()).toEqual(OPERATIONS.map((name) => `tools.beads.${name}`));
  for (const { signature } of items) {
    expect(signature).toMatch(/^tools\.beads\.\w+\((\w+\??: )?\{.*Promise<\{.*status: "\w[\w-]*".*\} \| \{/s);
    expect(signature).not.toMatch(/\b(argv|cwd|directory|env|force|actor)\??:.*Promise</s);
  }
  expect(items.find(({ path }) => path.endsWith(".find")).description).toMatch(COMPLETENESS);
  expect(forShell).toEqual([]);
});

const COMPLETENESS = /`complete` covers only this query.*in progress.*closed.*titles and ids.*does not prove/s;

test("without code mode the eleven are tools with their real schemas", {
  proves: proves("OP-1", "OP-3", "OP-10"),
}, async ({ open, cell, notApplicable }) => {
  if (cell.has("code-mode")) notApplicable("only 1.x offers the operations as direct tools");
  const session = await (await openBeads(open, cell)).session();

  const tools = (await ask(session)).tools.filter(({ name }) => name.startsWith("beads_"));
  const { calls } = await session.prompt("list them", [call("beads_memories"), say("ok")]);

  expect(tools.map(({ name }) => name).sort()).toEqual(OPERATIONS.map((name) => `beads_${name}`));
  expect(tools.find(({ name }) => name === "beads_find")).toMatchObject({
    description: expect.stringMatching(COMPLETENESS),
    schema: { required: ["view"], properties: { limit: { type: "integer" } } },
  });
  expect(JSON.stringify(tools.map(({ schema }) => schema))).not.toMatch(/"(argv|cwd|directory|env|force|actor)":/);
  expect(calls[0].output).toMatch(/^\{\n {2}"status": "found",\n/);
});

test("a long result reaches the model cut short, with its status, and a program whole", {
  proves: proves("OP-3"),
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const ids = ["p-1", "p-2", "p-3"];
  await project.tracker.seed(...ids.map((id) => ({ id, notes: `${"long ".repeat(6000)}end of ${id}` })));
  const session = await project.session();
  const tail = execute(`return (await tools.beads.get(${JSON.stringify({ ids })})).issues["p-3"].notes.slice(-10)`);

  const turn = await session.prompt("read", [op(cell, "get", { ids }), ...(cell.line === 2 ? [tail] : []), say("ok")]);

  const shown = turn.requests[1].messages.at(-1)?.text;
  expect(shown).toMatch(/^\{\n {2}"status": "acknowledged",\n/);
  expect(shown).toContain("end of p-1");
  expect(shown).not.toContain("end of p-3");
  if (cell.line === 2) expect(turn.calls[1].output).toBe("end of p-3");
});
