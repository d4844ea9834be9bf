import { ExitCode } from "../errors.js";
import type { Summary } from "../ledger/summary.js";
import { type Outcome, outcome, type Policy } from "../ledger/values.js";
import { checkSubject } from "./evidence.js";
import { checkHostless, checkMatrix, checkPlans, checkShards } from "./matrix.js";
import { checkModes } from "./modes.js";
import {
  checkEnding,
  checkOutcomes,
  type Findings,
  holds,
  isFault,
  type Limitation,
  limitationsOf,
} from "./outcomes.js";
import { checkParts } from "./parts.js";
import { checkPolicy, checkReviews } from "./policy.js";
import { checkRequirements } from "./requirements.js";
import type { Review } from "./reviews.js";
import { type Weakness, weaknessesOf } from "./weaknesses.js";
import { byVersion } from "./words.js";

export type Verdict = "qualified" | "not-qualified" | "undecided";

export interface Judgement extends Required<Findings> {
  /** Whether the whole declared matrix was judged, or only what ran. */
  scope: "run" | "gate";
  verdict: Verdict;
  exitCode: ExitCode;
  /** The faults, then the gaps. Empty exactly when the verdict is `qualified`. */
  reasons: string[];
  limitations: Limitation[];
  weaknesses: Weakness[];
  /** What the verdict is about, such as "oc-beads 1.0.0". */
  subjects: string[];
  /** The versions of OpenCode on which something passed or failed. */
  hosts: string[];
  coverage: Summary["coverage"];
  counts: Partial<Record<Outcome, number>>;
}

/** Judges what ran. `today` is the day, in UTC, against which known failures expire. */
export function judgeRun(summary: Summary, today = currentDay()): Judgement {
  const { name, shard } = summary.run.selection;
  // A name or a shard leaves planned cases out on purpose. Anything else that does so lost them.
  const whole = name === null && shard === null && summary.run.command !== "replay";
  return decide("run", summary, [
    checkOutcomes(summary, today),
    checkEnding(summary),
    checkParts(summary),
    checkHostless(summary),
    checkModes(summary, ["watch"]),
    whole ? checkPlans(summary) : {},
    summary.run.command === "merge" ? checkShards(summary) : {},
  ]);
}

export interface GateOptions {
  reviews?: Review[];
  /** Demands on top of the ledger's own policy, which they cannot loosen. */
  policy?: Policy;
  /** Leaves reviews and the demand for one out, to judge the evidence alone. */
  evidenceOnly?: boolean;
  /** The archive that is about to be published. */
  subject?: string;
  today?: string;
}

/** The gate: judges every declared case and requirement on every declared cell, and the policy. */
export function judgeWhole(summary: Summary, options: GateOptions = {}): Judgement {
  const { reviews = [], policy = {}, evidenceOnly = false, subject, today = currentDay() } = options;
  const policies = [summary.run.policy, policy];
  return decide("gate", summary, [
    checkOutcomes(summary, today),
    checkEnding(summary),
    checkParts(summary),
    checkHostless(summary),
    checkShards(summary),
    checkModes(summary, ["watch", "coverage", "update"]),
    checkMatrix(summary),
    checkPlans(summary),
    checkRequirements(summary),
    checkPolicy(summary, policies),
    subject === undefined ? {} : checkSubject(summary, subject),
    evidenceOnly ? {} : checkReviews(reviews, policies),
  ]);
}

const currentDay = () => new Date().toISOString().slice(0, 10);

const exitCodes = {
  qualified: ExitCode.qualified,
  "not-qualified": ExitCode.notQualified,
  undecided: ExitCode.undecided,
};

function decide(scope: Judgement["scope"], summary: Summary, findings: Findings[]): Judgement {
  const { results, subjects, coverage } = summary;
  const judged = results.filter((one) => holds(one.outcome) || isFault(one.outcome));
  const all = (kind: keyof Findings) => findings.flatMap((found) => found[kind] ?? []);
  const [faults, gaps] = [all("faults"), all("gaps")];
  const verdict = faults.length > 0 ? "not-qualified" : gaps.length > 0 ? "undecided" : "qualified";
  const counts = outcome.options.map((name) => [name, results.filter((one) => one.outcome === name).length] as const);
  return {
    scope,
    verdict,
    exitCode: exitCodes[verdict],
    reasons: [...faults, ...gaps],
    faults,
    gaps,
    unproven: all("unproven"),
    notes: all("notes"),
    details: all("details"),
    limitations: limitationsOf(results),
    weaknesses: weaknessesOf(summary, scope),
    subjects: [...new Set(subjects.map(({ name, file, version }) => file ?? `${name} ${version}`))],
    hosts: [...new Set(judged.flatMap(({ host }) => host ?? []))].sort(byVersion),
    coverage,
    counts: Object.fromEntries(counts.filter(([, number]) => number > 0)),
  };
}
