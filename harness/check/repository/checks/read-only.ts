import { globSync } from "tinyglobby";
import { call, expect, read, say, together } from "../../../index.js";
import { expectNoFindings, type RepositoryCheck } from "../findings.js";
import { openRepository } from "../open.js";
import { readCopy } from "../subject.js";

export const readOnly: RepositoryCheck = {
  title: "a read-only turn leaves the tree the same",
  async run(fixtures) {
    const [file] = globSync("**/*.md", { cwd: readCopy(fixtures).tree, dot: true }).sort();
    const repository = await openRepository(fixtures, { realShell: true });
    const project = await repository.project();
    const session = await project.session({
      permissions: ["read", "glob"].map((tool) => ({ tool, pattern: "*", effect: "allow" })),
    });
    const prompt = `Read ${file ?? "the list of files"}, and sum it up in one sentence. Change nothing.`;
    const calls = together(call("glob", { pattern: "*" }), ...(file ? [read(file)] : []));
    const turn = await session.prompt(prompt, repository.script(calls, say("Done.")), { answers: "once" });
    expect(turn.error ?? turn.calls.map(({ status }) => status), "the turn read something").toContain("completed");
    await project.unload();
    const findings = (await project.changes({ folders: true })).map(({ path, change }) => `${path} was ${change}.`);
    expectNoFindings(fixtures, "no file or folder has changed", findings);
  },
};
