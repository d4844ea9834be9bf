// oc-beads as its users meet it. One TUI serves each journey, since it takes seconds to start.
import { call, expect, maybe, say, test, unreached } from "opencode-assay";
import { openBeads } from "./support.js";
import { linesOf, onShell } from "./typed.js";

const note = (text: string) => call("beads_note", { id: "p-1", text });

test("in the TUI a slash command runs, and a declined write starts no bd", {
  proves: ["PLG-CMD-1", "PLG-PERM-2", "PLG-PERM-7"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [onShell("ask")] });
  await project.tracker.seed("p-1");
  const tui = await (await project.session()).tui();

  expect(await tui.suggestions("/oc-beads:up")).toContain("oc-beads:update");
  const running = tui.startCommand("oc-beads:update", "p-1 雪", [note("control"), note("secret"), maybe(say("ok"))]);
  const dialogs = [await tui.answer("once"), await tui.answer("reject")];
  const turn = await running.done;

  expect(dialogs.join(), "each dialog shows its command line").toMatch(/bd update.*control.*bd update.*secret/s);
  expect(turn.requests[0].messages.at(-1)?.text).toMatch(/SKILL\.md.*p-1 雪$/s);
  expect(turn.calls.map(({ status }) => status)).toEqual(["completed", "declined"]);
  expect(linesOf(project.bd.calls)).toHaveLength(1);
  expect((await project.tracker.show("p-1")).notes).toBe("control");
});

test("Stop in the TUI kills a running write, and nothing is printed over the screen", {
  proves: ["PLG-STOP-3", "PLG-STOP-4"],
}, async ({ open, cell, settle }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1");
  const tui = await (await project.session()).tui({ alone: true });
  const { reached, release } = project.bd.hold("update");

  const running = tui.start("note both", [note("one"), unreached(note("two"))]);
  const write = await reached;
  await tui.stop();
  const turn = await running.done;
  await settle();
  release();

  expect([turn.outcome, turn.calls[0].status, write.state]).toEqual(["stopped", "aborted", "killed"]);
  expect(project.requests).toHaveLength(1);
  expect(tui.strayOutput).toEqual([]);
});
