import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { assayJson, folderWith, repository } from "../support/assay.js";

export const fixture = (name) => join(repository, "fixtures/sessions", name);

const NAMES =
  "call, compute, expect, fault, followIds, hold, maybe, read, reasoning, recordedShell, say, shell, subagent, summary, test, together, write";

export const IMPORTS = `import { ${NAMES} } from "opencode-assay";\n`;

/** A line that ends a case, and keeps its session's export and calls beside the config. */
export const keep = (folder, name) => `
  const calls = (await session.messages()).flatMap((message) => message.calls);
  const { writeFileSync } = await import("node:fs");
  writeFileSync(${JSON.stringify(join(folder, `${name}.json`))}, JSON.stringify(await session.export(), null, 2));
  writeFileSync(${JSON.stringify(join(folder, `${name}.calls`))}, JSON.stringify(calls).replaceAll(project.directory, "."));
  expect(calls).toBeDefined();`;

export const keptCalls = (folder, name) => JSON.parse(readFileSync(join(folder, `${name}.calls`), "utf8"));

/** A folder whose config runs `cases/` with a plugin of the fixtures. */
export const suiteWith = (plugin, host, files = {}) =>
  folderWith({
    "plugin.js": readFileSync(fixture(plugin)),
    "assay.config.js": `export default { suites: { all: { files: "cases/*.case.ts", subject: "./plugin.js", hosts: ["${host}"] } } };`,
    ...files,
  });

export async function runCases(folder, ...files) {
  const { results, stderr } = await assayJson(folder, ["run", ...files]);
  expect(results, stderr).toBeDefined();
  return results.map(({ outcome, reason }) => (outcome === "passed" ? outcome : `${outcome}: ${reason}`));
}
