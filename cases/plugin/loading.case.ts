import { copyFileSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, say, skill, test } from "opencode-assay";
import {
  COMMANDS,
  installedInProject,
  offersOperations,
  ownNames,
  PAGES,
  packageFiles,
  SKILL_FOLDER,
  statusIn,
} from "./installed.js";
import { actorOf, ask, beadsText, elements, logLines, op, openBeads, subcommands } from "./support.js";
import { openTampered } from "./tampered.js";

test("valid options take effect, and each invalid one is logged once and falls back", {
  proves: ["PLG-OPT-1", "PLG-OPT-2", "PLG-CTX-2", "PLG-LOG-1", "PLG-LOG-2"],
}, async ({ open, cell }) => {
  const options = { stealth: true, typedOperations: false, luna: "true", autoMigrate: 1, taskAgentSteps: -1, nope: 1 };
  const project = await openBeads(open, cell, { options });

  const [request] = (await (await project.session()).command("oc-beads:status", "", [say("ok")])).requests;

  expect(project.bd.matching("prime").map(({ argv }) => argv)).toEqual([["prime", "--full", "--stealth"]]);
  expect(offersOperations(request)).toBe(false);
  expect(beadsText(request)).toContain("Capability: shell only");
  expect(statusIn(request).options).toMatchObject({ luna: false, autoMigrate: false, taskAgentSteps: 100 });
  expect(ownNames(await project.agents())).toEqual(["beads-task-agent"]);
  await expect
    .poll(() => logLines(project, "invalid-option").map((line) => line.split(" ")[1]))
    .toEqual(["luna", "autoMigrate", "taskAgentSteps", "nope"]);
});

test("two locations share the module and nothing else", {
  proves: ["PLG-HOST-1", "PLG-HOST-2", "PLG-HOST-5", "PLG-RUN-1", "PLG-LOG-1", "PLG-ENV-1"],
}, async ({ open, cell, settle }) => {
  const [one, other] = [await openBeads(open, cell), await openBeads(open, cell, { name: "prójekt two" })];
  await one.write({ ".beads/PRIME.md": "the first prime" });
  await other.write({ ".beads/PRIME.md": "the second prime" });
  const [inOne, inOther] = [await one.session(), await other.session()];
  const first = await ask(inOne);

  const text = "$(touch pwned) `touch pwned`";
  const turn = await inOther.prompt("keep it", [op(cell, "remember", { key: "k", text }), say("ok")]);
  const second = await ask(inOne);
  await settle(300);

  expect(elements(first, "context")).toEqual(["the first prime"]);
  expect(elements(turn.requests[0], "context")).toEqual(["the second prime"]);
  expect(beadsText(second)).toBe(beadsText(first));
  const ranIn = ({ directory }) => subcommands(one.bd.calls.filter(({ cwd }) => cwd === directory));
  expect(ranIn(one)).toEqual(["version", "context", "prime"]);
  expect(ranIn(other)).toEqual(["version", "context", "prime", "context", "remember", "context", "prime"]);
  expect(one.bd.calls.map(({ ownGroup }) => ownGroup)).toEqual(Array(10).fill(true));
  expect([await one.tracker.memories(), await other.tracker.memories()]).toEqual([{}, { k: text }]);
  expect(logLines(one)).toEqual([]);
});

test("a host outside the ranges gets one log line and no plugin", { proves: ["PLG-HOST-2", "PLG-HOST-3"] }, async ({
  open,
  cell,
  subject,
  simulated,
}) => {
  const version = cell.line === 1 ? "1.20.0" : "2.3.0";
  const project = await openTampered({ open, cell, subject, simulated }, { version });

  const turn = await (await project.session()).prompt("hello", [say("hello")]);

  expect([turn.outcome, beadsText(turn.requests[0]), offersOperations(turn.requests[0])]).toEqual([
    "completed",
    "",
    false,
  ]);
  expect(ownNames([...(await project.commands()), ...(await project.agents()), ...(await project.skills())])).toEqual(
    [],
  );
  expect(project.bd.calls).toEqual([]);
  const line = new RegExp(`^unsupported-host .*${version}.*>=1.18 <1.20.*>=2.1.1 <2.3.*allowUnqualifiedHost`);
  await expect.poll(() => logLines(project)).toEqual([expect.stringMatching(line)]);
});

test("allowUnqualifiedHost activates the plugin on a pre-release, and status says so", {
  proves: ["PLG-HOST-2", "PLG-HOST-4"],
}, async ({ open, cell, subject, simulated }) => {
  const version = `${cell.host}-beta.1`;
  const options = { allowUnqualifiedHost: true };
  const project = await openTampered({ open, cell, subject, simulated }, { version }, { options });

  const [request] = (await (await project.session()).command("oc-beads:status", "", [say("ok")])).requests;

  expect(statusIn(request).host).toEqual({ version, qualified: false });
  expect([elements(request, "context").length, offersOperations(request)]).toEqual([1, true]);
  await expect.poll(() => logLines(project)).toEqual([expect.stringMatching(/^unqualified-host /)]);
});

test("the package leads to a first claimed issue, from a hidden path with spaces", {
  proves: ["PLG-SKL-1"],
}, async ({ open, cell, subject }) => {
  const files = {
    ...installedInProject(subject, { minimumBd: cell.bd }),
    ".agents/skills/beads/SKILL.md": "---\nname: beads\ndescription: The skill that bd init writes\n---\nbd's own text",
  };
  const project = await open({ beads: true, subject: false, name: ".hidden/a b/deep/my project", files });
  await project.tracker.seed("p-1");
  const session = await project.session();

  const steps = [skill("oc-beads"), skill("beads"), op(cell, "claim", { id: "p-1" }), say("claimed")];
  const turn = await session.command("oc-beads:ready", "and claim it", steps);

  expect(turn.calls.map(({ status }) => status)).toEqual(["completed", "completed", "completed"]);
  expect(turn.calls[0].output).toContain(join(project.directory, ".opencode/node_modules/oc-beads"));
  expect(turn.calls[1].output).toContain("bd's own text");
  expect(await project.tracker.show("p-1")).toMatchObject({ status: "in_progress", assignee: actorOf(session.id) });
});

test("the single file is the whole plugin, with no config and no package, and takes options at its top", {
  proves: ["PLG-PKG-4", "PLG-SKL-1", "PLG-SKL-3"],
}, async ({ open, cell, subject }) => {
  const packed = packageFiles(subject);
  const openWith = (file) => open({ beads: true, subject: false, files: { ".opencode/plugins/oc-beads.js": file } });
  expect(Object.keys(packed)).toContain("oc-beads.js");
  const project = await openWith(packed["oc-beads.js"]);

  const turn = await (await project.session()).command("oc-beads:status", "", [skill("oc-beads"), say("ok")]);

  expect([statusIn(turn.requests[0]).options.minimumBd, turn.calls[0].status]).toEqual(["1.3.1", "completed"]);
  expect(ownNames([...(await project.commands()), ...(await project.agents())])).toEqual(
    expect.arrayContaining([...Object.keys(COMMANDS), "beads-task-agent"]),
  );
  const folder = dirname(statusIn(turn.requests[0]).skill.path);
  for (const page of PAGES) expect(readFileSync(join(folder, page), "utf8")).toBe(packed[join(SKILL_FOLDER, page)]);
  expect(await project.changes()).toEqual([]);

  const edited = await openWith(packed["oc-beads.js"].replace("OPTIONS = {}", `OPTIONS = { minimumBd: "${cell.bd}" }`));
  await edited.tracker.seed("p-1");
  const session = await edited.session();
  await session.prompt("claim it", [op(cell, "claim", { id: "p-1" }), say("claimed")]);
  expect(await edited.tracker.show("p-1")).toMatchObject({ status: "in_progress", assignee: actorOf(session.id) });
});

test("a config entry loads the package as a folder and as an archive", { proves: ["PLG-PKG-1", "PLG-OPT-1"] }, async ({
  open,
  cell,
  subject,
}) => {
  const options = { minimumBd: cell.bd };
  const openWith = (entry) => {
    const config = cell.line === 1 ? { plugin: [[entry, options]] } : { plugins: [{ package: entry, options }] };
    return open({ beads: true, subject: false, files: { ".opencode/opencode.json": JSON.stringify(config) } });
  };
  const byFolder = await openWith(subject.directory);
  const archive = join(byFolder.outside, "oc-beads.tgz");
  copyFileSync(subject.archive, archive);
  const byArchive = await openWith(`oc-beads@file:${archive}`);

  for (const project of [byFolder, byArchive]) {
    expect(elements(await ask(await project.session()), "context")).toHaveLength(1);
    expect(ownNames(await project.skills())).toEqual(["oc-beads"]);
  }
});
