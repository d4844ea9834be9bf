import type { Evidence } from "../gate/evidence.js";
import { missingCases } from "../gate/matrix.js";
import { wasJudged } from "../gate/outcomes.js";
import { requirementsOf, type Standing } from "../gate/requirements.js";
import { type Judgement, judgeRun, judgeWhole } from "../gate/verdict.js";
import { byVersion } from "../gate/words.js";
import { type CaseOnCell, groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import type { Outcome } from "../ledger/values.js";

/** What every report is made from. */
export interface Overview extends Evidence {
  /** The subjects, such as "oc-beads 1.0.0". */
  title: string;
  gate: Judgement;
  /** The verdict on what ran, which for a narrowed run may be better than the gate's. */
  ran: Judgement;
  /** The columns of a grid. Null is for cases that need no host. */
  hosts: (string | null)[];
}

/** An outcome, or the lack of one for a planned case. */
export type Status = Outcome | "missing";

/** The worst first. No two have one sign, so that colour is never the only difference. */
export const signs: Record<Status, string> = {
  failed: "✕",
  flaky: "≈",
  "unexpected-pass": "⇡",
  error: "!",
  missing: "?",
  "known-failure": "▲",
  passed: "✓",
  blocked: "⊘",
  "not-applicable": "–",
};
export const statuses = Object.keys(signs) as Status[];

/** What stands beside a result's sign, wherever it appears. */
export const tagSigns = { simulated: "◇", reused: "↻" };
export type Tag = keyof typeof tagSigns;

export const tagsOf = ({ simulated, reusedFrom }: Pick<Result, "simulated" | "reusedFrom">): Tag[] => [
  ...(simulated?.length ? (["simulated"] as const) : []),
  ...(reusedFrom ? (["reused"] as const) : []),
];

/** Results in one cell of a grid that have the same status and tags. `ids` is empty for missing ones. */
export interface Tally {
  status: Status;
  tags: Tag[];
  number: number;
  ids: string[];
}

export interface GridRow {
  /** A requirement's id. Absent in a row for a case. */
  id?: string;
  text: string;
  optional?: boolean;
  standing?: Standing;
  /** One for each host, the worst status first. */
  cells: Tally[][];
}

type CaseStatus = CaseOnCell & Partial<Omit<Result, "outcome">> & { outcome: Status; proves: string[] };

export { byVersion };

export function overviewOf(evidence: Evidence): Overview {
  const { summary, reviews } = evidence;
  const cells = [...summary.run.suites.flatMap((suite) => suite.cells), ...summary.results];
  const hosts = [...new Set(cells.flatMap(({ host }) => host ?? []))].sort(byVersion);
  const gate = judgeWhole(summary, { reviews });
  // A plugin of a list that could not be installed has a row, and is no subject.
  const plugins = summary.run.suites.filter(({ row }) => row?.kind === "plugin").length || gate.subjects.length;
  return {
    ...evidence,
    title: plugins > 3 ? `${plugins} plugins` : gate.subjects.join(", ") || "No subject",
    gate,
    ran: judgeRun(summary),
    hosts: entriesOf(summary).some(({ host }) => host === null) ? [...hosts, null] : hosts,
  };
}

/** The versions of bd that cases ran with, and what answered for the model. */
export function besideHosts({ gate: { bd }, summary: { run, results } }: Overview): string[] {
  const isLive = results.some(
    (one) => wasJudged(one) && run.suites.some(({ name, live }) => live && name === one.suite),
  );
  return [...(bd.length > 0 ? [`bd ${bd.join(", ")}`] : []), isLive ? "a model in live cases" : "scripted model"];
}

/** Requirements by host, failures and limitations first. */
export function requirementRows({ summary, hosts }: Overview): GridRow[] {
  const missing = entriesOf(summary).filter(({ outcome }) => outcome === "missing");
  const rows = worstFirst(
    requirementsOf(summary).map(({ results, ...requirement }) => {
      const entries = [...results, ...missing.filter(({ proves }) => proves.includes(requirement.id))];
      return { ...requirement, cells: tally(entries, hosts) };
    }),
  );
  // A run of chosen files is read for those files, so what it never touched does not bury them.
  const untouched = ({ cells }: GridRow) => Number(cells.flat().length === 0);
  return summary.run.selection.files.length > 0 ? rows.sort((a, b) => untouched(a) - untouched(b)) : rows;
}

/** The signs that a grid uses, each with its meaning. */
export function legendOf(rows: GridRow[]): [sign: string, meaning: string][] {
  const used = new Set(rows.flatMap(({ cells }) => cells.flat().flatMap(({ status, tags }) => [status, ...tags])));
  const all = Object.entries({ ...signs, ...tagSigns }) as [Status | Tag, string][];
  return all.filter(([name]) => used.has(name)).map(([name, sign]) => [sign, name]);
}

/** Cases by host, failures and limitations first. */
export function caseRows({ summary, hosts }: Overview): GridRow[] {
  // The table of plugins has a row for each, so here their results are counted together.
  const alone = new Set(summary.run.suites.flatMap(({ name, row }) => (row && row.kind !== "set" ? name : [])));
  const cases = groupBy(entriesOf(summary), (one) =>
    JSON.stringify([alone.has(one.suite) || one.suite, one.file, one.case]),
  );
  const titles = groupBy(cases.values(), ([one]) => one.case);
  const nameOf = (one: CaseStatus) =>
    titles.get(one.case)?.length === 1 ? one.case : `${one.case} (${one.suite}, ${one.file})`;
  return worstFirst([...cases.values()].map((entries) => ({ text: nameOf(entries[0]), cells: tally(entries, hosts) })));
}

/** Lower is worse. Blocked cells count only where nothing passed: elsewhere, if they matter, they are gaps already. */
export function severity(found: Status[]): number {
  const worst = found.reduce((least, status) => Math.min(least, statuses.indexOf(status)), statuses.length);
  return statuses[worst] === "blocked" ? statuses.indexOf("passed") - 0.5 : worst;
}

/** How the run was made, as names and values. */
export function provenance({
  summary: { run, head, sealed, subjects, binaries, shards, cleanup },
}: Overview): [string, string][] {
  const checkout = ({ commit, clean }: typeof run.project) =>
    commit ? `commit ${commit}, ${clean ? "clean" : "with changes"}` : "not in a git checkout";
  const demands = Object.entries(run.policy).flatMap(([name, value]) =>
    Array.isArray(value) && name !== "reviewers" ? `${name} ${value.join(" and ")}` : value ? name : [],
  );
  const rows: [string, string][] = [
    ["Head", sealed ? head : `${head} (no seal)`],
    ...subjects.map(({ name, version, archive }): [string, string] => [`${name} ${version}`, archive.blob]),
    ...binaries
      .map(({ name, version, sha256, origin, pinned }): [string, string] => [
        `${name} ${version}`,
        `${sha256} (${origin}, ${pinned ? "pinned" : "not pinned"})`,
      ])
      .sort(([a], [b]) => byVersion(a, b)),
    ["Project", checkout(run.project)],
    ["Harness", `assay ${run.harness.version}${run.harness.commit ? `, ${checkout(run.harness)}` : ""}`],
    ["Machine", `${run.platform}, Node ${run.node}, ${run.isolation} isolation`],
    ["Started", run.startedAt],
    ["Policy", demands.join(", ") || "no demands beyond the outcomes"],
    [
      "Clean-up",
      cleanup ? `${cleanup.hostsStarted} hosts started, ${cleanup.survivors.length} processes left` : "not recorded",
    ],
    ...shards.map((shard): [string, string] => [`Shard ${shard.part ?? ""}`.trim(), shard.head]),
  ];
  return [...groupBy(rows, String).values()].map(([row]) => row);
}

const entriesOf = (summary: Summary): CaseStatus[] => [
  ...summary.results,
  ...missingCases(summary).map((one) => ({ ...one, outcome: "missing" as const })),
];

function tally(entries: CaseStatus[], hosts: Overview["hosts"]): GridRow["cells"] {
  return hosts.map((host) => {
    const found = groupBy(
      entries.filter((entry) => entry.host === host),
      (entry) => `${entry.outcome} ${tagsOf(entry)}`,
    );
    return [...found.values()]
      .map((same) => ({
        status: same[0].outcome,
        tags: tagsOf(same[0]),
        number: same.length,
        ids: same.flatMap(({ id }) => id ?? []),
      }))
      .sort((a, b) => statuses.indexOf(a.status) - statuses.indexOf(b.status) || a.tags.length - b.tags.length);
  });
}

function worstFirst(rows: GridRow[]): GridRow[] {
  const rank = ({ cells, standing, optional }: GridRow) =>
    severity([
      ...cells.flat().map(({ status }) => status),
      ...(standing === "not-run" && !optional ? (["missing"] as const) : []),
    ]);
  return rows
    .map((row) => ({ row, rank: rank(row) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ row }) => row);
}
