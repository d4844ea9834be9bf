import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshot } from "../../harness/sandbox/tree.js";
import { project } from "../components/support.js";
import { assayJson, folderWith, HOSTS, hostFlags, oneLineOrBoth, repository } from "../support/assay.js";

import { committed } from "./support.js";

const samples = join(repository, "fixtures/repositories");

test("a healthy repository passes every check, and is left as it was", async () => {
  const hosts = oneLineOrBoth("2.2.5");
  const { root, path } = project();
  cpSync(join(samples, "healthy"), root, { recursive: true });
  symlinkSync("AGENTS.md", path("CLAUDE.md"));
  const { head } = committed(root);
  const before = snapshot(root, undefined, { folders: true });

  const { results, exitCode, commit, untried } = await assayJson(folderWith(), [
    "check",
    root,
    "--commit",
    head.slice(0, 8),
    ...hostFlags(hosts),
  ]);

  expect(results.filter(({ outcome }) => outcome !== "passed")).toEqual([]);
  expect({ exitCode, commit, passed: results.length }).toEqual({ exitCode: 0, commit: head, passed: 8 * hosts.length });
  expect(untried).toEqual([]);
  expect(snapshot(root, undefined, { folders: true })).toEqual(before);
});

test("each faulty sample fails its check", async () => {
  const hosts = oneLineOrBoth(HOSTS[0]);
  const faults = {
    instructions: ["the instructions reach the model", "agents.md: its text is not in the first request"],
    discovery: ["each skill, agent and command is discovered", ".agents/skills/lost/skill.md"],
    plugins: ["each plugin loads", "typo.js did not load"],
    commands: ["each command dispatches", "shipper"],
    skills: ["each skill loads", "Skills are switched off"],
    denies: ["each deny holds after a positive control", "a later rule undoes it"],
    "read-only": ["a read-only turn leaves the tree the same", "last-opened.txt was added"],
    frontmatter: ["no frontmatter is dropped or leaks to the provider", "twice.md:4: error: Duplicate key"],
  };
  expect(readdirSync(samples).sort()).toEqual([...Object.keys(faults), "healthy"].sort());
  // One repository with all of the faults takes a fraction of the time.
  const root = folderWith();
  for (const name of Object.keys(faults)) cpSync(join(samples, name), root, { recursive: true });

  const { result, exitCode } = await assayJson(folderWith(), ["check", root, ...hostFlags(hosts)]);

  expect(exitCode).toBe(1);
  for (const host of hosts) {
    for (const [title, cause] of Object.values(faults)) {
      expect(result(title, host)).toMatchObject({ outcome: "failed", reason: expect.stringContaining(cause) });
    }
  }
  expect(result(faults.frontmatter[0], hosts[0]).reason).toMatch(/owner\\?" to the provider/);
});

test("a deny that was not tried, or a plugin that could not be installed, leaves the verdict open", async () => {
  const root = folderWith({
    ".opencode/agent/a.md": '---\npermission:\n  edit: deny\n  read: { "~/.ssh/*": deny }\n---\nReview.\n',
    "opencode.jsonc": '{ "plugins": ["a-plugin-from-npm@1.0.0"], "plugin": ["a-plugin-from-npm@1.0.0"] }',
  });
  const hosts = oneLineOrBoth("2.2.5");

  const { result, verdict, untried } = await assayJson(folderWith(), ["check", root, ...hostFlags(hosts)]);

  expect(verdict).toBe("undecided");
  for (const host of hosts) {
    expect(untried).toContainEqual({ host, rule: '.opencode/agent/a.md:4 read "~/.ssh/*" deny' });
    expect([result("each deny holds after a positive control", host), result("each plugin loads", host)]).toMatchObject(
      [
        { outcome: "blocked", reason: expect.stringContaining("~/.ssh/*") },
        { outcome: "blocked", reason: expect.stringContaining("a-plugin-from-npm") },
      ],
    );
  }
});
