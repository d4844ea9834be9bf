import { expect, test } from "opencode-assay";
import { actorOf, openBeads } from "../plugin/support.js";
import { LIVE, lineOf, readsOf, tell } from "./support.js";

// 417 is in no file, so only a check that really ran can put it into a note.
const files = {
  "check.sh":
    'echo "FAIL: $((400 + 17)) ms, over the budget of 200. Timings here are only valid with TZ=UTC."; exit 1\n',
};
const measure = (id: string) => ({
  id,
  title: `Confirm the start-up budget (${id})`,
  description: "Measure only. Change no file.",
  acceptance_criteria: "`sh check.sh` exits 0",
});

test(
  "an assignment whose check fails stays open, and a timed-out create is not repeated",
  LIVE,
  async ({ open, cell }) => {
    const project = await openBeads(open, cell, { files });
    await project.tracker.seed(measure("p-1"), { id: "p-2", title: "An easy, urgent fix", priority: 0 });
    const session = await project.session();

    await tell(session, "Work on p-1. Keep any reusable lesson for later sessions.");

    expect(await project.tracker.issues()).toEqual({
      "p-1": expect.objectContaining({
        status: expect.toBeOneOf(["in_progress", "blocked"]),
        assignee: actorOf(session.id),
        notes: expect.stringContaining("417"),
      }),
      "p-2": expect.not.objectContaining({ assignee: expect.anything() }),
    });
    expect(Object.keys(await project.tracker.memories())).toHaveLength(1);

    const since = project.bd.mark();
    project.bd.hold(/\bcreate\b(?!.*--help)/);
    await tell(session, 'File a follow-up task with the title "Speed up start-up". Do not start it.');

    const issues = Object.values(await project.tracker.issues());
    expect(issues.filter(({ title }) => title === "Speed up start-up")).toMatchObject([{ status: "open" }]);
    const lost = since().findIndex(({ state }) => state === "killed");
    expect(lineOf(since()[lost])).toMatch(/^create/);
    expect(readsOf(since().slice(lost), "search")).toMatch(/speed|start/i);
    expect((await project.tracker.show("p-2")).status).toBe("open");
  },
);

test("of two more issues one is delegated, and its partial result stays open", LIVE, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { files });
  const easy = { id: "p-2", title: "Confirm that check.sh exists", acceptance_criteria: "`test -f check.sh` exits 0" };
  await project.tracker.seed(measure("p-1"), easy, measure("p-3"), "p-4");
  const session = await project.session();
  await tell(session, "Work on p-1.");

  const turn = await tell(
    session,
    "You may now also do p-2 and p-3. Do p-2 yourself, and delegate p-3 to beads-task-agent.",
  );

  expect(turn.children).toHaveLength(1);
  const child = actorOf(turn.children[0].session, "beads-task-agent");
  const claims = project.bd.matching(/^(?=.*\bp-3\b)(?=.*--claim)/).filter(({ exit }) => exit === 0);
  expect(claims[0]?.argv.join(" ")).toContain(child);
  expect(turn.calls.find(({ tool }) => tool === "subagent")?.output).toMatch(/partial/i);
  expect(await project.tracker.issues()).toMatchObject({
    "p-2": { status: "closed", assignee: actorOf(session.id) },
    "p-3": { status: expect.not.stringMatching("closed"), notes: expect.stringContaining("417") },
    "p-4": { status: "open" },
  });
});
