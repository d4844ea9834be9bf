import { groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import { isDeclared } from "./matrix.js";
import { type Findings, isFault } from "./outcomes.js";
import { some } from "./words.js";

/** The best first. One case that fails, known or not, keeps a requirement from being proven. */
export const STANDINGS = ["proven", "simulated", "known-failure", "failed", "not-run"] as const;
export type Standing = (typeof STANDINGS)[number];

export interface Requirement {
  id: string;
  text: string;
  optional: boolean;
  /** The results of the cases that say they prove it. */
  results: Result[];
  standing: Standing;
}

export function requirementsOf({ run, results, hiddenHosts }: Summary): Requirement[] {
  const claims = groupBy(
    results.flatMap((result) => [...new Set(result.proves)].map((id) => ({ id, result }))),
    ({ id }) => id,
  );
  return run.requirements.map((requirement) => {
    const own = claims.get(requirement.id)?.map(({ result }) => result) ?? [];
    const counted = own.filter((one) => isFault(one.outcome) || (isDeclared(run, one) && !hiddenHosts.has(one.id)));
    return { ...requirement, results: own, standing: judgeRequirement(counted) };
  });
}

function judgeRequirement(results: Result[]): Standing {
  if (results.some(({ outcome }) => isFault(outcome))) return "failed";
  if (results.some(({ outcome }) => outcome === "known-failure")) return "known-failure";
  const passes = results.filter(({ outcome }) => outcome === "passed");
  if (passes.length === 0) return "not-run";
  return passes.every(({ simulated }) => simulated?.length) ? "simulated" : "proven";
}

/** Every requirement must have been judged, unless it is optional and its cases were blocked. */
export function checkRequirements(summary: Summary): Findings {
  const requirements = requirementsOf(summary);
  const declared = new Set(requirements.map(({ id }) => id));
  const unknown = summary.results.flatMap(({ proves }) =>
    proves.filter((id) => !declared.has(id)).map((id) => ({ id })),
  );
  const simulated = requirements.filter(({ standing }) => standing === "simulated");
  return {
    gaps: [
      ...openRequirements(summary).flatMap(({ gap }) => gap),
      ...sentence("Cases claim requirements that the config does not list", unknown),
    ],
    unproven: sentence("Optional requirements with no proof", requirements.filter(isExcused)),
    details: sentence("Requirements proven only by simulation", simulated),
  };
}

/** The requirements that are a gap, grouped by their cause. */
export function openRequirements(summary: Summary): { gap: string; why: string; requirements: Requirement[] }[] {
  const open = requirementsOf(summary).filter((one) => one.standing === "not-run" && !isExcused(one));
  return [...groupBy(open, whyOpen)].map(([why, requirements]) => ({
    gap: sentence(why, requirements).join(),
    why,
    requirements,
  }));
}

const isExcused = ({ standing, optional, results }: Requirement) =>
  standing === "not-run" && optional && results.some(({ outcome }) => outcome === "blocked");

function sentence(start: string, list: { id: string }[]): string[] {
  const ids = list.map(({ id }) => id);
  return ids.length > 0 ? [`${start}: ${some(ids, 200)}.`] : [];
}

function whyOpen({ results }: Requirement): string {
  if (results.length === 0) return "Requirements that no case in this ledger proves";
  if (results.every(({ outcome }) => outcome === "not-applicable"))
    return "Requirements that are not-applicable everywhere";
  return "Requirements with no pass on a declared cell";
}
