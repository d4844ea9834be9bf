import { PHASES, type Phase } from "./survey/recording.js";
import type { Side } from "./survey/side.js";
import type { CheckName, Finding } from "./table.js";

const OWNERS: Partial<Record<Phase, CheckName>> = {
  compaction: "survives compaction",
  parts: "agents and commands work",
};

/** The one check that answers for a survey that was cut short. The checks that it kept from running are blocked. */
export function blameFor({ halted, plugin, strays }: Side): CheckName | undefined {
  if (halted?.phase === "start") return halted.overran ? "starts" : "loads";
  if (plugin?.status !== "active") return "loads";
  if (!halted) return undefined;
  return strays.length > 0 ? "comes to rest" : (OWNERS[halted.phase] ?? "keeps the turn");
}

/** The halt as a finding of this check, unless the check is another's or has its own words for it. */
export function haltFinding(side: Side, name: CheckName): Finding[] {
  if (!side.halted || blameFor(side) !== name || ["loads", "starts", "comes to rest"].includes(name)) return [];
  const mend = "Catch the errors of every hook, and give anything that a hook awaits a time limit.";
  return [{ observed: side.halted.reason, mend }];
}

export const isBefore = (one: Phase, other: Phase): boolean => PHASES.indexOf(one) < PHASES.indexOf(other);
