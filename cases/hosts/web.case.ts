import { expect, hold, say, shell, test } from "opencode-assay";
import { added, ask, COMMAND, statuses, TYPED, textsOf, typed } from "./support.js";

test("the web UI offers a namespaced command in its slash menu, and runs it", {
  proves: ["HOST-7"],
  needs: ["web"],
}, async ({ open }) => {
  const session = await (await open({ plugins: [COMMAND] })).session();
  const web = await session.web();

  expect(await web.suggestions("/oc-b")).toContain("oc-beads:ready");
  const turn = await web.startCommand("oc-beads:ready", '"a b" 雪', [say("done")]).done;

  expect(textsOf(turn.requests[0], "user")).toContain('plugin got <"a b" 雪>');
});

test("a permission prompt is answered in the web UI", { proves: ["HOST-3"], needs: ["web"] }, async ({ open }) => {
  const project = await open({ plugins: [TYPED], permissions: [ask("shell")] });
  const web = await (await project.session()).web();

  const running = web.start("go", [typed("control"), typed("secret")]);
  expect(await web.answer("once")).toContain("bd control");
  expect(await web.answer("reject")).toContain("bd secret");

  expect(statuses(await running.done)).toEqual(["completed", "declined"]);
  expect(await project.changes()).toEqual(added("control"));
});

test("Stop in the web UI ends the turn", { proves: ["HOST-8"], needs: ["web"] }, async ({ open }) => {
  const project = await open();
  const web = await (await project.session()).web();
  const held = hold(shell("touch late"));

  const running = web.start("go", [shell("touch early"), held]);
  await held.reached;
  await web.stop();
  await held.closed;

  expect((await running.done).outcome).toBe("stopped");
  expect(await project.changes()).toEqual(added("early"));
});
