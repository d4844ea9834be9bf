// The table of plugins by hosts, as data.

import { compareLoose } from "semver";
import type { Evidence } from "../../gate/evidence.js";
import { sortByHarm } from "../../gate/harm.js";
import { holds, isFault } from "../../gate/outcomes.js";
import { checkParts, coverageText } from "../../gate/parts.js";
import { count } from "../../gate/words.js";
import { groupBy } from "../../ledger/cells.js";
import type { Figure } from "../../ledger/lifted.js";
import type { RecordOf, Result } from "../../ledger/records.js";
import type { Summary } from "../../ledger/summary.js";
import { findingsAt, hasCode, joinMessages } from "../findings.js";

type Suite = RecordOf<"run">["suites"][number];

export interface Cell {
  host: string;
  state: "ok" | "fails" | "does not load" | "undecided" | "not applicable" | "not run";
  text: string;
  results: Result[];
  /** The failures, the worst first. Of a set, those that take two plugins or more. */
  faults: Result[];
  /** Why the plugin could not be fully judged here, whatever failed besides. */
  gap?: string;
  causeOf(fault: Result): string;
  /** The result that shows it best. */
  evidence?: Result;
  /** The host left the plugin out and reported no error. */
  isSilent: boolean;
}

export interface Row {
  kind: "plugin" | "set";
  name: string;
  version?: string;
  cells: Cell[];
  /** From the first host on which it loaded. */
  startUp: string;
  perRequest: string;
  ran: string;
  /** It has a hook with which it can refuse what the model asks for. */
  isGuard: boolean;
  withheld: string[];
  newer?: Row;
}

export interface PluginTable {
  hosts: string[];
  setup: RecordOf<"run">["setup"];
  rows: Row[];
  /** Every measurement, for JSON. */
  figures: (Figure & Pick<Result, "subject" | "subjects" | "host">)[];
}

const byNumbers = new Intl.Collator("en", { numeric: true }).compare;
const GUARD_HOOK = /execute\.before|permission/;

/** Checks of what only OpenCode Desktop needs. */
export const isDesktopOnly = ({ check }: Result): boolean => check?.desktopOnly ?? false;

export const hasPluginRows = ({ run }: Summary): boolean => run.suites.some(({ row }) => row);

export function pluginTable({ ledger, summary }: Pick<Evidence, "ledger" | "summary">): PluginTable {
  const { run, figures } = summary;
  const declared = run.suites.flatMap(({ cells }) => cells.flatMap(({ host }) => host ?? []));
  const hosts = [...new Set(declared)].sort(compareLoose);
  const results = groupBy(summary.results, ({ suite }) => suite);
  const rowOf = (suites: Suite[]) =>
    describeRow(
      suites,
      suites.flatMap(({ name }) => results.get(name) ?? []),
      { summary, hosts, text: ledger.text },
    );
  const ofKind = (kind: string) => run.suites.filter(({ row }) => row?.kind === kind);
  const newer = groupBy(ofKind("newer"), ({ row }) => row?.newerThan);
  // A shard declares the whole list.
  const plugins = ofKind("plugin").filter(({ name }) => !run.selection.shard || results.has(name));
  const rows = plugins.map(
    (suite): Row => ({
      ...rowOf([suite]),
      newer: newer.has(suite.name) ? rowOf(newer.get(suite.name) ?? []) : undefined,
    }),
  );
  return {
    hosts,
    setup: run.setup,
    figures: summary.results.flatMap(({ id, case: title, subject, subjects, host }) =>
      title === "loads" ? (figures.get(id) ?? []).map((figure) => ({ subject, subjects, host, ...figure })) : [],
    ),
    rows: ofKind("set").length > 0 || (run.setup && rows.length > 1) ? [...rows, rowOf(ofKind("set"))] : rows,
  };
}

export const headingsOf = ({ hosts, setup }: PluginTable): string[] => [
  "",
  ...hosts.map((host) => (host === setup?.yours ? `${host} (yours)` : host)),
  ...["start-up", "per request", "what ran"],
];

/** A row's texts, under those headings. */
export const wordsOf = ({ name, version, cells, startUp, perRequest, ran }: Row): string[] => [
  version && !name.endsWith(`@${version}`) ? `${name}@${version}` : name,
  ...cells.map(({ text }) => text),
  ...[startUp, perRequest, ran],
];

interface Context {
  summary: Summary;
  hosts: string[];
  text: Evidence["ledger"]["text"];
}

function describeRow([suite]: Suite[], results: Result[], context: Context): Row {
  const { summary, hosts } = context;
  const { name = "", row } = suite ?? {};
  const isSet = !row || row.kind === "set";
  const on = (host: string) => results.filter((result) => result.host === host);
  const loaded =
    hosts.map(on).find((own) => own.some((result) => result.case === "loads" && holds(result.outcome))) ?? [];
  const measured = loaded.flatMap(({ id }) => summary.figures.get(id) ?? []);
  const partsOf = (own: Result[]) => coverageOf(summary, own).flatMap(({ parts }) => parts);
  // The user's host may keep an older release than a new one would install.
  const versions = summary.subjects.flatMap(({ suites, version }) => (suites.includes(name) ? version : []));
  const version = isSet ? undefined : [...new Set(versions)].sort(byNumbers).join(" → ") || undefined;
  return {
    kind: isSet ? "set" : "plugin",
    name: isSet ? "together" : (results[0]?.subject ?? name),
    version: version === "0.0.0" ? undefined : version,
    cells: hosts.map((host) => describeCell(host, on(host), context)),
    startUp: added(measured, /^start-up: in the plugin$/, ["ms", "s"]),
    perRequest: added(measured, /^request: /, ["B", "KB"]),
    ran: coverageOf(summary, loaded).length > 0 ? coverageText(partsOf(loaded)) : "",
    isGuard: partsOf(results).some((part) => part.kind === "hook" && GUARD_HOOK.test(part.name)),
    withheld: row?.withheld ?? [],
  };
}

function describeCell(host: string, results: Result[], { summary, text }: Context): Cell {
  const loads = results.find((result) => result.case === "loads");
  const faults = sortByHarm(results).filter(({ outcome, subjects }) => isFault(outcome) && subjects?.length !== 1);
  const open = results.find(({ outcome }) => outcome === "blocked" || outcome === "error");
  const [idle] = checkParts({ ...summary, coverage: coverageOf(summary, results) }).gaps ?? [];
  const gap = open ? (open.reason ?? open.outcome) : idle;
  const evidence = faults.find((fault) => !isDesktopOnly(fault)) ?? faults[0] ?? open ?? loads;
  const isSilent = hasCode(loads, "skipped");
  const allowed = results.filter(({ outcome }) => outcome === "known-failure").length;
  const marks = [allowed > 0 && `${allowed} allowed`, results.some(({ reusedFrom }) => reusedFrom) && "reused"].filter(
    Boolean,
  );
  const causeOf = (fault: Result) =>
    joinMessages(findingsAt("failure", fault)) ||
    text(fault.failure?.observed ?? fault.reason ?? "no cause was recorded");
  const cell = (state: Cell["state"], words: string = state): Cell => ({
    ...{ host, state, results, faults, gap, causeOf, evidence, isSilent },
    text: marks.length > 0 ? `${words} (${marks.join(", ")})` : words,
  });
  if (results.length === 0) return cell("not run");
  if (faults[0]?.subjects) return cell("fails", count(groupBy(faults, conflictKey).size, "conflict"));
  if (loads && faults.includes(loads)) return cell("does not load", isSilent ? "does not load, silently" : undefined);
  if (faults.length > 0) return cell("fails", failureWords(faults));
  if (loads?.outcome === "not-applicable") return cell("not applicable");
  if (gap) return cell("undecided", results.length === 1 && loads?.outcome === "blocked" ? "not installed" : undefined);
  return cell("ok");
}

/** The same plugins failing several checks are one conflict. */
export const conflictKey = ({ subjects = [] }: Result): string => JSON.stringify(subjects.toSorted());

function failureWords(faults: Result[]): string {
  const worst = faults.find((fault) => !isDesktopOnly(fault));
  if (!worst) return "fails on Desktop";
  return `fails "${worst.case}"${faults.length > 1 ? ` and ${faults.length - 1} more` : ""}`;
}

const coverageOf = ({ coverage }: Summary, results: Result[]) =>
  coverage.filter(({ ids }) => results.some(({ id }) => ids.includes(id)));

function added(figures: Figure[], name: RegExp, [unit, thousands]: [string, string]): string {
  const own = figures.filter((figure) => name.test(figure.name));
  if (own.length === 0) return "";
  const sum = own.reduce((total, { value, baseline = 0 }) => total + Number(value) - baseline, 0);
  const size = Math.abs(sum) < 1000 ? `${Math.abs(sum)} ${unit}` : `${(Math.abs(sum) / 1000).toFixed(1)} ${thousands}`;
  return sum === 0 ? "+0" : `${sum > 0 ? "+" : "-"}${size}`;
}
