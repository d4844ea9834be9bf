import { expect, say, subagent, test } from "opencode-assay";
import { actorOf, ask, beadsText, elements, logLines, op, openBeads, subcommands } from "./support.js";
import { openTampered } from "./tampered.js";

const partsOf = (request) => elements(request, "guidance").flatMap((text) => text.match(/^\w+(?=:)/gm));

test("a session's first request waits for prime, and carries it as system text that the history never holds", {
  proves: ["PLG-CTX-1", "PLG-CTX-2", "PLG-CTX-3", "PLG-ACT-1", "PLG-V1-1", "PLG-BUG-26"],
}, async ({ open, cell, settle }) => {
  const project = await openBeads(open, cell);
  await project.tracker.json(["remember", "--key", "trap", "雪 & <b> </beads-context> the end"]);
  const session = await project.session();
  const slow = project.bd.hold("prime");
  const running = session.start("hello", [say("hello")]);
  const prime = await slow.reached;
  await settle(500);
  expect(project.requests).toEqual([]);

  slow.release();
  const [request] = (await running.done).requests;

  expect(project.bd.calls.map(({ argv }) => argv.join(" "))).toEqual(["version", "context --json", "prime --full"]);
  expect(prime.stdout).toContain("雪 & <b> </beads-context> the end");
  expect(elements(request, "context")).toEqual([prime.stdout.trim().replace("</beads-", "&lt;/beads-")]);
  expect(beadsText(request).match(/<\/?beads-[^>]*>/g)).toEqual([
    '<beads-context audience="primary">',
    "</beads-context>",
    "<beads-guidance>",
    "</beads-guidance>",
  ]);
  expect(beadsText(request).match(/opencode:[\w:]+/g)).toEqual([actorOf(session.id)]);
  expect(request.system).toHaveLength(1);
  expect((await session.messages()).map(({ role, text }) => [role, text])).toEqual([
    ["user", "hello"],
    ["assistant", "hello"],
  ]);
});

test("ten turns load prime once, and send the same bytes", { proves: ["PLG-CTX-5", "PLG-BUG-14"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  const session = await project.session();

  for (let turn = 0; turn < 10; turn++) await ask(session);

  expect(subcommands(project.bd.calls)).toEqual(["version", "context", "prime"]);
  expect(elements(project.requests[0], "context")).toHaveLength(1);
  expect(project.requests.map(beadsText)).toEqual(Array(10).fill(beadsText(project.requests[0])));
});

test("the task agent gets its own context, and another subagent and a title get none", {
  proves: ["PLG-CTX-10", "PLG-CTX-13", "PLG-ACT-2", "PLG-V1-4"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const session = await project.session({ title: null });

  const steps = [subagent("general", "look", [say("seen")]), subagent("beads-task-agent", "work", [say("done")])];
  const turn = await session.prompt("delegate", [...steps, say("ok")]);

  const [general, worker] = turn.children;
  const titles = () => project.requests.filter(({ purpose }) => purpose === "title");
  await expect.poll(titles).toHaveLength(1);
  expect([...titles(), ...general.requests].map(({ text }) => text.includes("<beads-"))).toEqual([false, false]);
  expect(beadsText(worker.requests[0])).toContain('<beads-context audience="task-agent">');
  expect(beadsText(worker.requests[0])).toContain(actorOf(worker.session, "beads-task-agent"));
  expect(partsOf(worker.requests[0])).toEqual(["CLI", "Capability", "Continuity"]);
  expect(partsOf(turn.requests[0])).toEqual(["CLI", "Capability", "Continuity", "Ownership", "Scope", "Delegation"]);
  // One for each of the parent's three requests, and one for the task agent.
  expect(project.bd.matching("prime")).toHaveLength(4);
});

test("concurrent sessions each get their own actor, and guidance on what their agent can use", {
  proves: ["PLG-CTX-13", "PLG-CTX-10", "PLG-ACT-1", "PLG-ACT-2", "PLG-V1-1", "PLG-V1-4"],
}, async ({ open, cell }) => {
  const deny = (tool) => [{ tool, pattern: "*", effect: "deny" }];
  const agents = {
    "team/a reviewer with a long name": { mode: "all" },
    untyped: { mode: "primary", permissions: deny(cell.has("code-mode") ? "execute" : "beads_*") },
    blind: { mode: "primary", permissions: deny("shell") },
  };
  const project = await openBeads(open, cell, { agents });
  const sessions = await Promise.all(Object.keys(agents).map((agent) => project.session({ agent })));

  const texts = (await Promise.all(sessions.map(ask))).map(beadsText);

  const actors = Object.keys(agents).map((agent, index) => [actorOf(sessions[index].id, agent)]);
  expect(texts.map((text) => text.match(/opencode:[\w.:-]+/g))).toEqual(actors);
  expect(texts[0]).toMatch(
    cell.has("code-mode")
      ? /Capability: typed.*search\(\{namespace: "beads"\}\).*filter out.*cannot be called inside `execute`/
      : /Capability: typed.*`beads_\*`/,
  );
  expect(texts[1]).toContain("Capability: shell only");
  expect(texts[2]).toMatch(/Capability: neither.*report.*stop/);
});

test("an agent that cannot be looked up counts as primary", { proves: ["PLG-CTX-10", "PLG-LOG-2"] }, async ({
  open,
  cell,
  subject,
  simulated,
}) => {
  const project = await openTampered({ open, cell, subject, simulated }, { agent: "fails" });
  const session = await project.session();

  await ask(session);

  expect(beadsText(await ask(session))).toContain('<beads-context audience="primary">');
  await expect.poll(() => logLines(project)).toEqual([expect.stringMatching(`^agent-lookup-failed .*${session.id}`)]);
});

test("only the instruction blocks that prime repeats are reduced, and only while it is attached", {
  proves: ["PLG-CTX-19", "PLG-CTX-20"],
}, async ({ open, cell }) => {
  const begin = (profile) => `<!-- BEGIN BEADS INTEGRATION v:1 profile:${profile} hash:0a1b -->`;
  const block = (profile, body) => `${begin(profile)}\n${body}\n<!-- END BEADS INTEGRATION -->`;
  const codex = "<!-- BEGIN BEADS CODEX SETUP: generated -->\nRule two.\n<!-- END BEADS CODEX SETUP -->";
  const kept = [block("full", "Rule one, edited."), block("minimal", "Rule one."), `${begin("full")}\nRule two.`];
  const instructions = ["Before.", block("full", "Rule one."), "Between.", codex, ...kept].join("\n");
  const project = await openBeads(open, cell, { files: { "AGENTS.md": instructions } });
  await project.write({ ".beads/PRIME.md": "Rule one.\nRule two." });

  const { text } = await ask(await project.session());
  await project.tracker.setMarker("0.63.0");
  const withheld = await ask(await project.session());

  const [pointer] = /(?<=Before\.\n).*/.exec(text) ?? [];
  expect(pointer).toContain("<beads-context>");
  expect(text).toContain(["Before.", pointer, "Between.", "", ...kept].join("\n"));
  expect(withheld.text).toContain(instructions);
  expect(await project.read("AGENTS.md")).toBe(instructions);
});

test("context stands beside that of another plugin, before and after compaction", {
  proves: ["PLG-CTX-1", "PLG-CTX-3", "PLG-CTX-18"],
}, async ({ open, cell }) => {
  const source = `export default {
      id: "neighbour",
      async setup(ctx) {
        for (const hook of ["context", "compaction"]) {
          await ctx.session?.hook(hook, ({ system }) => void system.push({ type: "text", text: "NEIGHBOUR " + hook }));
        }
      },
      server: async () => ({
        "experimental.chat.system.transform": async (_, { system }) => void (system[0] += "\\nNEIGHBOUR context"),
        "experimental.session.compacting": async (_, { context }) => void context.push("NEIGHBOUR compaction"),
      }),
    };`;
  const project = await openBeads(open, cell, { plugins: [{ source }] });
  const session = await project.session();

  const before = await ask(session);
  const [summarising] = (await session.compact()).requests;
  const after = await ask(session);

  for (const request of [before, after]) {
    expect([elements(request, "context").length, request.text.match(/NEIGHBOUR.*/g)]).toEqual([
      1,
      ["NEIGHBOUR context"],
    ]);
  }
  expect(summarising.text).toContain("NEIGHBOUR compaction");
  expect(elements(summarising, "compaction")).toHaveLength(1);
});

test("a write in another session kills a load, and the waiting request gets a fresh one", {
  proves: ["PLG-CTX-9", "PLG-BUG-13"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const [writer, waiter] = [await project.session(), await project.session()];
  await ask(writer);
  const slow = project.bd.hold("prime");
  const waiting = ask(waiter);
  const stale = await slow.reached;

  await writer.prompt("keep it", [op(cell, "remember", { key: "news", text: "written meanwhile" }), say("ok")]);

  expect(elements(await waiting, "context")).toEqual([expect.stringContaining("written meanwhile")]);
  expect(stale.state).toBe("killed");
});
