import { expect, hold, say, shell, subagent, test, unreached } from "opencode-assay";
import { added, ask, inner, statuses, TYPED, typed } from "./support.js";

const proves = ["HOST-8"];
const asking = { plugins: [TYPED], permissions: [ask("shell")] };

test("Stop while the model streams hangs up on it, and the session goes on", { proves }, async ({ open }) => {
  const session = await (await open()).session();
  const held = hold(say("half a thought"), { midStream: true });

  const running = session.start("go", [held]);
  await held.reached;
  await session.stop();
  await held.closed;

  expect((await running.done).outcome).toBe("stopped");
  expect(await session.prompt("again", [say("whole")])).toMatchObject({ outcome: "completed", text: "whole" });
});

test("Stop while a command runs ends the command", { proves }, async ({ open }) => {
  const project = await open();
  const session = await project.session();

  const running = session.start("go", [shell("echo $$ > started; sleep 600; touch finished"), unreached(say("done"))]);
  await project.untilExists("started");
  // 2.x can stop a command only a moment after its start, and has no event for that. A later command outlasts the moment.
  await (await project.session()).prompt("meanwhile", [shell("true"), say("done")]);
  await session.stop();
  const turn = await running.done;
  const after = await session.prompt("look", [shell("while kill -0 $(cat started); do sleep 0.05; done"), say("gone")]);

  expect([turn.outcome, ...statuses(turn), ...statuses(after)]).toEqual(["stopped", "aborted", "completed"]);
  expect(await project.changes()).toEqual(added("started"));
});

test("Stop while a child session blocks ends both", { proves }, async ({ open }) => {
  const project = await open();
  const session = await project.session();
  const held = hold(shell("touch late"));

  const running = session.start("go", [
    subagent("general", "help", [shell("touch early"), held]),
    unreached(say("done")),
  ]);
  await held.reached;
  await session.stop();
  await held.closed;
  const turn = await running.done;

  expect([turn.outcome, ...statuses(turn)]).toEqual(["stopped", "aborted"]);
  expect(await project.changes()).toEqual(added("early"));
});

test("an approval that arrives after Stop does not run the shell", { proves }, async ({ open, settle }) => {
  const project = await open(asking);
  const session = await project.session();

  const running = session.start("go", [shell("touch control"), shell("touch late"), unreached(say("done"))]);
  await (await running.permission()).answer("once");
  const prompt = await running.permission();
  await session.stop();
  expect(await running.done).toMatchObject({ outcome: "stopped", calls: [{}, { status: "aborted" }] });
  expect(await project.changes()).toEqual(added("control"));
  const accepted = await prompt.answer("once");
  await settle();

  // Where the approval is accepted, the missing file proves nothing: the host may only have won a race.
  expect([accepted, await project.changes()], "the late approval is refused").toEqual([false, added("control")]);
});

const targets = [
  { what: "a typed tool", target: typed, needs: [] },
  { what: "a tool in code mode", target: inner, needs: ["code-mode" as const] },
];

for (const { what, target, needs } of targets) {
  test(`an approval that arrives after Stop does not run ${what}`, { proves, needs }, async ({ open, settle }) => {
    const project = await open(asking);
    const session = await project.session();

    const running = session.start("go", [target("control"), target("late"), unreached(say("done"))]);
    await (await running.permission()).answer("once");
    const prompt = await running.permission();
    await session.stop();
    expect(await running.done).toMatchObject({ outcome: "stopped", calls: [{}, { status: "aborted" }] });
    expect(await project.changes()).toEqual(added("control"));
    await prompt.answer("once");
    await settle();

    expect(await project.changes(), "the late approval has no effect").toEqual(added("control"));
  });
}
