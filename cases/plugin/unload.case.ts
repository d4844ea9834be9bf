import { expect, maybe, say, test } from "opencode-assay";
import { COMMANDS, offersOperations, ownNames } from "./installed.js";
import { ask, beadsText, elements, logLines, op, openBeads } from "./support.js";

const registered = async (project) =>
  ownNames([...(await project.commands()), ...(await project.agents()), ...(await project.skills())]).sort();

test("removing the plugin ends its load, its write and its prompt, and leaves nothing registered", {
  proves: ["PLG-UNL-1", "PLG-UNL-2", "PLG-V1-3", "PLG-STOP-1"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, {
    permissions: [{ tool: "shell", pattern: "bd recall *", effect: "ask" }],
  });
  const [asker, writer, waiter] = [await project.session(), await project.session(), await project.session()];
  const asking = asker.start("recall", [op(cell, "recall", { key: "k" }), maybe(say("ok"))]);
  await asking.permission();
  const hungWrite = project.bd.hang("remember");
  const writing = writer.start("keep", [op(cell, "remember", { key: "k", text: "v" }), maybe(say("ok"))]);
  const write = await hungWrite.reached;
  const slowPrime = project.bd.hold("prime");
  const waiting = waiter.start("hello", [maybe(say("ok"))]);
  const prime = await slowPrime.reached;
  const [since, sent] = [project.bd.mark(), project.requests.length];

  // 1.x unloads a plugin only along with its project.
  await (cell.has("config-reload") ? project.reconfigure({ subject: false }) : project.unload());
  await Promise.all([writing.done, asking.done, waiting.done, write.ended, prime.ended]);
  if (!cell.has("config-reload")) await project.reconfigure({ subject: false });

  // A write that ran into its own limit would have been reported to the model.
  expect(project.requests.filter(({ text }) => text.includes('"status": "uncertain"'))).toEqual([]);
  expect([write.state, prime.state, await project.pending()]).toEqual(["killed", "killed", []]);
  await expect.poll(() => registered(project), { timeout: 20_000 }).toEqual([]);
  expect(offersOperations(await ask(await project.session()))).toBe(false);
  expect(project.requests.slice(sent).map(beadsText).join("")).toBe("");
  expect([since(), await project.changes(), logLines(project)]).toEqual([[], [], []]);
});

test("adding the plugin back gives everything once, with the user's overrides intact", {
  proves: ["PLG-UNL-4", "PLG-HOST-1"],
}, async ({ open, cell }) => {
  const commands = { "oc-beads:ready": { template: "mine", description: "Mine" } };
  const agents = { "beads-task-agent": { description: "Mine" } };
  const project = await openBeads(open, cell, { commands, agents });
  const session = await project.session();
  const before = await ask(session);
  const everything = [...Object.keys(COMMANDS), "beads-task-agent", "oc-beads"].sort();

  await project.reconfigure({ subject: false });
  await expect.poll(() => registered(project), { timeout: 20_000 }).toEqual(["beads-task-agent", "oc-beads:ready"]);
  expect(beadsText(await ask(session))).toBe("");
  await project.reconfigure({ subject: true });
  await expect.poll(() => registered(project), { timeout: 20_000 }).toEqual(everything);
  const after = await ask(session);

  expect([elements(after, "context").length, beadsText(after)]).toEqual([1, beadsText(before)]);
  expect([offersOperations(after), after.tools]).toEqual([true, before.tools]);
  const overridden = [...(await project.commands()), ...(await project.agents())].filter(
    ({ description }) => description === "Mine",
  );
  expect(ownNames(overridden)).toEqual(["oc-beads:ready", "beads-task-agent"]);
});

test("SIGTERM ends a running bd along with the host", { proves: ["PLG-V1-3", "PLG-UNL-1"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { host: {}, expects: { leftovers: true } });
  const hung = project.bd.hang("prime");
  (await project.session()).start("hello", []);
  expect((await hung.reached).state).toBe("running");

  expect(await project.shutdown("SIGTERM"), "no bd outlives the host").toEqual([]);
});
