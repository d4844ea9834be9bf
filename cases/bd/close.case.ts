import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Tracker, test } from "opencode-assay";
import { ALICE, BOB, byVersion, CONTRACT, expectRefusal, recordOf, seeded, write } from "./support.js";

const close = (bd: Tracker, id: string, reason = "done") => write(bd, ["close", id, "--reason", reason]);

test("close echoes the status and the reason, even a reason of --", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", status: "in_progress", assignee: ALICE }, "p-2");

  expect(recordOf(await close(bd, "p-1", "a\nb"))).toMatchObject({ id: "p-1", status: "closed", close_reason: "a\nb" });
  expect(recordOf(await close(bd, "p-2", "--"))).toMatchObject({ id: "p-2", status: "closed", close_reason: "--" });
});

test("another's issue is closed by 1.0.5, and refused by 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", status: "in_progress", assignee: BOB });

  const reply = await close(bd, "p-1");

  expect((await bd.show("p-1")).status).toBe(byVersion(bd, "closed", "in_progress"));
  if (byVersion(bd, true, false)) expect(recordOf(reply).status).toBe("closed");
  else expectRefusal(bd, reply, new RegExp(`cannot close p-1: assignee is "${BOB}"`), "stderr line");
});

test("a second close overwrites the reason on 1.0.5, and keeps it on 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  recordOf(await close(bd, "p-1", "first"));

  const issue = recordOf(await close(bd, "p-1", "second"));

  expect(issue).toMatchObject({ status: "closed", close_reason: byVersion(bd, "second", "first") });
});

test("close refuses an unknown id and an ambiguous one", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-a1b", "p-a1c");

  expectRefusal(bd, await close(bd, "p-nope"), /no issue found matching|issue not found/, "stdout JSON");
  expectRefusal(bd, await close(bd, "p-a1"), /ambiguous (issue )?ID/, "stdout JSON");
});

test("close refuses an issue with an open blocker", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1", { id: "p-2", needs: { "p-1": "blocks" } });

  expectRefusal(bd, await close(bd, "p-2"), /blocked by open issues|cannot close blocked issue/, "stderr line");
  expect((await bd.show("p-2")).status).toBe("open");
});

test("close refuses an epic with an open child", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", issue_type: "epic" }, { id: "p-2", needs: { "p-1": "parent-child" } });

  expectRefusal(bd, await close(bd, "p-1"), /1 open child issue\(s\)/, "stderr line");
});

test("close refuses a waiting timer, but lets anyone close a human gate", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  const gate = (...flags: string[]) => bd.json<{ id: string }>(["gate", "create", "--blocks", "p-1", ...flags]);
  const [timer, human] = [await gate("--type", "timer", "--timeout", "2h"), await gate("--type", "human")];

  expectRefusal(bd, await close(bd, timer.id), /gate condition not satisfied/, "stderr line");
  expect(recordOf(await close(bd, human.id)).status).toBe("closed");
});

test("close refuses a pinned issue", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-1", status: "pinned" });

  expectRefusal(bd, await close(bd, "p-1"), /cannot modify pinned issue p-1/, "stderr line");
});

test("a write is refused in read-only mode", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");

  const argv = ["close", "p-1", "--reason", "done", "--json", "--actor", ALICE, "--sandbox"];
  const reply = await bd.run(argv, { env: { BD_READONLY: "true" } });

  expectRefusal(bd, reply, /not allowed in read-only mode/, "stderr JSON");
});

test("a migration freeze means nothing to 1.0.5, and stops a write on 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1");
  await writeFile(join(bd.directory, "MIGRATION-FREEZE"), "");

  const { exit, stderr } = await close(bd, "p-1");

  const isFrozen = stderr.includes("workspace is frozen for migration");
  expect([exit, isFrozen]).toEqual(byVersion(bd, [0, false], [14, true]));
});

test("a write is refused on a damaged store", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await bd.damage();

  expectRefusal(bd, await close(bd, "p-1"), /failed to open database/, "stderr JSON");
});

test("a write is refused without a workspace", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  await rm(bd.workspace, { recursive: true });

  expectRefusal(bd, await close(bd, "p-1"), /no beads database found/, "stderr line");
});
