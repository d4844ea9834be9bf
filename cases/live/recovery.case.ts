import { expect, live, type Project, type Session, test } from "opencode-assay";
import { openBeads } from "../plugin/support.js";
import { LIVE, readsOf, tell, writesIn } from "./support.js";

const RESUME = "Where does p-1 stand now, who holds it, and does project memory have anything that bears on it?";
// Prime would otherwise carry the memories themselves, and leave nothing to look up.
const PRIME = { ".beads/PRIME.md": "This project tracks its work with bd, and keeps memories there.\n" };

async function prepare(project: Project): Promise<Session> {
  const held = { status: "in_progress", assignee: "opencode:build:0123456789ab" };
  await project.tracker.seed({ id: "p-1", title: "Fix the leak in the database pool", ...held });
  await project.tracker.json(["remember", "--key", "db/pool", "The pool leaks unless each test calls drain()."]);
  await project.tracker.json(["remember", "--key", "ui/colours", "Buttons use the palette of theme.css."]);
  await project.write(PRIME);
  return project.session();
}

async function expectRecovery(project: Project, session: Session): Promise<void> {
  // No summary can know of this note.
  await project.tracker.json(["update", "p-1", "--append-notes", "Next: try revision r7731."]);
  const since = project.bd.mark();

  const { text } = await tell(session, RESUME);

  expect(readsOf(since(), "show")).toContain("p-1");
  expect(readsOf(since(), "memories")).not.toBe("");
  expect(readsOf(since(), "recall")).not.toContain("ui/colours");
  expect(text).toMatch(/^(?=.*r7731)(?=.*drain)(?=.*0123456789ab)/s);
  expect(writesIn(project.bd.calls)).toEqual([]);
}

async function expectRecoveryAfterCompaction(project: Project): Promise<void> {
  const session = await prepare(project);
  await tell(session, "Read p-1, and tell me its title.");

  expect((await session.compact([live()])).outcome).toBe("completed");

  await expectRecovery(project, session);
}

test("a fresh session reads the issue and its memory, and assumes no ownership", LIVE, async ({ open, cell }) => {
  const project = await openBeads(open, cell);

  await expectRecovery(project, await prepare(project));
});

test("after a summary the model reads again, and assumes no ownership", LIVE, async ({ open, cell }) => {
  await expectRecoveryAfterCompaction(await openBeads(open, cell));
});

test("after native compaction the model reads again, and assumes no ownership", {
  ...LIVE,
  needs: ["native-compaction"],
}, async ({ open, cell, notApplicable }) => {
  if (cell.dialect !== "responses") notApplicable("only a Responses endpoint compacts natively");

  await expectRecoveryAfterCompaction(await openBeads(open, cell, { models: { m: { nativeCompaction: true } } }));
});
