import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { buildComponents } from "../../harness/components/build.js";
import { findDrift } from "../../harness/components/drift.js";
import { planBuild } from "../../harness/components/plan.js";
import { formatProblem } from "../../harness/components/problems.js";

/** A source file. `front` comes first, from line 2, and `oac` adds lines to the block that follows it. */
export function source(id, { type = "agent", front = "description: d", oac = "", body = "Body.\n" } = {}) {
  const more = oac === "" ? "" : `${oac.replace(/^/gm, "  ")}\n`;
  return `---\n${front}\noac:\n  id: ${id}\n  name: N\n  category: core\n  type: ${type}\n${more}---\n${body}`;
}

export const skill = (id, options = {}) =>
  source(id, { type: "skill", front: `name: ${id}\ndescription: d`, ...options });

export const forClaude = (tools, more = "") =>
  `targets: [opencode, claude-code]\noverrides: { claude-code: { tools: [${tools}]${more} } }`;

/** A folder with these files, which goes when the test ends. Its name has a space and an accent. */
export function project(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "assay é ")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const path = (name) => join(root, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  const read = (name) => readFileSync(path(name), "utf8");
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    root,
    path,
    write,
    read,
    json: (name) => JSON.parse(read(name)),
    remove: (name) => rmSync(path(name), { recursive: true }),
    async build(options?) {
      const plan = await buildComponents(root, options);
      return { ...plan, said: plan.problems.all.map(formatProblem) };
    },
    drift: () => findDrift(planBuild(root)).map(({ state, path }) => `${state} ${path}`),
    snapshot: () =>
      Object.fromEntries(
        readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => [
          name,
          lstatSync(path(name)).isFile() ? read(name) : null,
        ]),
      ),
  };
}
