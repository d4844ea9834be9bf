import { groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import { isDeclared } from "./matrix.js";
import { type Findings, holds, isFault } from "./outcomes.js";
import { some } from "./words.js";

export interface Requirement {
  id: string;
  text: string;
  optional: boolean;
  /** The results of the cases that say they prove it. */
  results: Result[];
  /** Those of them that do: a pass or a known failure, on a declared cell. */
  proofs: Result[];
}

export function requirementsOf({ run, results, hiddenHosts }: Summary): Requirement[] {
  const claims = groupBy(
    results.flatMap((result) => [...new Set(result.proves)].map((id) => ({ id, result }))),
    ({ id }) => id,
  );
  return run.requirements.map((requirement) => {
    const own = claims.get(requirement.id)?.map(({ result }) => result) ?? [];
    const proofs = own.filter((one) => holds(one.outcome) && isDeclared(run, one) && !hiddenHosts.has(one.id));
    return { ...requirement, results: own, proofs };
  });
}

export const provenOnlyBySimulation = ({ proofs }: Requirement): boolean =>
  proofs.length > 0 && proofs.every((one) => one.simulated?.length);

/** Every requirement needs a proof, unless it is optional and its cases were blocked. */
export function checkRequirements(summary: Summary): Findings {
  const requirements = requirementsOf(summary);
  const ids = (list: { id: string }[]) =>
    some(
      list.map(({ id }) => id),
      200,
    );
  const sentence = (start: string, list: { id: string }[]) => (list.length > 0 ? [`${start}: ${ids(list)}.`] : []);
  // One that failed is a fault already.
  const open = requirements.filter(
    ({ proofs, results }) => !proofs.length && !results.some((one) => isFault(one.outcome)),
  );
  const excused = open.filter(
    ({ optional, results }) => optional && results.some(({ outcome }) => outcome === "blocked"),
  );
  const declared = new Set(requirements.map(({ id }) => id));
  const unknown = summary.results.flatMap(({ proves }) => proves.filter((id) => !declared.has(id)));
  return {
    gaps: [
      ...[
        ...groupBy(
          open.filter((one) => !excused.includes(one)),
          whyOpen,
        ),
      ].flatMap(([why, list]) => sentence(why, list)),
      ...sentence(
        "Cases claim requirements that the config does not list",
        unknown.map((id) => ({ id })),
      ),
    ],
    unproven: sentence("Optional requirements with no proof", excused),
    details: sentence("Requirements proven only by simulation", requirements.filter(provenOnlyBySimulation)),
  };
}

function whyOpen({ results }: Requirement): string {
  if (results.length === 0) return "Requirements that no case in this ledger proves";
  if (results.every(({ outcome }) => outcome === "not-applicable"))
    return "Requirements that are not-applicable everywhere";
  return "Requirements with no pass on a declared cell";
}
