// A TUI takes seconds to start, so each case is a short journey.
import { expect, hold, say, shell, test } from "opencode-assay";
import { added, ask, COMMAND, SCREEN, statuses, textsOf } from "./support.js";

const proves = ["HOST-TUI"];

test("the TUI sends a prompt, shows its reply and a plugin's toast, and follows a resize", { proves }, async ({
  open,
}) => {
  const project = await open({ plugins: [SCREEN] });
  const tui = await (await project.session()).tui();
  const reply = `${"word ".repeat(12)}naïve 月 🐙 end`;

  const turn = await tui.start('café 雪 🦀 "quoted"', [say(`${"A toast may cover this.\n\n".repeat(3)}${reply}`)]).done;

  expect(textsOf(turn.requests[0], "user")).toEqual(['café 雪 🦀 "quoted"']);
  expect(await tui.until(reply)).toContain('café 雪 🦀 "quoted"');
  await expect
    .poll(() => project.toasts)
    .toEqual([{ title: "Probe", message: "The turn is over", variant: "success" }]);
  await tui.resize(60, 40);
  expect(await tui.until(/ word\n +word .*🐙 end/)).not.toContain(reply);
  expect(tui.strayOutput).toEqual([]);
});

test("each button of the TUI's permission dialog does what it says", { proves }, async ({ open }) => {
  const project = await open({ permissions: [ask("shell")] });
  const tui = await (await project.session()).tui();
  const steps = [shell("touch once"), shell("touch always"), shell("touch unasked"), shell("cp once secret")];

  const running = tui.start("go", steps);
  expect(await tui.answer("once")).toContain("touch once");
  expect(await tui.answer("always")).toContain("touch always");
  expect(await tui.answer("reject")).toContain("cp once secret");

  expect(statuses(await running.done)).toEqual(["completed", "completed", "completed", "declined"]);
  expect(await project.changes()).toEqual(added("always", "once", "unasked"));
});

test("the TUI alone stops a turn, runs a plugin's command after it, and quits", { proves }, async ({ open }) => {
  const project = await open({ plugins: [COMMAND] });
  const tui = await (await project.session()).tui({ alone: true });
  const held = hold(shell("touch late"));

  const running = tui.start("go", [shell("touch early"), held]);
  await held.reached;
  await tui.stop();
  await held.closed;
  expect((await running.done).outcome).toBe("stopped");

  expect(await tui.suggestions("/oc-b")).toEqual(["oc-beads:ready"]);
  const turn = await tui.startCommand("oc-beads:ready", "one 雪", [say("done")]).done;
  expect(textsOf(turn.requests[0], "user")).toContain("plugin got <one 雪>");

  // A process that outlives the TUI trips a guard.
  expect(await tui.quit()).toBe(0);
  expect(await project.changes()).toEqual(added("early"));
});
