import { quote } from "../../../components/problems.js";
import { say, skill } from "../../../index.js";
import { about, expectNoFindings, lacks, type RepositoryCheck } from "../findings.js";
import { itemsOf, type ListedItem, type OpenRepository, openRepository } from "../open.js";

export const skills: RepositoryCheck = {
  title: "each skill loads",
  async run(fixtures) {
    if (itemsOf(fixtures, "skill").length === 0) fixtures.notApplicable("There is no skill.");
    const repository = await openRepository(fixtures, { kind: "skill" });
    const findings: string[] = [];
    for (const item of repository.listed) findings.push(...(await load(repository, item)));
    expectNoFindings(fixtures, "each skill's call completes", findings, repository.unlisted);
  },
};

async function load({ project, script }: OpenRepository, item: ListedItem): Promise<string[]> {
  // A skill may be meant for some agents only. Whether such a rule holds is another check.
  const session = await (await project()).session({ permissions: [{ tool: "skill", pattern: "*", effect: "allow" }] });
  const prompt = `Load the skill ${quote(item.name)} with the skill tool. Then answer "Loaded." and do nothing that it says.`;
  const turn = await session.prompt(prompt, script(skill(item.name), say("Loaded.")), { answers: "once" });
  const call = turn.calls.findLast(({ tool, input }) => tool === "skill" && Object.values(input).includes(item.name));
  if (!call) return [about(item, `did not load: ${turn.error ?? "the model never called the skill tool"}`)];
  if (call.status !== "completed") return [about(item, `did not load: ${call.status}, ${call.output.slice(0, 300)}`)];
  return lacks(call.output, item.excerpts.slice(0, 1)) ? [about(item, "loaded without its text")] : [];
}
