import { expect, type Tracker, test } from "opencode-assay";
import { ALICE, BOB, byVersion, CONTRACT, expectRefusal, recordOf, seeded, write } from "./support.js";

const claim = (bd: Tracker, id: string, actor = ALICE) => write(bd, ["update", id, "--claim"], actor);
const note = (bd: Tracker, id: string, text: string) => write(bd, ["update", id, "--append-notes", text]);

test("a claim assigns the issue and starts it, and may be repeated", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");

  const held = { id: "p-1", assignee: ALICE, status: "in_progress" };
  expect(recordOf(await claim(bd, "p-1"))).toMatchObject(held);
  expect(recordOf(await claim(bd, "p-1"))).toMatchObject(held);
});

test("an issue that waits on another can be claimed", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1", { id: "p-2", needs: { "p-1": "blocks" } });

  expect(recordOf(await claim(bd, "p-2"))).toMatchObject({ assignee: ALICE, status: "in_progress" });
});

test("of three claims at once exactly one wins", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");

  const replies = await Promise.all([ALICE, BOB, "carol"].map((actor) => claim(bd, "p-1", actor)));

  const { assignee } = await bd.show("p-1");
  expect(replies.filter(({ exit }) => exit === 0).map((reply) => recordOf(reply).assignee)).toEqual([assignee]);
  for (const reply of replies.filter(({ exit }) => exit !== 0)) {
    expectRefusal(bd, reply, new RegExp(`issue already claimed.* "?${assignee}`), "stderr line");
  }
});

test("a claim of another's issue names the holder", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  recordOf(await claim(bd, "p-1", BOB));

  expectRefusal(bd, await claim(bd, "p-1"), new RegExp(`issue already claimed by ${BOB}`), "stderr line", "failed[0]");
});

test("a claim of an open issue that is assigned to another names the holder", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", assignee: BOB });

  const error = byVersion(bd, `issue already claimed by ${BOB}`, `issue already claimed: already assigned to "${BOB}"`);
  expectRefusal(bd, await claim(bd, "p-1"), new RegExp(error), "stderr line", "failed[0]");
});

for (const status of ["closed", "deferred"]) {
  test(`a ${status} issue is not claimable`, CONTRACT, async ({ tracker }) => {
    const bd = await seeded(tracker, { id: "p-1", status });

    expectRefusal(bd, await claim(bd, "p-1"), new RegExp(`issue not claimable.*status ${status}`), "stderr line");
  });
}

test("update refuses an unknown id and an ambiguous one", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-a1b", "p-a1c");

  expectRefusal(bd, await note(bd, "p-nope", "x"), /no issue found matching|issue not found/, "stderr line");
  expectRefusal(bd, await note(bd, "p-a1", "x"), /ambiguous (issue )?ID.*p-a1b/s, "stderr line");
});

test("a write to an abbreviated id answers with the full one", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-a1b2c3");

  expect(recordOf(await note(bd, "a1b", "x"))).toMatchObject({ id: "p-a1b2c3", notes: "x" });
});

test("the holder hands a claim over by assigning it", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  recordOf(await claim(bd, "p-1"));

  recordOf(await write(bd, ["update", "p-1", "--assignee", BOB]));

  expect(recordOf(await write(bd, ["close", "p-1", "--reason", "done"], BOB)).status).toBe("closed");
});

test("notes are joined with a newline, and kept exactly", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  const texts = ["-", "--", 'it\'s "quoted"\n\n  $(and) `more` 雪 🦀\n'];

  for (const [index, text] of texts.entries()) {
    expect(recordOf(await note(bd, "p-1", text)).notes).toBe(texts.slice(0, index + 1).join("\n"));
  }
});

test("a note of 120,000 bytes fits", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  const text = "雪".repeat(40_000);

  expect(recordOf(await note(bd, "p-1", text)).notes).toBe(text);
});

test("update echoes the status, a priority of 0 and the labels", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", labels: ["old", "kept"] });

  const labels = ["--add-label", "area/ui", "--add-label", "two words", "--remove-label", "old"];
  const issue = recordOf(await write(bd, ["update", "p-1", "--status", "blocked", "--priority", "0", ...labels]));

  expect([issue.status, issue.priority, issue.labels?.sort()]).toEqual([
    "blocked",
    0,
    ["area/ui", "kept", "two words"],
  ]);
});

test("update echoes each other status that the plugin offers", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");

  for (const status of ["in_progress", "deferred", "open"]) {
    expect(recordOf(await write(bd, ["update", "p-1", "--status", status])).status).toBe(status);
  }
});

test("the labels field goes with the last label, and an absent one can be removed", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", labels: ["last"] });

  const reply = await write(bd, ["update", "p-1", "--remove-label", "last", "--remove-label", "absent"]);

  expect(recordOf(reply)).not.toHaveProperty("labels");
});

test("a template cannot be changed", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", is_template: true });

  expectRefusal(bd, await note(bd, "p-1", "x"), /cannot modify template/, "stderr line");
});
