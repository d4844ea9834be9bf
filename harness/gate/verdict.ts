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
  isFault,
  type Limitation,
  limitationsOf,
  wasJudged,
} from "./outcomes.js";
import { checkParts } from "./parts.js";
import { checkPolicy, checkReviews } from "./policy.js";
import { checkRequirements, requirementsOf, STANDINGS, type Standing } from "./requirements.js";
import type { Review } from "./reviews.js";
import { type Weakness, weaknessesOf } from "./weaknesses.js";
import { byVersion, count, listOf } from "./words.js";

export type Verdict = "qualified" | "not-qualified" | "undecided";

export interface Judgement extends Required<Findings> {
  /** Whether the whole declared matrix was judged, or only what ran. */
  scope: "run" | "gate";
  verdict: Verdict;
  /** What the verdict covers, and what it waits for. */
  meaning: string;
  exitCode: ExitCode;
  /** The faults, then the gaps. Empty exactly when the verdict is `qualified`. */
  reasons: string[];
  limitations: Limitation[];
  weaknesses: Weakness[];
  /** What the verdict is about, such as "oc-beads 1.0.0". */
  subjects: string[];
  /** The versions of OpenCode and of bd on which something passed or failed. */
  hosts: string[];
  bd: string[];
  /** Their ids. Only the gate judges requirements. */
  requirements?: Record<Standing, string[]>;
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
  const judged = results.filter(wasJudged);
  const all = (kind: Exclude<keyof Findings, "unmet">) => findings.flatMap((found) => found[kind] ?? []);
  const unmet = findings.flatMap((found) => found.unmet ?? []);
  const faults = all("faults");
  const gaps = [...all("gaps"), ...unmet.map(({ name, shortfall }) => `The policy demands ${name}, but ${shortfall}.`)];
  const verdict = faults.length > 0 ? "not-qualified" : gaps.length > 0 ? "undecided" : "qualified";
  const counts = outcome.options.map((name) => [name, results.filter((one) => one.outcome === name).length] as const);
  const versionsOf = (binary: "host" | "bd") =>
    [...new Set(judged.flatMap((one) => one[binary] ?? []))].sort(byVersion);
  const judgement: Omit<Judgement, "meaning"> = {
    scope,
    verdict,
    exitCode: exitCodes[verdict],
    reasons: [...faults, ...gaps],
    faults,
    gaps,
    unmet,
    unproven: all("unproven"),
    notes: all("notes"),
    details: all("details"),
    limitations: limitationsOf(summary),
    weaknesses: weaknessesOf(summary, scope),
    subjects: [...new Set(subjects.map(({ name, file, version }) => file ?? `${name} ${version}`))],
    hosts: versionsOf("host"),
    bd: versionsOf("bd"),
    requirements: scope === "gate" ? sortRequirements(summary) : undefined,
    coverage,
    counts: Object.fromEntries(counts.filter(([, number]) => number > 0)),
  };
  return { ...judgement, meaning: explainVerdict(summary, judgement) };
}

function sortRequirements(summary: Summary): Record<Standing, string[]> {
  const all = requirementsOf(summary);
  const idsOf = (standing: Standing) => all.filter((one) => one.standing === standing).map(({ id }) => id);
  return Object.fromEntries(STANDINGS.map((standing) => [standing, idsOf(standing)])) as Record<Standing, string[]>;
}

/** Every format prints these same words. */
function explainVerdict({ run, results }: Summary, judgement: Omit<Judgement, "meaning">): string {
  const { scope, verdict, hosts, bd, counts, gaps, unmet } = judgement;
  const binaries = [hosts.length > 0 && `OpenCode ${listOf(hosts)}`, bd.length > 0 && `bd ${listOf(bd)}`];
  const covered = binaries.some(Boolean) ? ` on ${binaries.filter(Boolean).join(" with ")}` : "";
  const failed = results.filter(({ outcome }) => isFault(outcome)).length;
  const [passed, known] = [counts.passed ?? 0, counts["known-failure"] ?? 0];
  if (failed > 0) {
    const open = (counts.blocked ?? 0) + (counts.error ?? 0);
    const rest = open > 0 ? `, ${passed} passed and ${open} could not be judged` : ` and ${passed} passed`;
    return `Of ${count(results.length, "result")}${covered}, ${failed} failed${rest}.`;
  }
  if (verdict === "not-qualified") return `No case failed${covered}, but something else counts as a failure.`;
  if (passed + known === 0) return "Nothing passed or failed.";
  if (gaps.length > unmet.length) return `Nothing failed${covered}, but not everything could be judged.`;
  const holds = `All that ran holds${covered}${known > 0 ? `, apart from ${count(known, "known failure")}` : ""}.`;
  if (unmet.length > 0) return `${holds} The release waits for ${listOf(unmet.map(({ name }) => name))}.`;
  const hasPolicy = Object.values(run.policy).some(Boolean);
  return scope === "run" && hasPolicy ? `${holds} Only \`assay gate\` judges the release.` : holds;
}
