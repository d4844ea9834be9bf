import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { assayJson, HOSTS, recordsOf } from "../support/assay.js";
import { IMPORTS, keep, runCases, suiteWith } from "./support.js";

const KEY = `ghp_${"a1B2".repeat(9)}`;

const longSession = (folder) => `${IMPORTS}
test("a long session", { timeout: 900000 }, async ({ open }) => {
  const project = await open({ files: { "a.txt": "one\\n" } });
  const session = await project.session();
  for (let turn = 0; turn < 50; turn++) {
    const command = turn === 17 ? "git tag v1" : "echo ${KEY}";
    const reads = [1, 2, 3].map(() => read(project.directory + "/a.txt"));
    await session.prompt("Private words " + turn, [...reads, shell(command), say("Private answer.")]);
  }
  ${keep(folder, "export")}
});`;

test.each(HOSTS)(
  "a session of 300 messages shrinks to a case that tells a plugin from its twin, on %s",
  { timeout: 3_600_000 },
  async (host) => {
    const folder = suiteWith("freeze.js", host);
    mkdirSync(join(folder, "cases"));
    writeFileSync(join(folder, "cases/long.case.ts"), longSession(folder));
    expect(await runCases(folder)).toEqual(["passed"]);
    const { info, messages } = JSON.parse(readFileSync(join(folder, "export.json"), "utf8"));
    expect(messages.length).toBeGreaterThanOrEqual(300);

    const { ledger, stderr } = await assayJson(folder, [
      "check",
      "plugin.js",
      "--session",
      "export.json",
      "--host",
      host,
    ]);

    expect(stderr).toContain("The user's conversation is in the ledger");
    const { findings: failures } = recordsOf(folder, ledger).find((record) => record.case === "survives a restart");
    expect(failures.map(({ history }) => history)).toEqual([["prompt", "restart", "prompt"]]);
    const [{ example }] = failures;
    expect(example).not.toContain("Private");
    const stored = globSync("**", { cwd: join(folder, ledger), absolute: true }).map((file) => readFileSync(file));
    for (const hidden of [KEY, (info.location ?? info).directory]) expect(stored.join()).not.toContain(hidden);

    const files = { "cases/shrunk.case.ts": example };
    expect(await runCases(suiteWith("freeze.js", host, files))).toEqual([expect.stringMatching(/^failed: expected/)]);
    expect(await runCases(suiteWith("freeze-on-disk.js", host, files))).toEqual(["passed"]);
  },
);
