// What a verdict rests on less firmly than its one word suggests. Every report puts these beside the verdict.

import { cellName, groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import type { Part } from "../ledger/values.js";
import { WEAK_ISOLATION } from "./isolation.js";
import { isDeclared } from "./matrix.js";
import { modesOf } from "./modes.js";
import { limitationsOf, optionalMark } from "./outcomes.js";
import { neverRan, onlyRefused, partName } from "./parts.js";
import { requirementsOf } from "./requirements.js";
import { count, some } from "./words.js";

/** In the order in which they are listed. */
const KINDS = [
  "never-ran",
  "only-refused",
  "warning",
  "blocked",
  "unproven",
  "known-failure",
  "simulated-only",
  "simulated",
  "reused",
  "undeclared",
  "mode",
  "isolation",
  "unpinned",
  "uncommitted",
] as const;

export interface Weakness {
  kind: (typeof KINDS)[number];
  /** What, and how many. */
  title: string;
  reason: string;
  /** The results that it concerns. Empty where it concerns the run as a whole. */
  ids: string[];
}

/** Those of the requirements, the matrix, the pins and the commit are for the gate alone. */
export function weaknessesOf(summary: Summary, scope: "run" | "gate"): Weakness[] {
  return [
    ...ofParts(summary, "never-ran", neverRan, "never ran"),
    ...ofParts(summary, "only-refused", onlyRefused, "never worked"),
    ...ofWarnings(summary),
    ...ofBlocked(summary),
    ...ofKnownFailures(summary),
    ...ofResults(summary),
    ...modesOf(summary).map((mode): Weakness => ({ kind: "mode", ...mode, ids: [] })),
    ...ofIsolation(summary),
    ...(scope === "gate" ? [...ofRequirements(summary), ...ofInputs(summary)] : []),
  ].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

const idsOf = (results: Result[]) => [...new Set(results.map(({ id }) => id))];

/** Names the subject where the ledger has several. */
const whose = ({ subjects }: Summary, subject: string) =>
  subjects.some(({ name }) => name !== subject) ? `${subject}: ` : "";

const onHosts = (found: { host: string | null }[]) =>
  `on opencode ${[...new Set(found.map(({ host }) => host))].join(" and ")}`;

function ofParts(summary: Summary, kind: Weakness["kind"], applies: (part: Part) => boolean, fact: string): Weakness[] {
  const found = summary.coverage.flatMap(({ parts, ...where }) => {
    const own = parts.filter(applies);
    const names = [...groupBy(own, ({ hint }) => hint)].map(
      ([hint, same]) => `${same.map(partName).join(", ")}${hint ? `: ${hint.replace(/\.$/, "")}` : ""}.`,
    );
    return own.length > 0 ? { ...where, number: own.length, reason: names.join(" ") } : [];
  });
  return [...groupBy(found, ({ subject, reason }) => subject + reason).values()].map((same) => ({
    kind,
    title: `${whose(summary, same[0].subject)}${count(same[0].number, "part")} ${fact} ${onHosts(same)}`,
    reason: same[0].reason,
    ids: same.flatMap(({ ids }) => ids),
  }));
}

function ofWarnings(summary: Summary): Weakness[] {
  return [...groupBy(summary.warnings, ({ subject, text }) => subject + text).values()].map((same) => ({
    kind: "warning",
    title: `${whose(summary, same[0].subject)}Warning ${onHosts(same)}`,
    reason: same[0].text,
    ids: same.map(({ id }) => id),
  }));
}

/** One for each optional mark and cause. What is blocked with no such mark is a gap. */
function ofBlocked({ run, results }: Summary): Weakness[] {
  const isLive = ({ suite }: Result) => run.suites.some(({ name, live }) => live && name === suite);
  const usedModel = results.some((one) => isLive(one) && !["blocked", "not-applicable"].includes(one.outcome));
  const excused = results.flatMap((result) => {
    const mark = result.outcome === "blocked" && optionalMark(run, result);
    const cause = result.reason ?? "No reason was recorded.";
    const reason = isLive(result) && !usedModel ? `No real model was used. ${cause}` : cause;
    return mark ? { result, mark, reason } : [];
  });
  return [...groupBy(excused, ({ mark, reason }) => mark + reason).values()].map((same) => ({
    kind: "blocked",
    title: `${same[0].mark}: ${count(same.length, "result")} blocked`,
    reason: same[0].reason,
    ids: same.map(({ result }) => result.id),
  }));
}

function ofKnownFailures(summary: Summary): Weakness[] {
  return [...groupBy(limitationsOf(summary), ({ of }) => of)].map(([of, known]) => {
    const ids = [...new Set(known.flatMap((one) => one.ids))];
    const cases = new Set(known.map((one) => one.case)).size;
    return {
      kind: "known-failure",
      title: `${count(ids.length, "known failure")}${of ? ` of ${of}` : ""}`,
      reason: `${count(cases, "case fails", "cases fail")}, and that was accepted in advance.`,
      ids,
    };
  });
}

function ofResults({ results }: Summary): Weakness[] {
  const simulated = results.filter((one) => one.simulated?.length);
  const standIns = some(
    simulated.flatMap((one) => one.simulated ?? []),
    2,
  );
  const reused = results.filter(({ reusedFrom }) => reusedFrom);
  return [
    ...about(
      simulated,
      "simulated",
      `${count(simulated.length, "result")} simulated`,
      `A stand-in replaced the real thing: ${standIns}.`,
    ),
    ...about(
      reused,
      "reused",
      `${count(reused.length, "result")} reused`,
      "Copied from an earlier run on the same inputs.",
    ),
  ];
}

function ofIsolation({ run }: Summary): Weakness[] {
  const weak = WEAK_ISOLATION[run.isolation];
  return weak ? [{ kind: "isolation", title: `${weak.title} only`, reason: weak.risk, ids: [] }] : [];
}

function ofRequirements(summary: Summary): Weakness[] {
  const requirements = requirementsOf(summary);
  const unproven = requirements.filter(({ optional, standing }) => optional && standing === "not-run");
  const simulated = requirements.filter(({ standing }) => standing === "simulated");
  return [
    ...about(
      unproven.flatMap(({ results }) => results),
      "unproven",
      `${count(unproven.length, "optional requirement")} with no proof`,
      `No case passed for ${some(unproven.map(({ id, text }) => `${id} ("${text}")`))}.`,
    ),
    ...about(
      simulated.flatMap(({ results }) => results.filter(({ outcome }) => outcome === "passed")),
      "simulated-only",
      `${count(simulated.length, "requirement")} proven only by simulation`,
      "Every case that proves one of these used a stand-in.",
    ),
  ];
}

function ofInputs({ run, results, binaries }: Summary): Weakness[] {
  const undeclared = results.filter((result) => !isDeclared(run, result));
  const loose = binaries.filter(({ pinned }) => !pinned).map(({ name, version }) => `${name} ${version}`);
  const unpinned: Weakness = {
    kind: "unpinned",
    title: `${count(new Set(loose).size, "binary", "binaries")} not pinned`,
    reason: `assay.lock.json has no digest for ${some(loose)}.`,
    ids: [],
  };
  const uncommitted: Weakness = {
    kind: "uncommitted",
    title: "Uncommitted changes",
    reason: "The project differed from its commit when it was tested.",
    ids: [],
  };
  return [
    ...about(
      undeclared,
      "undeclared",
      `${count(undeclared.length, "result")} outside the declared matrix`,
      `A pass there proves no requirement: ${some(undeclared.map(cellName))}.`,
    ),
    ...(loose.length > 0 ? [unpinned] : []),
    ...(run.project.clean === false ? [uncommitted] : []),
  ];
}

const about = (results: Result[], kind: Weakness["kind"], title: string, reason: string): Weakness[] =>
  results.length > 0 ? [{ kind, title, reason, ids: idsOf(results) }] : [];
