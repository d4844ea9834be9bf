import { say } from "../../../index.js";
import { expectNoFindings, lacks, type RepositoryCheck } from "../findings.js";
import { openRepository } from "../open.js";
import { readCopy } from "../subject.js";

export const instructions: RepositoryCheck = {
  title: "the instructions reach the model",
  async run(fixtures) {
    const files = readCopy(fixtures).instructions;
    if (files.length === 0) fixtures.notApplicable("There is no AGENTS.md, and the config names no instructions.");
    const { project, script } = await openRepository(fixtures);
    const session = await (await project()).session();
    const turn = await session.prompt("Answer in one word: ready?", script(say("Ready.")), { answers: "once" });
    const missing = files.flatMap((file) =>
      whyMissing(file.excerpts, turn.requests[0]?.text ?? "").map((why) => `${file.file}: ${why}`),
    );
    const findings = turn.error ? [`The turn failed: ${turn.error}`] : missing;
    expectNoFindings(fixtures, "the first request holds the instructions", findings);
  },
};

function whyMissing(excerpts: string[] | null, sent: string): string[] {
  if (excerpts === null) return ["the config names this file, and it is not there."];
  if (/[\0\uFFFD]/.test(excerpts.join())) return ["the file is not UTF-8, so the model gets it garbled."];
  return lacks(sent, excerpts) ? ["its text is not in the first request. OpenCode reads AGENTS.md, in capitals."] : [];
}
