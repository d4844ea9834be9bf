import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, say, test } from "opencode-assay";
import { ask, beadsText, elements, logLines, op, openBeads, resultOf, subcommands } from "./support.js";

const ready = (cell) => op(cell, "find", { view: "ready" });

/** A first turn with one typed call: what the request was told, and how the call went. */
async function tryBeads(project, cell, session?) {
  const turn = await (session ?? (await project.session())).prompt("look", [ready(cell), say("ok")]);
  const [{ status, output }] = turn.calls;
  const call = status === "completed" ? resultOf(turn.calls[0]).status : /not ready \(([\w-]+)\)/.exec(output)?.[1];
  return { call, notice: elements(turn.requests[0], "notice").join(), text: beadsText(turn.requests[0]) };
}

test("with no options bd 1.0.5 is refused, and nothing but its version is asked, even with autoMigrate", {
  proves: ["PLG-GRD-1", "PLG-GRD-6", "PLG-OPT-1", "PLG-CTX-4"],
}, async ({ open, cell }) => {
  for (const options of [undefined, { autoMigrate: true }]) {
    const project = await open({ beads: true, options });
    if (cell.bd !== "1.0.5") project.bd.install("1.0.5");

    const { call, notice, text } = await tryBeads(project, cell);

    expect(call).toBe("unsupported");
    expect(notice).toMatch(/1\.0\.5.*1\.3\.1.*upgrade.*minimumBd/);
    expect(text).not.toContain("<beads-context");
    expect(new Set(subcommands(project.bd.calls))).toEqual(new Set(["version"]));
  }
});

test("a missing bd adds nothing to a request, and is found once it is installed", {
  proves: ["PLG-CTX-4", "PLG-GRD-9", "PLG-RUN-1"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  project.bd.remove();

  expect(await tryBeads(project, cell, session)).toEqual({ call: "unavailable", notice: "", text: "" });
  project.bd.install();
  expect((await tryBeads(project, cell, session)).call).toBe("acknowledged");
  expect(logLines(project)).toEqual([]);
});

test("a store that an older or unknown bd left is not opened until the user migrates it", {
  proves: ["PLG-GRD-2", "PLG-GRD-4", "PLG-GRD-9", "PLG-GRD-10", "PLG-LOG-2"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const sessions = [];
  for (const marker of ["0.63.0", "junk", null]) {
    await project.tracker.setMarker(marker);
    sessions.push(await project.session());

    const { call, notice } = await tryBeads(project, cell, sessions.at(-1));

    expect(call).toBe("migration-pending");
    expect(notice).toContain(marker === "0.63.0" ? marker : "unknown version");
    expect(notice).toMatch(new RegExp(`${cell.bd}.*Run no \`bd\`.*back up.*bd migrate schema.*autoMigrate`));
    expect(await project.tracker.marker()).toBe(marker);
  }
  expect(new Set(project.bd.calls.map(({ argv }) => argv.join(" ")))).toEqual(new Set(["version", "context --json"]));
  await expect
    .poll(() => logLines(project).map((line) => /^(\S+) .*session (\S+) in (.*)\)/.exec(line)?.slice(1)))
    .toEqual(sessions.map(({ id }) => ["guard-hold", id, project.directory]));

  await project.tracker.run(["migrate", "schema"]);
  expect((await tryBeads(project, cell, sessions[0])).call).toBe("acknowledged");
  await project.tracker.setMarker("99.0.0");
  expect(elements(await ask(await project.session()), "context")).toHaveLength(1);
});

test("autoMigrate lets prime and a typed write open an older store", { proves: ["PLG-GRD-6", "PLG-BUG-9"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell, { options: { autoMigrate: true } });
  await project.tracker.setMarker("1.0.4");

  const steps = [op(cell, "remember", { key: "k", text: "kept" }), say("ok")];
  const turn = await (await project.session()).prompt("keep it", steps);

  expect(elements(turn.requests[0], "context")).toHaveLength(1);
  expect(await project.tracker.memories()).toEqual({ k: "kept" });
});

test("a fresh clone is held, even with autoMigrate, so that bd bootstrap still works", {
  proves: ["PLG-GRD-5", "PLG-GRD-6", "PLG-GRD-10", "PLG-BUG-10"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { options: { autoMigrate: true } });
  await project.tracker.seed("p-1");
  await project.tracker.makeFreshClone();

  const { call, notice } = await tryBeads(project, cell);

  expect(call).toBe("no-store");
  expect(notice).toMatch(/Run no `bd`.*`bd bootstrap` and then `bd ready`/);
  expect(new Set(subcommands(project.bd.calls))).toEqual(new Set(["version", "context"]));
  expect((await project.tracker.run(["bootstrap", "--yes"])).exit).toBe(0);
  expect(Object.keys(await project.tracker.issues())).toEqual(["p-1"]);
});

test("a client of a Dolt server needs no local store and no marker", { proves: ["PLG-GRD-5", "PLG-BUG-10"] }, async ({
  open,
  cell,
}) => {
  const metadata = { database: "dolt", backend: "dolt", dolt_mode: "server", dolt_database: "p" };
  const files = { ".beads/metadata.json": JSON.stringify(metadata) };
  const project = await openBeads(open, cell, { beads: false, files });
  project.bd.shim("prime", "no Dolt server runs here", { stdout: "from the server" });

  expect(elements(await ask(await project.session()), "context")).toEqual(["from the server"]);
  expect(JSON.parse(project.bd.matching("context")[0].stdout).dolt_mode).toBe("server");
});

test("a probe that fails in any other way is a hold, with bd's error for the model and none in the log", {
  proves: ["PLG-GRD-3", "PLG-GRD-2", "PLG-LOG-1", "PLG-LOG-2"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const error = "cannot resolve repo context: BEADS_DIR points to unsafe location: /etc/private";
  const unsafe = { stdout: JSON.stringify({ error, schema_version: 1 }), exit: 1 };
  const shim = project.bd.shim("context", "a workspace under a system directory", unsafe);
  const underSystem = await tryBeads(project, cell);
  shim.release();
  renameSync(join(project.directory, ".git"), join(project.outside, "git"));
  const outsideGit = await tryBeads(project, cell);

  expect([underSystem.call, outsideGit.call]).toEqual(["probe-failed", "probe-failed"]);
  expect(underSystem.notice).toMatch(/Do not run `bd prime` or `bd where`.*unsafe location/s);
  expect(outsideGit.notice).toContain("not a git repository");
  expect(new Set(subcommands(project.bd.calls))).toEqual(new Set(["version", "context"]));
  await expect.poll(() => logLines(project, "guard-failed")).toHaveLength(2);
  expect(logLines(project).join()).not.toContain("/etc/private");
});

test("bd's version is asked once, and again when its file or its answer changes", {
  proves: ["PLG-GRD-8", "PLG-GRD-4"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  await ask(await project.session());
  expect((await tryBeads(project, cell, session)).call).toBe("acknowledged");
  expect(project.bd.matching("version")).toHaveLength(1);

  const newer = ({ stdout }) => ({ stdout: stdout.replaceAll(cell.bd, "99.0.0") });
  const behindSameFile = project.bd.shim(/^(version|context)/, "a version manager that switched bd", newer);
  let since = project.bd.mark();
  expect((await tryBeads(project, cell, session)).call).toBe("migration-pending");
  expect(subcommands(since())).toEqual(["context", "version"]);

  behindSameFile.release();
  expect((await tryBeads(project, cell, session)).call).toBe("acknowledged");
  project.bd.install("0.9.0");
  since = project.bd.mark();
  expect((await tryBeads(project, cell, session)).call).toBe("unsupported");
  expect(subcommands(since())).toEqual(["version"]);
});

test("Stop during a probe kills it, and is taken for no hold", { proves: ["PLG-BUG-12", "PLG-RUN-4"] }, async ({
  open,
  cell,
}) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  await ask(session);
  project.bd.install();
  const hung = project.bd.hang("version", { times: 1 });
  const running = session.start("look", [ready(cell)]);
  const probe = await hung.reached;

  await session.stop();
  await probe.ended;

  expect([probe.state, (await running.done).calls[0].status]).toEqual(["killed", "aborted"]);
  expect(await tryBeads(project, cell, session)).toMatchObject({ call: "acknowledged", notice: "" });
  expect([project.bd.matching("ready").length, logLines(project)]).toEqual([1, []]);
});
