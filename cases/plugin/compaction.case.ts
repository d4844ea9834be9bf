import { expect, fault, maybe, say, shell, summary, test, usage } from "opencode-assay";
import { ask, beadsText, elements, gapsOf, newsIn, op, openBeads, primeIn } from "./support.js";

const referencesIn = (request) => JSON.parse(elements(request, "references").join() || "null");

test("the summariser is told what to keep without a bd, and the next request has a new prime", {
  proves: ["PLG-CTX-16", "PLG-CTX-17", "PLG-CTX-18", "PLG-CTX-10", "PLG-V1-2", "PLG-V1-4"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-abc", "p-shell");
  project.bd.shim("remember", "a bd that answers nonsense", () => ({ stdout: "nonsense" }), { times: 1 });
  const session = await project.session();
  const work = await session.prompt("work", [
    op(cell, "get", { ids: ["abc", "p-none"] }),
    op(cell, "remember", { key: "lost", text: "unproven" }),
    op(cell, "remember", { key: "kept", text: "proven" }),
    shell("bd show p-shell"),
    say("ok"),
  ]);
  const since = project.bd.mark();

  const compaction = await session.compact([summary("Nothing of Beads is in this summary.")]);

  const [request] = compaction.requests;
  expect([compaction.outcome, compaction.requests.length, since(), project.permissions]).toEqual([
    "completed",
    1,
    [],
    [],
  ]);
  expect(elements(request, "compaction")).toEqual([
    expect.stringMatching(/ids and memory keys.*scope.*tried.*blockers.*validation.*gap.*saves nothing/),
  ]);
  expect(referencesIn(request)).toMatchObject({
    references: ["task:p-abc", "memory:kept"],
    gaps: [{ operation: "remember", target: "lost", status: "uncertain" }],
  });
  expect(elements(request, "context")).toEqual(cell.line === 1 ? [primeIn(work.requests.at(-1))] : []);
  expect(request.system.join()).not.toMatch(/<beads-(context|guidance|recovery)/);
  expect(request.text).not.toContain("<beads-update>");
  expect(request.messages.at(-1)?.text).toMatch(/## (Objective|Goal)/);

  await project.tracker.json(["remember", "--key", "later", "stored during the break"]);
  const next = await ask(session);
  expect(elements(next, "context")).toEqual([expect.stringContaining("stored during the break")]);
  expect(gapsOf(next)).toEqual(referencesIn(request).gaps);
  expect(JSON.stringify(await session.messages())).not.toContain("<beads-");
});

test("a compaction in the middle of a turn reloads prime for the very next request", {
  proves: ["PLG-CTX-6", "PLG-CTX-14", "PLG-CTX-17"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { models: { m: { context: 50_000 } } });
  const overflowing = usage({ input: 50_000 }, shell("echo 'the later prime' > .beads/PRIME.md"));

  const turn = await (await project.session()).prompt("work", [overflowing, summary(), shell("true"), say("ok")]);

  const [, summarising, next, later] = turn.requests;
  expect(elements(summarising, "compaction")).toHaveLength(1);
  expect(elements(next, "context")).toEqual(["the later prime"]);
  expect([next, later].map((request) => elements(request, "recovery").length)).toEqual([1, 1]);
  expect(newsIn(later)).toBe("");
});

test("provider-native compaction gets the references, stores none of the plugin's text, and is followed by context", {
  proves: ["PLG-CTX-17", "PLG-CTX-18", "PLG-CTX-6"],
  needs: ["native-compaction"],
}, async ({ open, cell }) => {
  const models = { "native/m": { dialect: "responses", nativeCompaction: true } };
  const project = await openBeads(open, cell, { models, model: "native/m" });
  const session = await project.session();
  await session.prompt("keep it", [op(cell, "remember", { key: "kept", text: "proven" }), say("ok")]);
  const since = project.bd.mark();

  const [request] = (await session.compact([summary("OPAQUE")])).requests;
  expect(since()).toEqual([]);
  await project.write({ ".beads/PRIME.md": "the later prime" });
  const next = await ask(session);

  expect(request.body.input.at(-1)).toEqual({ type: "compaction_trigger" });
  expect(referencesIn(request)).toEqual({ references: ["memory:kept"], gaps: [] });
  expect(next.body.input).toContainEqual(expect.objectContaining({ type: "compaction", encrypted_content: "OPAQUE" }));
  expect(beadsText(next)).toContain("the later prime");
  expect(newsIn(next)).toContain("<beads-recovery>");
  const stored = (await session.messages()).find(({ role }) => role === "compaction");
  expect(stored?.raw).toHaveProperty("native.messages");
  expect(JSON.stringify([stored, next.body.input.slice(0, -1)])).not.toContain("<beads-");
});

test("a failed compaction leaves a gap, and reloads prime", { proves: ["PLG-CTX-6", "PLG-CTX-15"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  await ask(session);
  await project.write({ ".beads/PRIME.md": "the later prime" });

  await session.compact([fault.badRequest()]);
  // 1.x answers the next prompt by trying the compaction again.
  const [next] = (await session.prompt("go on", [...(cell.line === 1 ? [summary()] : []), maybe(say("ok"))])).requests;

  expect(primeIn(next)).toBe("the later prime");
  expect(referencesIn(next)?.gaps ?? gapsOf(next)).toMatchObject([{ status: "no-final-checkpoint" }]);
});
