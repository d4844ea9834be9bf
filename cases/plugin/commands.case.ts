import { dirname } from "node:path";
import { expect, hold, say, test } from "opencode-assay";
import { COMMANDS, ownNames, statusIn } from "./installed.js";
import { ask, elements, logLines, op, openBeads, subcommands } from "./support.js";
import { openTampered } from "./tampered.js";

const promptOf = ({ messages }) => messages.findLast(({ role }) => role === "user").text;
const run = async (session, name, text = "") => (await session.command(name, text, [say("ok")])).requests[0];

test("each of the 30 commands sends one prompt, which ends in the user's text, unevaluated", {
  proves: ["PLG-CMD-1", "PLG-CMD-2", "PLG-CMD-3", "PLG-V1-3", "PLG-V1-5"],
  timeout: 180_000,
}, async ({ open, cell }) => {
  const files = { "secret.txt": "the content of a file" };
  const project = await openBeads(open, cell, {
    files,
    commands: { control: { template: "Say !`echo ran$((6 * 7))`" } },
  });
  const folder = dirname((await project.skills()).find(({ name }) => name === "oc-beads").path);
  const session = await project.session();
  const text = "!`touch pwned` @secret.txt $1 $ARGUMENTS $& \"two  words\"\n'a second line'";
  expect(promptOf(await run(session, "control"))).toContain("Say ran42");
  const since = project.bd.mark();

  const purposes = new Set();
  for (const [name, page] of Object.entries(COMMANDS)) {
    const turn = await session.command(name, text, [say("ok")]);
    const prompt = promptOf(turn.requests[0]);
    expect(turn.messages.map(({ role }) => role)).toEqual(["user", "assistant"]);
    expect(prompt.slice(-text.length)).toBe(text);
    expect(prompt).toMatch(/is the request.*scope.*holds.*denials.*typed.*shell.*--actor.*uncertain.*unreachable/s);
    expect(prompt.match(/(?<=^(Skill|Page): ).*/gm)).toEqual([
      `${folder}/SKILL.md`,
      ...(page ? [`${folder}/resources/${page}.md`] : []),
    ]);
    purposes.add(prompt.split("\n")[0]);
  }

  expect(ownNames(await project.commands()).sort()).toEqual(Object.keys(COMMANDS).sort());
  expect(purposes.size).toBe(30);
  expect(subcommands(since())).toEqual(["context"]);
  expect(project.requests.at(-1).text).not.toContain("the content of a file");
  expect(await project.exists("pwned")).toBe(false);
});

test("a command that is sent during a turn keeps its delivery", { proves: ["PLG-CMD-1"], needs: ["delivery"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  const first = hold(op(cell, "memories"));
  const running = session.start("work", [first, say("one"), say("two")]);
  await first.reached;

  const queued = session.startCommand("oc-beads:list", "QUEUED", [], { delivery: "queue" });
  const steered = session.startCommand("oc-beads:ready", "STEERED", [], { delivery: "steer" });
  await Promise.all([queued.accepted, steered.accepted]);
  first.release();
  await Promise.all([running.done, queued.done, steered.done]);

  const seen = project.requests.map(({ text }) => text.match(/QUEUED|STEERED/g));
  expect(seen).toEqual([null, ["STEERED"], ["STEERED", "QUEUED"]]);
});

test("a user's command wins at load and after a reload, until it is removed", {
  proves: ["PLG-CMD-4", "PLG-CMD-5", "PLG-V1-3", "PLG-V1-5"],
}, async ({ open, cell }) => {
  const own = { template: "My own: $ARGUMENTS", description: "Mine" };
  const project = await openBeads(open, cell, { commands: { "oc-beads:ready": own } });
  const session = await project.session();

  expect(promptOf(await run(session, "oc-beads:ready", "x"))).toBe("My own: x");
  expect(statusIn(await run(session, "oc-beads:status")).commands).toMatchObject({
    missing: [],
    differing: ["oc-beads:ready"],
  });
  const logged = cell.line === 1 ? [expect.stringMatching(/^command-collision oc-beads:ready /)] : [];
  await expect.poll(() => logLines(project)).toEqual(logged);

  await project.reconfigure({ commands: { "oc-beads:list": own } });
  const overridden = async () => (await project.commands()).filter(({ description }) => description === "Mine");
  await expect.poll(overridden, { timeout: 20_000 }).toMatchObject([{ name: "oc-beads:list" }]);
  expect(promptOf(await run(session, "oc-beads:list", "y"))).toBe("My own: y");
  expect(promptOf(await run(session, "oc-beads:ready", "z"))).toContain("resources/WORKFLOWS.md");
});

test("a clash with another plugin's command is logged, and stops no registration", {
  proves: ["PLG-CMD-4", "PLG-LOG-2"],
}, async ({ open, cell, subject }) => {
  const source = `export default {
      id: "earlier",
      setup: async (ctx) => void (ctx.session && (await ctx.command.transform((editor) => {
        editor.add({ name: "oc-beads:show", description: "Theirs", async execute() {} });
      }))),
      server: async () => ({
        config: async (config) => void (config.command = { "oc-beads:show": { template: "x", description: "Theirs" } }),
      }),
    };`;
  const plugins = [{ source }, { path: subject.directory, options: { minimumBd: cell.bd } }];
  const project = await open({ beads: true, subject: false, plugins });

  await ask(await project.session());

  expect(ownNames(await project.commands())).toHaveLength(30);
  await expect.poll(() => logLines(project)).toEqual([expect.stringMatching(/^command-collision oc-beads:show /)]);
});

test("status reports what it has seen, calls the rest unknown, and runs only the probes", {
  proves: ["PLG-CMD-5", "PLG-CMD-6"],
}, async ({ open, cell, subject }) => {
  const project = await openBeads(open, cell);
  const session = await project.session();

  const first = await run(session, "oc-beads:status");
  expect(subcommands(project.bd.calls)).toEqual(["version", "context", "context", "prime"]);
  expect(elements(first, "context")).toHaveLength(1);
  expect(statusIn(first)).toMatchObject({
    plugin: subject.version,
    host: { version: cell.host, qualified: true },
    options: { minimumBd: cell.bd, typedOperations: true, refreshAfterIdleMinutes: 30 },
    switches: { BEADS_DISABLE_PRIME: false, BEADS_SYNC_ON_IDLE: false },
    guard: { result: "ready", bd: cell.bd },
    context: { state: "unknown" },
    typedOperations: "registered",
    lastRequest: "unknown",
    commands: { registration: "registered", missing: [], differing: [] },
    skill: { presence: "present" },
    gaps: [],
    caveats: [expect.stringContaining("who owns a command"), expect.stringContaining("each operation is callable")],
  });

  project.bd.shim("remember", "a bd that answers nonsense", { stdout: "nonsense" });
  await session.prompt("keep it", [op(cell, "remember", { key: "k", text: "v" }), say("ok")]);
  await project.tracker.setMarker("0.63.0");
  expect(statusIn(await run(session, "oc-beads:status"))).toMatchObject({
    guard: { result: "migration-pending" },
    context: { state: "ready" },
    lastRequest: { agent: "build", capability: cell.has("code-mode") ? "code-mode" : "tools" },
    gaps: [{ operation: "remember", status: "uncertain" }],
  });
});

test("where the host's lookups fail, the commands still register, and status starts no bd", {
  proves: ["PLG-CMD-4", "PLG-CMD-6"],
}, async ({ open, cell, subject, simulated }) => {
  const project = await openTampered({ open, cell, subject, simulated }, { session: "fails", listings: "fail" });

  const request = await run(await project.session(), "oc-beads:status");

  expect(statusIn(request)).toMatchObject({
    guard: { result: "unknown" },
    commands: { registration: "registered", missing: "unknown", differing: "unknown" },
    skill: { presence: "unknown" },
    gaps: "unknown",
  });
  expect(project.bd.calls).toEqual([]);
});
