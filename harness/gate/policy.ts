import { caseKey, groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import type { Policy } from "../ledger/values.js";
import { WEAK_ISOLATION } from "./isolation.js";
import { type Findings, optionalMark, type UnmetDemand, wasJudged } from "./outcomes.js";
import type { Review } from "./reviews.js";
import { listedAs } from "./signatures.js";
import { caseName, count, some } from "./words.js";

type Demand = Exclude<keyof Policy, "reviewers" | "requiredBd" | "requiredSuites">;

/** For each demand: its name, and what in a ledger falls short of it. */
const demands: Record<Demand, [string, (summary: Summary) => string | false]> = {
  cleanCommit: [
    "a clean commit",
    ({ run: { project } }) =>
      project.commit === null ? "the run was not in a git checkout" : !project.clean && "the checkout had changes",
  ],
  optionalCells: [
    "the optional cells too",
    ({ run, results }) => {
      const marks = results.flatMap((one) => (one.outcome === "blocked" && optionalMark(run, one)) || []);
      return marks.length > 0 && `these are blocked: ${some(marks)}`;
    },
  ],
  pinnedBinaries: [
    "pinned binaries",
    ({ binaries }) => {
      const loose = binaries.filter(({ pinned }) => !pinned).map(({ name, version }) => `${name} ${version}`);
      return loose.length > 0 && `these are not: ${some(loose)}`;
    },
  ],
  sandboxed: [
    "a sandbox",
    ({ run: { isolation } }) =>
      (isolation === "process" || isolation === "inner-layer") && (WEAK_ISOLATION[isolation]?.ran ?? false),
  ],
  namespaceIsolation: ["namespace isolation", ({ run }) => WEAK_ISOLATION[run.isolation]?.ran ?? false],
  noReuse: [
    "fresh results",
    ({ results }) => {
      const reused = results.filter(({ reusedFrom }) => reusedFrom).length;
      return reused > 0 && `the ledger has ${count(reused, "reused result")}`;
    },
  ],
};

/** An unmet demand says nothing against the subject, so it is a gap. */
export function checkPolicy(summary: Summary, policies: Policy[]): Findings {
  const check = (demand: keyof Policy, name: string, shortfall: string | false) =>
    shortfall ? { demand, name, shortfall } : [];
  const required = (demand: "requiredBd" | "requiredSuites") => [
    ...new Set(policies.flatMap((policy) => policy[demand] ?? [])),
  ];
  return {
    unmet: [
      ...(Object.keys(demands) as Demand[])
        .filter((demand) => policies.some((policy) => policy[demand]))
        .flatMap((demand) => check(demand, demands[demand][0], demands[demand][1](summary))),
      ...required("requiredBd").flatMap((bd) => check("requiredBd", `bd ${bd}`, whereBdDidNotRun(summary, bd))),
      ...required("requiredSuites").flatMap((suite) =>
        check("requiredSuites", `the suite "${suite}"`, whereSuiteDidNotRun(summary, suite)),
      ),
    ],
  };
}

/** In a merged ledger, a case that one run left blocked may have been judged in another. */
function whereSuiteDidNotRun({ run, results }: Summary, name: string): string | false {
  if (!run.suites.some((suite) => suite.name === name)) return "the config has no such suite";
  const own = results.filter(({ suite }) => suite === name);
  const judged = new Set(own.filter(wasJudged).map(caseKey));
  if (judged.size === 0) return "its cases did not run";
  const lost = own.filter((one) => one.outcome === "blocked" && !judged.has(caseKey(one)));
  return lost.length > 0 && `these did not run: ${some(lost.map(caseName), 2)}`;
}

function whereBdDidNotRun({ run, results, binaries }: Summary, version: string): string | false {
  const ran = (bd: string | null) =>
    binaries.some((binary) => binary.name === "bd" && binary.version === bd) &&
    results.some((one) => one.bd === bd && wasJudged(one));
  if (!ran(version)) return "its cases did not run";
  const blocked = groupBy(
    results.filter(({ outcome }) => outcome === "blocked"),
    ({ bd }) => bd,
  );
  // A case that is blocked with another bd too, one that did run, lacks something else.
  const keyOf = (one: Result) => caseKey({ ...one, bd: null });
  const others = [...blocked].flatMap(([bd, own]) => (bd !== version && ran(bd) ? own : []));
  const blockedAnyway = new Set(others.map(keyOf));
  const own = run.optional.bd.includes(version) ? (blocked.get(version) ?? []) : [];
  const lost = own.filter((one) => !blockedAnyway.has(keyOf(one)));
  return lost.length > 0 && `these did not run with it: ${some(lost.map(caseName), 2)}`;
}

/**
 * Each list of reviewers needs an acceptance from one of its own. A rejection stands for good: by a listed reviewer,
 * or by anyone where there is no list.
 */
export function checkReviews(reviews: Review[], policies: Policy[]): Findings {
  const lists = policies.flatMap(({ reviewers }) => (reviewers ? [reviewers] : []));
  const findings = { faults: [] as string[], unmet: [] as UnmetDemand[], notes: [] as string[] };
  const satisfied = new Set<number>();
  for (const review of reviews) {
    const names = lists.map((list) => listedAs(review, list));
    const name = names.findLast(Boolean);
    const trusted = name !== undefined || lists.length === 0;
    const { decision, note, signedAt } = review.statement;
    const who = name ? `${name} (${review.key})` : `${review.key}${trusted ? "" : ", who is not a listed reviewer,"}`;
    const sentence = `${who} ${decision} this ledger on ${signedAt.slice(0, 10)}${note ? `: ${note}` : "."}`;
    findings[decision === "rejected" && trusted ? "faults" : "notes"].push(sentence);
    for (const [index, listed] of names.entries()) if (listed && decision === "accepted") satisfied.add(index);
  }
  if (satisfied.size < lists.length)
    findings.unmet.push({ demand: "reviewers", name: "a listed reviewer's acceptance", shortfall: "there is none" });
  return findings;
}
