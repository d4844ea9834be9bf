import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, say, skill, subagent, test } from "opencode-assay";
import { offersOperations } from "./installed.js";
import { ask, elements, logLines, op, openBeads, resultOf, stopMidAnswer } from "./support.js";

test("a project without Beads sends what it would without the plugin, with a good, an old and a broken bd", {
  proves: ["PLG-GRD-7", "PLG-GRD-3", "PLG-BUG-11"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { beads: false, host: {} });
  const session = await project.session();
  const first = await ask(session);
  await stopMidAnswer(session);
  await session.compact();
  await ask(session);
  project.bd.install("0.9.0");
  await ask(await project.session());
  project.bd.shim("version", "a bd that crashes", { stderr: "panic", exit: 2 });
  await ask(await project.session());

  expect(project.requests.flatMap(({ body }) => JSON.stringify(body).match(/.{0,40}beads.{0,40}/gi) ?? [])).toEqual([]);
  expect([logLines(project), await project.changes()]).toEqual([[], []]);
  expect(existsSync(join(project.home, ".local/state/oc-beads"))).toBe(false);

  await project.reconfigure({ subject: false });
  await expect.poll(async () => JSON.stringify(await project.commands()), { timeout: 20_000 }).not.toContain("beads");
  const without = await ask(await project.session());
  const withoutIds = ({ system, tools }) => JSON.stringify([system, tools]).replace(/ses_\w+/g, "ses");
  expect(withoutIds(first)).toBe(withoutIds(without));
});

test("after bd init the next session has the context, the operations, the skill and the task agent", {
  proves: ["PLG-GRD-7", "PLG-GRD-9"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { beads: false });
  expect(offersOperations(await ask(await project.session()))).toBe(false);

  await project.tracker.init();
  const steps = [
    op(cell, "find", { view: "ready" }),
    skill("oc-beads"),
    subagent("beads-task-agent", "work", [say("done")]),
  ];
  const turn = await (await project.session()).prompt("look", [...steps, say("ok")]);

  expect(turn.calls.map(({ status }) => status)).toEqual(["completed", "completed", "completed"]);
  expect(resultOf(turn.calls[0]).status).toBe("acknowledged");
  expect(elements(turn.requests[0], "context")).toHaveLength(1);
  expect(turn.requests[0].text).toContain("Track lasting work");
  expect(turn.children[0].requests[0].text).toContain('<beads-context audience="task-agent">');
});
