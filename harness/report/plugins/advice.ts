// What a table of plugins means, in sentences.
import { listOf } from "../../gate/words.js";
import { groupBy } from "../../ledger/cells.js";
import type { Result } from "../../ledger/records.js";
import { clip } from "../text.js";
import { type Cell, conflictKey, isDesktopOnly, type PluginTable, type Row } from "./table.js";

export interface Section {
  title: string;
  items: string[];
}

export interface Advice {
  from: string;
  to: string;
  upgrade: "yes" | "no" | "undecided";
  sentence: string;
  /** What fails on `to` and not on `from`, the worst first. */
  news: string[];
}

export const NOT_JUDGED = "Not judged";
const LONGEST_CAUSE = 200;

/** For a set-up: one answer for each host that is newer than the user's. */
export function adviseUpgrades(table: PluginTable): Advice[] {
  const from = currentHost(table);
  return table.setup ? table.hosts.slice(table.hosts.indexOf(from) + 1).map((to) => advise(table, from, to)) : [];
}

/** Everything that is not `ok`, with its cause. */
export function explain(table: PluginTable): Section[] {
  const { rows, hosts, setup } = table;
  const each = (host: string, items: (row: Row, cell: Cell) => string[]) =>
    rows.flatMap((row) => items(row, cellOn(row, host)));
  const advice = adviseUpgrades(table);
  // The sandbox is not the user's machine, so a plugin that does not load in it may well work there.
  const isInDoubt = ({ host, state }: Cell) => state === "does not load" && advice.some(({ from }) => from === host);
  const broken = (host: string) => {
    const found = rows.flatMap((row) => {
      const cell = cellOn(row, host);
      if (isInDoubt(cell)) return [];
      return problems(
        row,
        cell,
        cell.faults.filter((fault) => !setup || !isDesktopOnly(fault)),
      );
    });
    // Most plugins of a list fail to load on the other line for one reason.
    return [...groupBy(found, ({ loadError, detail }) => loadError ?? detail).values()].map((same) =>
      same.length === 1 ? same[0].detail : `${same.length} plugins do not load: ${same[0].loadError}`,
    );
  };
  const older = hosts.filter((host) => !advice.some(({ to }) => to === host));
  const desktop = rows.flatMap(({ name, cells }) =>
    cells
      .flatMap(({ faults, causeOf }) =>
        faults.filter(isDesktopOnly).map((fault) => `${name}: ${shorten(causeOf(fault))}`),
      )
      .slice(0, 1),
  );
  const unread = hosts.flatMap((host) =>
    each(host, (row, { state, evidence }) => (state === "not applicable" ? [`${row.name}: ${evidence?.reason}`] : [])),
  );
  const open = hosts.flatMap((host) =>
    each(host, (row, cell) => {
      if (isInDoubt(cell)) return problems(row, cell, cell.faults).map(({ detail }) => detail);
      return cell.state === "undecided" ? [`${row.name}: ${shorten(cell.gap ?? "")}`] : [];
    }),
  );
  return [
    ...advice.map(({ to, news }) => ({ title: `New on ${to}`, items: news })),
    ...older.map((host) => ({
      title: `${advice.length > 0 ? "Already broken" : "Failures"} on ${host}`,
      items: broken(host),
    })),
    { title: "On OpenCode Desktop only", items: setup ? desktop : [] },
    { title: "Left out by a host", items: setup ? unread : [] },
    { title: NOT_JUDGED, items: [...new Set(open)] },
    {
      title: "Not given to the plugin, because it may hold a key and the sandbox has a network",
      items: rows.flatMap(({ name, withheld }) => (withheld.length > 0 ? `${name}: ${withheld.join(", ")}` : [])),
    },
  ].filter(({ items }) => items.length > 0);
}

export const currentHost = ({ setup, hosts }: PluginTable): string => setup?.yours ?? hosts[0] ?? "";

function advise({ rows }: PluginTable, from: string, to: string): Advice {
  const news = rows
    .flatMap((row) => {
      const [before, after] = [cellOn(row, from), cellOn(row, to)];
      // Without a run on the user's host nothing is known to be new, and what the user does not have cannot be lost.
      if (before.state === "does not load") return [];
      if (before.state === "not applicable" && after.state === "does not load") return [];
      const known = new Set(before.faults.map(faultKey));
      return problems(
        row,
        after,
        after.faults.filter((fault) => !isDesktopOnly(fault) && !known.has(faultKey(fault))),
      );
    })
    .sort((one, other) => other.weight - one.weight);
  const doubts = rows.flatMap((row) => {
    const doubt = findDoubt(row, cellOn(row, from), cellOn(row, to));
    return doubt ? `${row.name} ${doubt}` : [];
  });
  const answer = (upgrade: Advice["upgrade"], sentence: string) => ({
    from,
    to,
    upgrade,
    sentence,
    news: news.map(({ detail }) => detail),
  });
  const more = news.length > 1 ? ` (and ${news.length - 1} more, listed above)` : "";
  if (news[0]) return answer("no", `Do not upgrade yet: ${news[0].summary} on ${to}${more}.${news[0].newer}`);
  if (doubts.length === 0) return answer("yes", `You can upgrade: no check fails on ${to} that holds on ${from}.`);
  return answer("undecided", `Undecided: nothing new failed on ${to}, but ${doubts.join(" Also, ")}`);
}

/** Why a row was not seen to work on both hosts, as the rest of a sentence that starts with its name. */
function findDoubt({ kind, withheld }: Row, before: Cell, after: Cell): string | undefined {
  if (before.state === "not applicable" && after.state === "does not load") return undefined;
  if (withheld.length > 0) return `was checked without ${listOf(withheld)}, because the sandbox has a network.`;
  if (before.state === "does not load" && before.evidence) {
    return `does not load on ${before.host} in the sandbox: ${shorten(before.causeOf(before.evidence))}`;
  }
  const open = [after, before].find(({ gap, state }) => gap || (state === "not run" && kind === "plugin"));
  return open && `could not be fully checked on ${open.host}: ${shorten(open.gap ?? "it was not run")}`;
}

/** One for a plugin, and one for each conflict of a set. */
function problems(row: Row, cell: Cell, faults: Result[]) {
  return [...groupBy(faults, conflictKey).values()].map((same) => {
    const isUnloaded = cell.state === "does not load";
    const who = row.isGuard && isUnloaded ? `${row.name}, which can refuse tool calls,` : row.name;
    const checks = listOf(same.map((fault) => `"${fault.case}"`));
    const summary = same[0].subjects
      ? `${listOf(same[0].subjects)} conflict`
      : `${who} ${isUnloaded ? `${cell.isSilent ? "silently " : ""}does not load` : `fails ${checks}`}`;
    const newer = newerRelease(row, cell.host, same);
    const weight = Number(isUnloaded) * (1 + Number(row.isGuard) + 2 * Number(cell.isSilent));
    const causes = same[0].subjects ? same.map((fault) => `"${fault.case}": ${shorten(cell.causeOf(fault))}`) : [];
    const first = same.find((fault) => !isDesktopOnly(fault)) ?? same[0];
    const cause = `${same.length > 1 ? `. "${first.case}"` : ""}: ${shorten(cell.causeOf(first))}`;
    const detail = causes.length > 0 ? `${summary}. ${causes.join(" ")}` : `${summary}${cause}${newer}`;
    const loadError = isUnloaded && !newer ? shorten(cell.causeOf(first)) : undefined;
    return { summary, newer, weight, detail, loadError };
  });
}

function newerRelease({ newer }: Row, host: string, faults: Result[]): string {
  const cell = newer && cellOn(newer, host);
  if (!newer || !cell || cell.state === "not run") return "";
  const outcomes = faults.map((fault) => cell.results.find((result) => result.case === fault.case)?.outcome);
  const others = cell.faults.filter((fault) => !isDesktopOnly(fault)).map((fault) => `"${fault.case}"`);
  if (outcomes.every((outcome) => outcome === "passed")) {
    return ` Its newer release ${newer.version} fixes this${others.length > 0 ? `, but fails ${listOf(others)}` : ""}.`;
  }
  if (others.length === 0) return ` Its newer release ${newer.version} could not be judged.`;
  return ` Its newer release ${newer.version} ${cell.state === "does not load" ? "does not load either" : `fails ${listOf(others)}`}.`;
}

const cellOn = ({ cells }: Row, host: string): Cell => cells.find((cell) => cell.host === host) as Cell;

// A conflict is the same whichever of its plugins loads first.
const faultKey = (fault: Result): string => (fault.subjects ? conflictKey(fault) : fault.case);

const shorten = (cause: string): string =>
  clip(cause.replace(/\s+/g, " ").trim(), LONGEST_CAUSE).replace(/(?<![.…])$/, ".");
