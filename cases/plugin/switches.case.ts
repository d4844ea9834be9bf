import { expect, fault, hold, say, subagent, test } from "opencode-assay";
import { actorOf, ask, beadsText, elements, gapsOf, logLines, op, openBeads, primeIn, subcommands } from "./support.js";

// Each of these needs a host of its own, so each sets several variables.

test("BEADS_DISABLE_PRIME and BEADS_DISABLE_IDLE silence their parts, and no inherited variable misleads a typed call", {
  proves: ["PLG-ENV-1", "PLG-V1-2", "PLG-RUN-2", "PLG-ACT-3", "PLG-BUG-8"],
}, async ({ open, cell, settle }) => {
  const switches = { BEADS_DISABLE_PRIME: "1", BEADS_DISABLE_IDLE: "1", BEADS_SYNC_ON_IDLE: "1" };
  const env = { ...switches, BEADS_DISABLE_COMPACT: "true", BEADS_ACTOR: "inherited", BD_JSON_ENVELOPE: "1" };
  const project = await openBeads(open, cell, { host: { env } });
  const session = await project.session();

  const [command] = (await session.command("oc-beads:ready", "", [say("ok")])).requests;
  await settle(500);
  expect([beadsText(command), project.bd.calls]).toEqual(["", []]);

  project.bd.shim("remember", "a bd that answers nonsense", { stdout: "nonsense" });
  const steps = [
    op(cell, "create", { title: "t", type: "task", priority: 2 }),
    op(cell, "remember", { key: "k", text: "v" }),
  ];
  const turn = await session.prompt("work", [...steps, say("ok")]);
  const [issue] = Object.values(await project.tracker.issues());
  expect(issue.created_by).toBe(actorOf(session.id));
  for (const call of project.bd.calls) expect(call.env).toMatchObject({ ...env, BD_JSON_ENVELOPE: "0" });
  expect(gapsOf(turn.requests[2])).toMatchObject([{ operation: "remember" }]);
  expect(turn.requests[2].text.match(/^<beads-\w+/gm)).toEqual(["<beads-update", "<beads-recovery"]);

  const since = project.bd.mark();
  const [summarising] = (await session.compact()).requests;
  expect(elements(summarising, "references").join()).toContain(`task:${issue.id}`);
  expect(subcommands(since())).toEqual(cell.line === 1 ? ["context", "prime"] : []);
  expect(elements(summarising, "context")).toHaveLength(cell.line === 1 ? 1 : 0);
});

test("BEADS_SYNC_ON_IDLE syncs after finished top-level turns only, one at a time, and BEADS_DISABLE_COMPACT adds nothing", {
  proves: ["PLG-ENV-1", "PLG-ENV-2", "PLG-ENV-3", "PLG-GRD-6", "PLG-LOG-2", "PLG-BUG-27"],
  timeout: 180_000,
}, async ({ open, cell, settle }) => {
  const env = { BEADS_SYNC_ON_IDLE: "1", BEADS_DISABLE_COMPACT: "1" };
  const project = await openBeads(open, cell, { host: { env }, options: { autoMigrate: true } });
  const { bd } = project;
  const session = await project.session();
  await project.tracker.setMarker("1.0.4");

  // With no remote the real bd fails, whether or not it has this command.
  const next = bd.next("sync");
  await session.prompt("delegate", [subagent("beads-task-agent", "work", [say("done")]), say("ok")]);
  expect((await next).argv).toEqual(["sync", "--no-adopt", "--json", "--actor", actorOf(session.id)]);
  await (await next).ended;
  const failed = (await next).exit !== 0;
  await expect
    .poll(() => logLines(project))
    .toEqual(failed ? [expect.stringMatching(`^sync-failed .*${session.id}`)] : []);

  const [summarising] = (await session.compact()).requests;
  await project.write({ ".beads/PRIME.md": "since the compaction" });
  const failing = await session.prompt("fail", [fault.badRequest()]);
  const held = hold(say("never"));
  const stopped = session.start("think", [held]);
  await held.reached;
  await session.stop();
  await stopped.done;
  await settle();
  expect(summarising.text).not.toContain("<beads-");
  expect(elements(failing.requests[0], "context")).toEqual(["since the compaction"]);
  expect(bd.matching("sync")).toHaveLength(1);

  bd.shim("sync", "a sync that succeeds", { stdout: "{}" });
  const slow = bd.hold("sync");
  await ask(session);
  await slow.reached;
  await project.write({ ".beads/PRIME.md": "since the sync" });
  for (let turn = 0; turn < 3; turn++) expect(primeIn(await ask(session))).toBe("since the compaction");
  await settle(300);
  expect(bd.matching("sync")).toHaveLength(2);
  const queued = bd.next("sync");
  slow.release();
  await (await queued).ended;
  await settle();
  expect(bd.matching("sync")).toHaveLength(3);

  const last = bd.next("sync");
  expect(primeIn(await ask(session))).toBe("since the sync");
  await (await last).ended;
  expect(project.permissions).toEqual([]);
});
