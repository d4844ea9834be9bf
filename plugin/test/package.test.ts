import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { extract } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { startStandIn } from "../../cases/plugin/stand-in.js";

test("the unpacked archive resolves its exports and links, runs its commands, and cleans up", async () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "oc-beads é ")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const installed = join(root, "node_modules/oc-beads");
  mkdirSync(installed, { recursive: true });
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  const archive = execFileSync("npm", ["pack", "--silent", "--pack-destination", root], { cwd, encoding: "utf8" });
  await extract({ file: join(root, archive.trim()), cwd: installed, strip: 1 });

  const { resolve } = createRequire(join(root, "user.js"));
  expect([resolve("oc-beads"), resolve("oc-beads/server")]).toEqual(Array(2).fill(join(installed, "index.js")));

  const program = `
    import plugin from "oc-beads";
    const host = await (${startStandIn})(plugin, { directory: process.cwd() });
    for (const name of Object.keys(host.commands)) await host.command(name);
    await host.cleanup();
    console.log(JSON.stringify({ prompts: host.prompts.map(({ text }) => text), left: [...host.live] }));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "--eval", program], { cwd: root, env: {} });
  const { prompts, left } = JSON.parse(String(output));
  expect([new Set(prompts).size, left]).toEqual([30, []]);

  const skill = join(installed, ".opencode/skills/oc-beads");
  const links = readFileSync(join(skill, "SKILL.md"), "utf8")
    .match(/(?<=\]\()[^)]+/g)
    .map((link) => join(skill, link));
  const named = prompts.flatMap((prompt) => prompt.match(/(?<=^(Skill|Page): ).*/gm));
  expect([links.length, named.length]).toEqual([17, 59]);
  for (const path of [...links, ...named]) expect(readFileSync(path, "utf8").trim()).not.toBe("");
});
