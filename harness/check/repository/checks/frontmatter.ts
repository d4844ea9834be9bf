import { isError, quote } from "../../../components/problems.js";
import { v2AgentKeys } from "../../../hosts/definitions.js";
import { maybe, say } from "../../../index.js";
import { about, expectNoFindings, lacks, type RepositoryCheck } from "../findings.js";
import { itemsOf, type ListedItem, type OpenRepository, openRepository } from "../open.js";

export const frontmatter: RepositoryCheck = {
  title: "no frontmatter is dropped or leaks to the provider",
  async run(fixtures) {
    if (itemsOf(fixtures).length === 0) fixtures.notApplicable("There is no skill, agent or command.");
    const repository = await openRepository(fixtures);
    const findings = repository.unlisted
      .filter(({ faults }) => faults.some(isError))
      .map((item) => about(item, "is dropped with its frontmatter"));
    for (const item of repository.listed) {
      const faults = [...findDropped(item), ...(item.kind === "agent" ? await findLeaks(repository, item) : [])];
      if (faults.length > 0) findings.push(about(item, faults.join(", and ")));
    }
    expectNoFindings(fixtures, "the host reads all frontmatter, and sends none", findings, repository.unlisted);
  },
};

function findDropped({ fields, description, agent, readable, unknownKeys }: ListedItem): string[] {
  // Frontmatter that the host could parse has left at least one mark.
  if (!readable) return description === undefined ? ["has lost its frontmatter"] : [];
  const taken = { description, mode: agent?.mode, model: agent?.model?.replace(/#.*/, "") };
  const expected = agent ? { ...fields, model: fields.model?.replace(/#.*/, "") } : { description: fields.description };
  const lost = Object.entries(expected).filter(
    ([key, value]) =>
      value !== undefined && !/\{(file|env):/.test(value) && value.trim() !== taken[key as keyof typeof taken]?.trim(),
  );
  const known = ["permissions", ...v2AgentKeys, ...Object.keys(agent?.options ?? {})];
  const strays = unknownKeys.filter((key) => !known.includes(key));
  return [...lost.map(([key]) => `has lost its \`${key}\``), ...strays.map((key) => `has lost \`${key}\``)];
}

async function findLeaks(
  { project }: OpenRepository,
  { name, unknownKeys, excerpts, agent }: ListedItem,
): Promise<string[]> {
  const session = await (await project()).session({ agent: name });
  const { requests, error } = await session.prompt("Answer in one word: ready?", [maybe(say("Ready."))]);
  const [request] = requests;
  if (!request) return [`cannot take a turn: ${error}`];
  const system = request.system.join("\n");
  const prompt = agent?.prompt ?? "";
  return [
    ...unknownKeys
      .filter((key) => key in request.body)
      .map((key) => `sends ${quote(key)} to the provider as a field of the request`),
    ...(/^\s*---\s*\n\s*[\w"#]/.test(prompt) && !excerpts[0]?.startsWith("---")
      ? ["sends its frontmatter to the model as text"]
      : []),
    ...(lacks(system, excerpts) ? ["does not give its prompt to the model"] : []),
  ];
}
