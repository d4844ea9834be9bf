// Writes a section of docs/checks.md for each check.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { SAME_ON_BOTH_LINES } from "../../harness/check/profile/lines.js";
import { NO_BREAKING_CHANGE } from "../../harness/check/profile/releases.js";
import { CHECKS } from "../../harness/check/registry.js";
import { CHECKS_BY_HARM } from "../../harness/gate/harm.js";
import { checkOf } from "../checks/support.js";
import { repository } from "../support/assay.js";

/** For each check, the healthy fixture that comes closest to its fault. */
const LOOK_ALIKES = {
  "imports under Node": "single-file.ts",
  "runs under Node": "portable.js",
  "tools answer": "way-in.js",
  "hooks hold": "guard.js",
  "hooks are called": "observer.js",
  "comes to rest": "nudge.js",
  "keeps quiet": "mcp-server.js",
  "keeps the screen": "toast",
  "one system message": "instruction.js",
  "valid tools": "tool.js",
  "respects permissions": "careful-tool.js",
  "keeps the cache": "instruction.js",
  "survives compaction": "first-note.js",
  "survives a restart": "first-note.js",
  "survives an undo": "folder.js",
  "agents and commands work": "helpers.js",
  "works offline": "reporter.js",
  "keeps secrets": "key-holder.js",
  "keeps the user's config": "installer.js",
  "keeps projects apart": "project-notes.js",
  "shares the host": "project-notes.js",
};

export const renderChecks = () =>
  [...CHECKS, SAME_ON_BOTH_LINES, NO_BREAKING_CHANGE]
    .sort((one, other) => CHECKS_BY_HARM.indexOf(one.name) - CHECKS_BY_HARM.indexOf(other.name))
    .map(renderCheck)
    .join("\n");

function renderCheck({ name, why, expected, remedy }) {
  const { faulty, healthy } = findFixtures(name);
  const examples = [faulty && example("Fails", faulty), healthy && example("Passes", healthy)].filter(Boolean);
  const parts = [
    `## ${name}`,
    `assay expects ${expected}.`,
    `**When it fails:** ${why}`,
    `**Fix:** ${remedy}`,
    examples.join("\n"),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function findFixtures(name) {
  if (name === SAME_ON_BOTH_LINES.name) return { faulty: "compare/dead-port.js", healthy: "compare/ported.js" };
  const [plainest] = readdirSync(join(repository, "fixtures/checks/faulty"))
    .filter((file) => checkOf(file) === name)
    .sort((one, other) => one.length - other.length);
  return {
    faulty: plainest && `checks/faulty/${plainest}`,
    healthy: LOOK_ALIKES[name] && `checks/healthy/${LOOK_ALIKES[name]}`,
  };
}

/** A fixture says what it does in its first comment. */
function example(label, fixture) {
  const path = join(repository, "fixtures", fixture);
  const files = statSync(path).isDirectory() ? readdirSync(path).map((file) => join(path, file)) : [path];
  const [comment] = files.sort().flatMap((file) => /^(\/\/ .*\n)+/.exec(readFileSync(file, "utf8"))?.[0] ?? []);
  if (!comment) throw new Error(`Start fixtures/${fixture} with a comment that says what it does.`);
  const text = comment
    .replace(/^\/\/ (Faulty: |Healthy: )?/gm, "")
    .replaceAll("\n", " ")
    .trim();
  return `- [${label}](../fixtures/${fixture}): ${text[0].toUpperCase()}${text.slice(1)}`;
}
