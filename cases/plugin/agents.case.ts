import { expect, maybe, say, shell, subagent, test } from "opencode-assay";
import { op, openBeads } from "./support.js";

const worker = "beads-task-agent";
const luna = "beads-task-agent-luna";
const rule = (pattern, effect) => ({ tool: "shell", pattern, effect });
const agentsOf = async (project) => Object.fromEntries((await project.agents()).map((agent) => [agent.name, agent]));

test("the task agent runs on its parent's model, with its rules of scope as the system prompt", {
  proves: ["PLG-AGT-1", "PLG-AGT-2", "PLG-AGT-5", "PLG-AGT-6"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { models: { other: {} } });
  const session = await project.session({ model: "other" });

  const turn = await session.prompt("delegate", [subagent(worker, "work", [say("done")]), say("ok")]);

  const [{ model, system }] = turn.children[0].requests;
  const agents = await agentsOf(project);
  expect([model, agents[worker].mode, agents[worker].steps, agents[luna]]).toEqual([
    "other",
    "subagent",
    100,
    undefined,
  ]);
  const [prompt] = system.join().split("<beads-context");
  const rules = [
    /analyse, change nothing.*ends with that issue.*never substitute.*authorised.*ready is not being assigned/s,
    /unassigned with a `discovered-from`.*Never start it.*no background or nested agents/s,
    /Read the issue.*Claim it\. Stop unless.*checkpoint.*validation.*Close it only with that evidence/s,
    /denied.*cancelled.*belongs to someone else.*steps is not completion/s,
    /`complete` or `partial`.*scope.*actor.*session id.*attempted.*validation.*memory keys.*blockers.*next step/s,
  ];
  for (const wanted of rules) expect(prompt).toMatch(wanted);
});

test("taskAgentModel and luna choose the models, the user's fields win, and a missing model is an error", {
  proves: ["PLG-AGT-1", "PLG-AGT-2", "PLG-AGT-4", "PLG-V1-3"],
}, async ({ open, cell }) => {
  const options = { taskAgentModel: "assay/vendor/small", luna: true, taskAgentSteps: 0 };
  const agents = { [worker]: { description: "My worker" } };
  const project = await openBeads(open, cell, { options, agents, models: { "assay/vendor/small": {} } });

  const steps = [subagent(worker, "work", [say("done")]), subagent(luna, "more", [maybe(say("on another model"))])];
  const turn = await (await project.session()).prompt("delegate", [...steps, say("ok")]);

  const listed = await agentsOf(project);
  expect(listed[worker]).toMatchObject({ description: "My worker", mode: "subagent", prompt: listed[luna].prompt });
  expect([listed[worker].steps, listed[luna].model]).toEqual([undefined, expect.stringContaining("openai/gpt-6-luna")]);
  expect(turn.children.flatMap(({ requests }) => requests.map(({ model }) => model))).toEqual(["vendor/small"]);
  expect(turn.calls.map(({ status }) => status)).toEqual(["completed", "error"]);
  expect(turn.calls[1].output).toContain("gpt-6-luna");
});

test("a task agent stops at its step cap", { proves: ["PLG-AGT-2"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { options: { taskAgentSteps: 2 } });
  const work = [shell("touch within"), shell("touch at-the-cap"), maybe(shell("touch beyond")), maybe(say("partial"))];

  const turn = await (await project.session()).prompt("delegate", [subagent(worker, "work", work), say("ok")]);

  expect(await project.exists("within")).toBe(true);
  expect(turn.children[0].requests.slice(0, 2).map(({ text }) => /maximum (number of )?steps/i.test(text))).toEqual([
    false,
    true,
  ]);
  expect(await project.exists("beyond"), "no tool runs beyond the cap").toBe(false);
});

test("a task agent asks before it commits, pushes or syncs, though the shell is allowed", {
  proves: ["PLG-AGT-3", "PLG-AGT-4", "PLG-BUG-23"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [rule("*", "allow"), rule("bd *", "allow")] });
  await project.tracker.seed("p-1");
  const commands = [
    "git commit --allow-empty -m mine",
    "git push",
    "git -C . push",
    "bd dolt push",
    "bd dolt pull",
    "bd --json sync",
    "BEADS_ACTOR=x bd sync",
    "true && git commit --allow-empty -m mine",
  ];
  const text = "fix sync bug; then bd sync and git push";
  const work = [shell("git status"), op(cell, "note", { id: "p-1", text }), ...commands.map((one) => shell(one))];
  const steps = [shell("git commit --allow-empty -m control"), subagent(worker, "work", [...work, say("done")])];

  const answers = commands.map(() => ({ reject: "not now" }));
  const turn = await (await project.session()).prompt("delegate", [...steps, say("ok")], { answers });

  const statuses = turn.children[0].calls.map(({ status }) => status);
  expect(statuses).toEqual(["completed", "completed", ...commands.map(() => "declined")]);
  expect(await project.tracker.git("log", "-1", "--format=%s")).toBe("control");
  expect(project.bd.matching(/^(dolt|sync|--json)/)).toEqual([]);
  expect((await project.tracker.show("p-1")).notes).toBe(text);
});

test("the task agent's asks lift no deny of the user's", { proves: ["PLG-AGT-4"] }, async ({ open, cell }) => {
  const permissions = [rule("*", "deny"), rule("git *", "allow"), rule("git push *", "deny")];
  const project = await openBeads(open, cell, { permissions });
  const work = ["git status", "git push origin", "bd sync", "git commit --allow-empty -m mine"].map((one) =>
    shell(one),
  );

  const steps = [subagent(worker, "work", [...work, say("done")]), say("ok")];
  const turn = await (await project.session()).prompt("delegate", steps, { answers: ["once"] });

  expect(turn.children[0].calls.map(({ status }) => status)).toEqual(["completed", "denied", "denied", "completed"]);
  expect(turn.permissions.map(({ resources }) => resources)).toEqual([["git commit --allow-empty -m mine"]]);
});

test("a saved grant does not lift the task agent's ask", { proves: ["PLG-AGT-3"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [rule("git *", "ask")] });
  const commit = shell("git commit --allow-empty -m mine");
  const session = await project.session();
  await session.prompt("commit twice", [commit, commit, say("ok")], { answers: ["always"] });

  const turn = await session.prompt("delegate", [subagent(worker, "work", [commit, say("done")]), say("ok")], {
    answers: "once",
  });

  expect(turn.children[0].calls[0].status).toBe("completed");
  expect(turn.permissions, "the task agent asks after an always").toHaveLength(1);
});
