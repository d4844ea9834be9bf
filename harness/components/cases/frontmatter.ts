import { type Fixtures, maybe, say } from "../../index.js";
import { isError, quote } from "../problems.js";
import { about, judge, lacks } from "./findings.js";
import type { Found } from "./listing.js";
import { itemsOf, openStage, type Stage } from "./stage.js";

export async function checkFrontmatter(fixtures: Fixtures): Promise<void> {
  if (itemsOf(fixtures).length === 0) fixtures.notApplicable("There is no skill, agent or command.");
  const stage = await openStage(fixtures);
  const findings = stage.missing
    .filter(({ faults }) => faults.some(isError))
    .map((item) => about(item, "is dropped with its frontmatter"));
  for (const item of stage.found) {
    const faults = [...findDropped(item), ...(item.kind === "agent" ? await findLeaks(stage, item) : [])];
    if (faults.length > 0) findings.push(about(item, faults.join(", and ")));
  }
  judge(fixtures, "the host takes up all frontmatter, and passes none on", findings, stage.missing);
}

function findDropped({ fields, description, agent, readable, unknownKeys }: Found): string[] {
  // Frontmatter that the host could parse has left at least one mark.
  if (!readable) return description === undefined ? ["has lost its frontmatter"] : [];
  const taken = { description, mode: agent?.mode, model: agent?.model?.replace(/#.*/, "") };
  const expected = agent ? { ...fields, model: fields.model?.replace(/#.*/, "") } : { description: fields.description };
  const lost = Object.entries(expected).filter(
    ([key, value]) =>
      value !== undefined && !/\{(file|env):/.test(value) && value.trim() !== taken[key as keyof typeof taken]?.trim(),
  );
  const strays = unknownKeys.filter((key) => !(key in (agent?.options ?? {})) && !nativeKeys.includes(key));
  return [...lost.map(([key]) => `has lost its \`${key}\``), ...strays.map((key) => `has lost \`${key}\``)];
}

// What 2.x reads as its own, and so does not list among the unknown keys.
const nativeKeys = ["permissions", "system", "request", "disabled"];

async function findLeaks({ project }: Stage, { name, unknownKeys, excerpts, agent }: Found): Promise<string[]> {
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
