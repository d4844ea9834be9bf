import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, say, shell, subagent, test } from "opencode-assay";
import { ask, elements, expectToExtend, gapsOf, newsIn, op, openBeads, stopMidAnswer } from "./support.js";

const remember = (cell, text) => op(cell, "remember", { key: "k", text });

test("after a subagent, a cut list, a memory, Stop and a hold, each request extends the one before it", {
  proves: ["PLG-CTX-1", "PLG-CTX-3", "PLG-CTX-14"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1", "p-2");
  const session = await project.session();

  const steps = [subagent("general", "look", [say("seen")]), op(cell, "find", { view: "list", limit: 1 })];
  const turn = await session.prompt("work", [...steps, remember(cell, "a new fact"), shell("true"), say("ok")]);
  await project.tracker.setMarker("0.63.0");
  await stopMidAnswer(session);
  const [next, later] = [await ask(session), await ask(session)];

  expectToExtend(project.requests.filter((request) => request.session === session.id));
  expect([...turn.requests, next, later].map(newsIn)).toEqual([
    "",
    expect.stringMatching(/not from the user.*reconcile/s),
    "",
    expect.stringContaining("a new fact"),
    "",
    expect.stringMatching(/migration-pending.*Re-read.*no-final-checkpoint/s),
    "",
  ]);
  expect(elements(later, "context")).toHaveLength(1);
  expect(JSON.stringify(await session.messages())).not.toContain("<beads-");
});

test("a restart repeats nothing and loses nothing, and a deleted session leaves no file", {
  proves: ["PLG-CTX-1", "PLG-CTX-12", "PLG-CTX-15"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { host: {} });
  const session = await project.session();
  await session.prompt("keep it", [remember(cell, "a new fact"), say("ok")]);
  await stopMidAnswer(session);

  await project.restart();
  const next = await ask(session);
  await project.restart();
  const later = await ask(session);

  expectToExtend(project.requests);
  expect([gapsOf(next), newsIn(later)]).toMatchObject([[{ status: "no-final-checkpoint" }], ""]);
  const saved = () => readdirSync(join(project.home, ".local/state/oc-beads/sessions"));
  expect(saved()).toHaveLength(1);
  await session.delete();
  await expect.poll(saved).toEqual([]);
});

test("an undo takes a turn's cue with it, and what the turn stored is told again", {
  proves: ["PLG-CTX-1", "PLG-CTX-14"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { snapshots: true });
  const session = await project.session();
  const first = await ask(session);
  await session.prompt("work", [subagent("general", "look", [say("seen")]), remember(cell, "a new fact"), say("ok")]);

  await session.undo();
  const next = await ask(session);

  expectToExtend([first, next]);
  expect([elements(next, "recovery"), newsIn(next)]).toEqual([[], expect.stringContaining("a new fact")]);
});

test("a note or a close ends the warning of a Stop, and the model is told so once", {
  proves: ["PLG-CTX-15"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const session = await project.session();
  const checkpoints = [
    op(cell, "note", { id: "p-1", text: "so far" }),
    op(cell, "close", { id: "p-1", reason: "done" }),
  ];
  const others = [op(cell, "note", { id: "p-none", text: "refused" }), op(cell, "claim", { id: "p-1" })];

  for (const checkpoint of checkpoints) {
    await stopMidAnswer(session);
    const { requests } = await session.prompt("go on", [...others, checkpoint, shell("true"), say("ok")]);

    const [stopped, closed] = [/"no-final-checkpoint"/, /no-final-checkpoint` is closed/].map((text) =>
      expect.stringMatching(text),
    );
    expect(requests.map(newsIn)).toEqual([stopped, "", "", closed, ""]);
  }

  await session.compact();
  expect(gapsOf(await ask(session))).toEqual([]);
});
