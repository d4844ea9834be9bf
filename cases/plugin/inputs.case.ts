import { expect, test } from "opencode-assay";
import { ask, gapsOf, openBeads } from "./support.js";
import { atOnce, inTurn, linesOf, type Operation, onShell, perform } from "./typed.js";

const task = { title: "T", type: "task", priority: 2 };

// Each with the field that its error must name.
const INVALID: [string, ...Operation][] = [
  ["actor", "claim", { id: "p-1", actor: "someone" }],
  ["force", "close", { id: "p-1", reason: "r", force: true }],
  ["cwd", "find", { view: "ready", cwd: "/" }],
  ["id", "claim", { id: "--force" }],
  ["id", "claim", { id: "a".repeat(256) }],
  ["id", "claim", {}],
  ["text", "note", { id: "p-1", text: " \n" }],
  ["text", "note", { id: "p-1", text: "a\0b" }],
  ["text", "note", { id: "p-1", text: "x".repeat(64_001) }],
  ["text", "note", { id: "p-1", text: "雪".repeat(64_000) }],
  ["title", "create", { ...task, title: "雪".repeat(167) }],
  ["type", "create", { ...task, type: "gate" }],
  ["priority", "create", { ...task, priority: 5 }],
  ["description", "create", { ...task, description: "-" }],
  ["labels", "create", { ...task, labels: ["a,b"] }],
  ["ids", "get", { ids: [] }],
  ["ids", "get", { ids: ["p-1", "p-1"] }],
  ["ids", "get", { ids: Array.from({ length: 26 }, (_, index) => `p-${index}`) }],
  ["limit", "find", { view: "list", limit: 51 }],
  ["status", "find", { view: "ready", status: "open" }],
  ["parent", "find", { view: "search", text: "x", parent: "p-1" }],
  ["types", "edges", { id: "p-1", direction: "up", types: ["blocks", "related"] }],
  ["set", "update", { id: "p-1", set: {} }],
  ["status", "update", { id: "p-1", set: { status: "closed" } }],
  ["Labels", "update", { id: "p-1", set: { addLabels: ["a"], removeLabels: ["a"] } }],
  ["key", "recall", { key: "-k" }],
  ["key", "remember", { key: "schema_version", text: "x" }],
  ["text", "remember", { key: "k", text: "雪".repeat(21_846) }],
];

test("invalid input is thrown by its field's name, before any prompt or process", {
  proves: ["PLG-OP-1", "PLG-OP-4", "PLG-OP-6", "PLG-OP-7", "PLG-BUG-17", "PLG-BUG-18", "PLG-BUG-20"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  const session = await project.session();
  await ask(session);
  const since = project.bd.mark();

  const invalid = await perform(
    session,
    atOnce(
      cell,
      INVALID.map(([, ...operation]) => operation),
    ),
  );

  // Hosts add the input to their own errors, further down, so only the error's beginning counts.
  const naming = (field: string) => expect.stringMatching(new RegExp(`^Invalid [^{]{0,120}${field}\\b`));
  expect(invalid.results).toEqual(INVALID.map(([field]) => ({ thrown: naming(field) })));
  expect([invalid.permissions, since(), gapsOf(invalid.requests[1])]).toEqual([[], [], []]);

  const atLimit: Operation = ["create", { ...task, title: "é".repeat(250) }];
  const control = await perform(session, inTurn(cell, [atLimit]), { answers: ["once"] });
  expect(control.results).toMatchObject([{ status: "acknowledged" }]);
});

test("null and a number in quotes are invalid", { proves: ["PLG-OP-4"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const inputs = [{ limit: null }, { limit: "1" }, { limit: 2 }];

  const steps = inTurn(
    cell,
    inputs.map((input) => ["find", { view: "ready", ...input }]),
  );
  const { results } = await perform(await project.session(), steps);

  const thrown = { thrown: expect.stringContaining("limit") };
  expect(results.slice(0, 2), "both are refused").toEqual([thrown, thrown]);
  expect(linesOf(project.bd.calls).at(-1)).toBe("ready --limit 3 --json --sandbox");
});
