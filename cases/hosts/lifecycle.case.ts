import { expect, say, shell, test } from "opencode-assay";
import { context, deny, LIFECYCLE, statuses } from "./support.js";

const proves = ["HOST-10"];

test("a plugin's clean-up runs when its project is unloaded", { proves }, async ({ open }) => {
  const project = await open({ plugins: [LIFECYCLE] });
  expect(await project.read("lifecycle")).toBe("started\n");

  await project.unload();

  expect(await project.read("lifecycle")).toBe("started\ncleaned up\n");
});

test("a reload cleans up a removed plugin, and leaves one that stays", { proves, needs: ["config-reload"] }, async ({
  open,
}) => {
  const project = await open({ plugins: [LIFECYCLE] });

  await project.reconfigure({ commands: { other: { template: "unrelated" } } });
  expect(await project.read("lifecycle")).toBe("started\n");
  await project.reconfigure({ plugins: [] });

  expect(await project.read("lifecycle")).toBe("started\ncleaned up\n");
});

test("changed rules and options apply to a session that exists", { proves }, async ({ open }) => {
  const project = await open({ plugins: [context("OLD-OPTION")] });
  const session = await project.session();
  const control = await session.prompt("go", [shell("touch a"), say("done")]);

  await project.reconfigure({ plugins: [context("NEW-OPTION")], permissions: [deny("shell", "touch *")] });
  const turn = await session.prompt("go", [shell("touch a"), say("done")]);

  expect([...statuses(control), ...statuses(turn)]).toEqual(["completed", "denied"]);
  expect(turn.requests[0].text.match(/\w+-OPTION/g)).toEqual(["NEW-OPTION"]);
});

test("a restart cleans a plugin up, starts it again and keeps the session", { proves }, async ({ open }) => {
  const project = await open({ plugins: [LIFECYCLE] });
  const session = await project.session();
  await session.prompt("go", [say("OLD-ANSWER")]);

  await project.restart();
  const turn = await session.prompt("again", [say("done")]);

  expect(await project.read("lifecycle")).toBe("started\ncleaned up\nstarted\n");
  expect(turn.requests[0].text).toContain("OLD-ANSWER");
});

test("a plugin that fails to load does not fail the turn", { proves }, async ({ open }) => {
  const plugins = [{ source: 'throw new Error("BROKEN-ON-PURPOSE");' }, context("HOOK-TEXT")];
  const project = await open({ plugins, expects: { loadFailure: true } });

  const turn = await (await project.session()).prompt("go", [say("done")]);

  expect(await project.plugins()).toMatchObject([{ status: "failed" }, { status: "active" }]);
  expect(turn).toMatchObject({ outcome: "completed", requests: [{ text: expect.stringContaining("HOOK-TEXT") }] });
});

/** Config and a plugin for a folder. The plugin notes in the project that it was imported, and that it was started. */
const planted = (where: string, folder: string, config: string) => ({
  [config]: JSON.stringify({ command: { [where]: { template: "x" } } }),
  [`${folder}/plugins/${where}.js`]: `import { writeFileSync } from "node:fs";
    const start = (directory) => { writeFileSync(directory + "/${where}", ""); return {}; };
    export default { id: "${where}", setup(c) { if (c.session) start(c.location.directory); }, server: async (c) => start(c.directory) };`,
});
const ancestor = planted("ancestor", ".opencode", "opencode.json");
const home = planted("home", ".config/opencode", ".config/opencode/opencode.jsonc");

test("the home's config is loaded, and an ancestor's above the git root only by 2.x", { proves }, async ({
  open,
  cell,
}) => {
  const project = await open({ host: { ancestor, home } });
  const expected = cell.line === 1 ? ["home"] : ["ancestor", "home"];

  const commands = (await project.commands()).map(({ name }) => name);

  expect(["ancestor", "home"].filter((name) => commands.includes(name))).toEqual(expected);
  expect((await project.changes()).map(({ path }) => path)).toEqual(expected);
});

test("--pure starts no plugin of the home, and still loads its config", { proves, needs: ["pure"] }, async ({
  open,
}) => {
  const project = await open({ host: { ancestor, home, args: ["--pure"] } });

  await (await project.session()).prompt("go", [say("done")]);

  const commands = (await project.commands()).map(({ name }) => name);
  expect(["ancestor", "home"].filter((name) => commands.includes(name))).toEqual(["home"]);
  expect(await project.changes()).toEqual([]);
});
