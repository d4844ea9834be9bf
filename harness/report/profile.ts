// What a plugin does, what is left to port, and what its release changes, as every format gives them.
import { groupBy } from "../ledger/cells.js";
import type { ReleaseChange } from "../ledger/profile.js";
import type { Summary } from "../ledger/summary.js";
import { describeChange, describeEffects } from "./effects.js";
import { hasCode } from "./findings.js";
import { html, type Markup } from "./markup.js";
import { paint, row } from "./terminal.js";
import { clip, oneLine } from "./text.js";

export interface Section {
  title: string;
  rows: [label: string, text: string][];
}

export type PlacedChange = ReleaseChange & { subject: string; host: string | null };

const MOST_CHANGES = 30;
const MOST_SMALL_CHANGES = 5;

export const listSections = (summary: Summary): Section[] => [
  ...releaseSections(summary),
  ...profileSections(summary),
  ...portingSections(summary),
];

/** The fields of `--json`. */
export const profileDocument = ({ profiles, releases }: Summary) => ({
  profiles: profiles.length > 0 ? profiles.map(({ covers: _covers, suite: _suite, ...profile }) => profile) : undefined,
  changes: releases.length > 0 ? releases.flatMap(placeChanges) : undefined,
});

const placeChanges = ({ subject, host, changes }: Summary["releases"][number]): PlacedChange[] =>
  changes.map((change) => ({ subject, host, ...change }));

/** A table of many plugins has no room for them. Hosts share one section, but for the cost, which is the first one's. */
function profileSections({ profiles }: Summary): Section[] {
  if (new Set(profiles.map(({ suite }) => suite)).size !== 1) return [];
  const described = profiles
    .toSorted((one, other) => String(one.host).localeCompare(String(other.host)))
    .map((each) => ({ ...each, rows: describeEffects(each.effects) }));
  const byRows = groupBy(described, ({ rows }) => JSON.stringify(rows.filter(([label]) => label !== "cost")));
  return [...byRows.values()].flatMap((same) => {
    const title = `What ${same[0].subject} does on opencode ${same.map(({ host }) => host).join(" and ")}`;
    return same[0].rows.length > 0 ? { title, rows: same[0].rows } : [];
  });
}

function portingSections({ profiles, results }: Summary): Section[] {
  const [first] = profiles;
  const isOneLine = results.some((result) => hasCode(result, "other-line"));
  if (!first || !isOneLine || results.some(({ suite }) => suite !== first.suite)) return [];
  const rows = first.porting.map(({ used, counterpart }): [string, string] => [used, `→ ${counterpart}`]);
  return rows.length > 0 ? [{ title: `To port ${first.subject} to OpenCode 2.x`, rows }] : [];
}

function releaseSections({ releases, results }: Summary): Section[] {
  const [first] = releases;
  const unjudged = results.filter(
    (result) => result.case === "no breaking change" && result.reason && !result.findings?.length,
  );
  const notes = [...groupBy(unjudged, ({ reason }) => reason)].map(([reason, same]): [string, string] => [
    "not done",
    `${reason} (opencode ${same
      .map(({ host }) => host)
      .sort()
      .join(", ")})`,
  ]);
  if (!first) return notes.length > 0 ? [{ title: "No other release was compared", rows: notes }] : [];
  const failing = [...new Set(releases.flatMap(({ newlyFailing }) => newlyFailing))];
  const rows = [
    ...failing.map((name): [string, string] => ["breaking", `the check "${name}" passed, and now fails`]),
    ...changeRows(releases.flatMap(placeChanges), releases.length),
  ];
  const nothing: Section["rows"] = [["nothing", "changed that assay can see"]];
  return [{ title: `Changes since ${first.against}`, rows: [...(rows.length > 0 ? rows : nothing), ...notes] }];
}

/** A change names its hosts unless it is on all of them. */
export function changeRows(changes: PlacedChange[], hostCount: number): Section["rows"] {
  const isMany = new Set(changes.map(({ subject }) => subject)).size > 1;
  const sorted = changes.toSorted((one, other) => Number(other.breaking) - Number(one.breaking));
  const isSmall = ({ kind, change, breaking }: PlacedChange) =>
    kind === "argument" && change === "changed" && !breaking;
  const small = new Set(changes.filter(isSmall).map(({ name }) => name));
  const describe = (change: PlacedChange) =>
    isSmall(change) && small.size > MOST_SMALL_CHANGES
      ? `${small.size} arguments have another type or are now optional, which --json lists`
      : describeChange(change);
  const groups = groupBy(sorted, (change) => `${isMany ? `${change.subject}: ` : ""}${describe(change)}`);
  const rows = [...groups].map(([text, same]): [string, string] => {
    const hosts = [...new Set(same.map(({ host }) => host))];
    const label = same[0].breaking ? "breaking" : same[0].change;
    return [label, hosts.length < hostCount ? `${text} (opencode ${hosts.join(", ")})` : text];
  });
  const more = rows.length - MOST_CHANGES;
  return more > 0 ? [...rows.slice(0, MOST_CHANGES), ["and", `${more} more, which --json lists`]] : rows;
}

export const sectionLines = ({ title, rows }: Section): string[] => [
  paint.bold(oneLine(title)),
  ...rows.map(([label, text]) => row(oneLine(label), clip(oneLine(text), 400))),
];

export const profileCards = (summary: Summary): Markup[] =>
  listSections(summary).map(
    ({ title, rows }) => html`<section class="card"><h2>${title}</h2>
<dl class="inputs">${rows.map(([label, text]) => html`<dt>${label}</dt><dd>${text}</dd>`)}</dl></section>`,
  );
