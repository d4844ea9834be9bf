import { dirname, join } from "node:path";
import { expect, test } from "opencode-assay";
import { runScenario } from "./hostless.js";
import { COMMANDS, linksIn, PAGES, packageFiles, SKILL_FOLDER } from "./installed.js";

test("both of the archive's entries are one module that plain Node imports, with nothing else to install", {
  proves: ["PLG-PKG-1", "PLG-PKG-2", "PLG-PKG-3", "PLG-HOST-1"],
}, async ({ box, subject }) => {
  const program = `
      const [root, server] = [await import("oc-beads"), await import("oc-beads/server")];
      console.log(JSON.stringify([root === server, Object.keys(root), Object.keys(root.default), root.default.id]));`;

  const { stdout } = await box().run(["node", "--input-type=module", "--eval", program], { cwd: subject.directory });

  expect(JSON.parse(stdout)).toEqual([true, ["default"], ["id", "setup", "server"], "oc-beads"]);
  expect(subject.manifest).toMatchObject({
    type: "module",
    main: "./index.js",
    exports: { ".": "./index.js", "./server": "./index.js" },
    beads: { minimum: "1.3.1", validated: ["1.0.5"] },
  });
  const keys = [subject.manifest, subject.manifest.scripts].flatMap((part) => Object.keys(part));
  expect(keys.filter((key) => /dependencies|install|^prepare$|^bin$/i.test(key))).toEqual([]);
  const files = packageFiles(subject);
  expect(Object.keys(files).sort()).toEqual(
    [
      "LICENSE",
      "README.md",
      "index.js",
      "oc-beads.js",
      "package.json",
      ...["SKILL.md", ...PAGES].map((page) => join(SKILL_FOLDER, page)),
    ].sort(),
  );
  expect(files["index.js"].match(/^import .* from "(?!node:).*|\bBun\.\w+/gm)).toBeNull();
});

test("the archive's 30 commands and its cleanup run under plain Node", { proves: ["PLG-PKG-3"] }, async ({
  box,
  subject,
  simulated,
}) => {
  const { seen } = await runScenario({ box, subject, simulated }, {}, async ({ start }) => {
    const host = await start();
    const sent = {};
    for (const name of Object.keys(host.commands)) sent[name] = (await host.command(name, { text: "mine" })).text;
    await host.cleanup();
    return { sent, left: [...host.live] };
  });

  const prompts = Object.keys(COMMANDS).map((name) => [name, expect.stringMatching(/SKILL\.md.*\nmine$/s)]);
  expect(seen).toEqual({ sent: Object.fromEntries(prompts), left: [] });
});

test("every link in the skill resolves, and every example write names its actor", {
  proves: ["PLG-SKL-2", "PLG-SKL-3", "PLG-PKG-3"],
}, async ({ subject }) => {
  const files = packageFiles(subject);
  const pages = Object.entries(files).filter(([path]) => path.startsWith(SKILL_FOLDER));
  const skill = files[join(SKILL_FOLDER, "SKILL.md")];

  const targets = pages.flatMap(([path, text]) => linksIn(text).map((link) => join(dirname(path), link)));
  expect(linksIn(skill).sort()).toEqual(PAGES.toSorted());
  expect(targets.filter((target) => !files[target]?.trim())).toEqual([]);
  expect(/^description: .*/m.exec(skill)?.[0]).toMatch(/lasting work.*dependencies.*checkpoints.*resuming.*memory/);
  for (const topic of [
    /## Scope/,
    /## Your actor/,
    /\| acceptance \|/,
    /Checkpoint/,
    /## Notes or memory/,
    /Validate/,
    /Hand over/,
  ]) {
    expect(skill).toMatch(topic);
  }
  const examples = pages.flatMap(
    ([, text]) => text.match(/(?<=^|`)bd (create|update|close|reopen|remember|forget|dep add) [^`\n]+/gm) ?? [],
  );
  const writes = examples.filter((example) => /\b[A-Z]{2,}\b|"/.test(example));
  expect(writes.length).toBeGreaterThan(5);
  expect(writes.filter((write) => !/--actor .*--sandbox/.test(write))).toEqual([]);
});

test("the README covers both lines, and every option, switch and hold", { proves: ["PLG-PKG-4"] }, async ({
  box,
  subject,
  simulated,
}) => {
  const { seen } = await runScenario({ box, subject, simulated }, {}, async ({ start }) => {
    const { text } = await (await start()).command("oc-beads:status");
    return JSON.parse(/<beads-status>(.*)<\/beads-status>/s.exec(text)[1]);
  });
  const readme = packageFiles(subject)["README.md"];

  const holds = ["unsupported", "probe-failed", "no-store", "migration-pending"];
  const rows = readme.match(/(?<=^\| `)[\w-]+(?=` \|)/gm);
  expect(rows?.sort()).toEqual([...Object.keys(seen.options), ...Object.keys(seen.switches), ...holds].sort());
  expect(seen.options.minimumBd).toBe(subject.manifest.beads.minimum);
  const entries = Array.from(readme.matchAll(/```json\n(.*?)```/gs), (block) => Object.keys(JSON.parse(block[1])));
  expect(entries).toEqual([["plugins"], ["plugin"]]);
  expect(readme).toMatch(/Do not run `bd setup opencode`/);
});
