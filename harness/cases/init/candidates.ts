// The cases that are worth trying for a plugin: one for each use that worked, and one for each effect in its profile.
import { assertionAtRest, bodyOfEffect } from "../../check/profile/cases.js";
import { groupBy } from "../../ledger/cells.js";
import type { PluginEffect } from "../../ledger/profile.js";
import type { ToolUse } from "../../record/actions.js";
import { caseBody, type Use } from "../../record/case-text.js";
import { nameEffect } from "../../report/effects.js";
import type { Case } from "./templates.js";
import type { Skipped } from "./uses.js";

const MOST_LINES_OF_A_TEXT = 3;
/** The tools that are tried as the cause of a file, a program or a service. */
const MOST_CAUSES = 3;

/** Several may share a title, and the one that passes on the most lines is kept. */
export interface Candidate extends Case, Pick<Skipped, "kind" | "name"> {}

export const plainTurn = (project: string | undefined): Case => ({
  title: "a turn completes with the plugin loaded",
  body: caseBody(undefined, project),
});

/** `profiles` has the effects on each host, and `project` is a folder to copy into each case's project. */
export function listCandidates(
  uses: Use[],
  profiles: PluginEffect[][],
  project: string | undefined,
): { candidates: Candidate[]; skipped: Skipped[] } {
  const ofUses = uses.map((use): Candidate => {
    const title = use.kind === "command" ? `the command /${use.name} runs` : `the tool ${use.name} answers`;
    return { kind: use.kind, name: use.name, title, body: caseBody(use, project) };
  });
  const calls = uses
    .flatMap((use) => (use.kind === "tool" ? { tool: use.name, input: use.input as ToolUse["input"] } : []))
    .slice(0, MOST_CAUSES);
  const isUsed = ({ kind, name }: PluginEffect) => uses.some((use) => use.kind === kind && use.name === name);
  const isWanted = (effect: PluginEffect) =>
    effect.kind !== "cost" && !isUsed(effect) && !(effect.kind === "text" && effect.partOf);
  const groups = profiles.flatMap((effects) => [...groupBy(effects.filter(isWanted), titleOf)]);
  const ofEffects = groups.flatMap(([title, same]) => {
    const [{ kind, name }] = same;
    const causes = [undefined, ...(assertionAtRest(same[0]) ? calls : [])];
    return causes.map((cause): Candidate => ({ kind, name, title, body: bodyOfGroup(same, project, cause) }));
  });
  const all = [...new Map([...ofUses, ...ofEffects].map((each) => [JSON.stringify(each), each])).values()];
  const unwritten = groupBy(all, ({ title }) => title);
  return {
    candidates: all.filter(({ body }) => body.length > 0),
    skipped: [...unwritten.values()]
      .filter((same) => same.every(({ body }) => body.length === 0))
      .map(([{ kind, name }]) => ({ kind, name, why: "A case cannot show it, but `check --against` watches it." })),
  };
}

/** The bodies of effects that share a title differ only in their last line, which asserts. */
function bodyOfGroup(same: PluginEffect[], project: string | undefined, cause: ToolUse | undefined): string[] {
  const bodies = same.map((effect) => bodyOfEffect(effect, project, cause)).filter((body) => body !== undefined);
  return [...new Set((same[0]?.kind === "text" ? bodies.slice(0, MOST_LINES_OF_A_TEXT) : bodies).flat())];
}

function titleOf(effect: PluginEffect): string {
  if (effect.kind === "argument") return `the ${effect.partOf} takes its arguments`;
  if (effect.kind === "text")
    return effect.value ? `the plugin's text is in ${effect.name}` : `the plugin sends ${effect.name}`;
  const verbs: Partial<Record<PluginEffect["kind"], string>> = {
    guard: "holds",
    variable: "is set",
    file: "is written",
    program: "is started",
    service: "is contacted",
  };
  return `${nameEffect(effect)} ${verbs[effect.kind] ?? "is there"}`;
}
