// The first screen of the HTML report: the verdict, why it is not better, and its limits.
import { sortByHarm } from "../gate/harm.js";
import { faultOf, isFault, type Limitation, undecidedResults } from "../gate/outcomes.js";
import { checkParts } from "../gate/parts.js";
import { openRequirements } from "../gate/requirements.js";
import type { Verdict } from "../gate/verdict.js";
import type { Weakness } from "../gate/weaknesses.js";
import { placeName, some } from "../gate/words.js";
import { cellName, groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import { type Content, html, type Markup } from "./markup.js";
import {
  besideHosts,
  byVersion,
  type Overview,
  type Status,
  signs,
  statuses,
  type Tag,
  tagSigns,
  tagsOf,
} from "./overview.js";
import { resultFacts } from "./steps.js";
import { clip } from "./text.js";
import { coverageLines, groupKnownFailures, WEAKNESSES } from "./verdict.js";

const verdicts: Record<Verdict, [title: string, sign: string]> = {
  qualified: ["Qualified", signs.passed],
  "not-qualified": ["Not qualified", signs.failed],
  undecided: ["Undecided", signs.missing],
};

/** A cause is shown whole up to this length. The result's own view has the rest. */
const LONGEST_CAUSE = 4000;

/** An address inside the page, which its script reads. */
export const link = (state: Record<string, string>): string => `#${new URLSearchParams(state)}`;

export const sign = (status: Status): Markup => html`<i aria-hidden="true">${signs[status]}</i>`;

export const tagMarks = (tags: Tag[]): Content =>
  tags.map((tag) => html`<i class="tag" aria-hidden="true">${tagSigns[tag]}</i>`);

/** A link to a result's timeline, labelled with its cell. */
export function resultLink(result: Result, attributes?: Markup): Markup {
  const tags = tagsOf(result);
  const state = [result.outcome, ...tags].join(", ");
  return html`<a class="mark ${result.outcome}" href="${link({ case: result.id })}" title="${state}" aria-label="${state}: ${cellName(result)}"${attributes}>${sign(result.outcome)}${cellName(result).replace("opencode ", "")}${tagMarks(tags)}</a>`;
}

/** A case's title, after its plugin where a ledger has many. */
export const titleOf = ({ case: title, subject, subjects }: Result): string =>
  [subject ?? subjects?.join(" + "), title].filter(Boolean).join(": ");

export const byCell = (a: Result, b: Result): number => byVersion(`${a.bd} ${cellName(a)}`, `${b.bd} ${cellName(b)}`);

/** The weaknesses, each under the name that the page's filter has for it. */
const limitsOf = ({ gate }: Overview): [name: string, Weakness][] =>
  [...groupBy(gate.weaknesses, ({ kind }) => kind)].flatMap(([kind, same]) =>
    same.map((weakness, index): [string, Weakness] => [index > 0 ? `${kind}-${index + 1}` : kind, weakness]),
  );

/** All that the filter "Limit" offers: the weaknesses, and the results that each cause kept from being judged. */
export const listSelections = (overview: Overview): [name: string, Pick<Weakness, "title" | "ids">][] => [
  ...limitsOf(overview),
  ...undecidedResults(overview.summary).map(({ results }, index): [string, Pick<Weakness, "title" | "ids">] => [
    `not-judged-${index + 1}`,
    {
      title: `Not judged: ${results.length} ${results[0].outcome} (${some(results.map(placeName), 1)})`,
      ids: results.map(({ id }) => id),
    },
  ]),
];

export function verdictHeader(overview: Overview): Markup {
  const { title, gate, summary } = overview;
  const [name, symbol] = verdicts[gate.verdict];
  const counted = statuses.flatMap((status) =>
    status === "missing" || !gate.counts[status] ? [] : { status, number: gate.counts[status] },
  );
  const ran = coverageLines(gate);
  const digests = [...new Set(summary.subjects.map(({ archive }) => archive.blob))];
  return html`<header class="${gate.verdict}">
<div class="verdict"><i aria-hidden="true">${symbol}</i><div><h1><strong>${name}</strong> ${title}</h1><p>${gate.meaning}</p></div></div>
<dl class="facts">
<dt>OpenCode</dt><dd class="marks">${hostMarks(overview)}<small>${besideHosts(overview).join(" · ")}</small></dd>
${ran.length > 0 && html`<dt>Ran</dt><dd>${ran.map((line) => html`<p>${line}</p>`)}</dd>`}
<dt>Results</dt><dd class="marks">${counted.map(({ status, number }) => html`<a class="mark ${status}" href="${link({ outcome: status })}">${sign(status)}${number.toLocaleString("en")} ${status}</a>`)}</dd>
</dl>
<dl class="digests">${digests.length === 1 && html`<dt>subject</dt><dd title="${digests[0]}">${digests[0]?.slice(0, 16)}</dd>`}
<dt>head</dt><dd title="${summary.head}">${summary.head.slice(0, 16)}</dd>
<dt>started</dt><dd>${summary.run.startedAt.slice(0, 16).replace("T", " ")} UTC</dd></dl>
</header>`;
}

/** Each declared host, with the worst that was found on it. A gap that is no one host's leaves them all without a tick. */
function hostMarks({ hosts, summary, gate }: Overview): Content {
  const gapsOn = (host: string | null) => [
    ...undecidedResults(summary).flatMap(({ gap, results }) => (results.some((one) => one.host === host) ? gap : [])),
    ...(checkParts({ ...summary, coverage: summary.coverage.filter((one) => one.host === host) }).gaps ?? []),
  ];
  const versions = hosts.filter((host) => host !== null);
  const ofHosts = new Set(versions.flatMap(gapsOn));
  const mark = (host: string, status: Status | undefined, meaning: string) =>
    html`<a class="mark ${status ?? "blocked"}" href="${link({ host })}" title="${meaning}" aria-label="opencode ${host}: ${meaning}">${status && sign(status)}${host}</a>`;
  return versions.map((host) => {
    if (summary.results.some((one) => one.host === host && isFault(one.outcome)))
      return mark(host, "failed", "has failures");
    if (!gate.hosts.includes(host) || gapsOn(host).length > 0) return mark(host, "missing", "not judged");
    return gate.gaps.every((gap) => ofHosts.has(gap))
      ? mark(host, "passed", "no failure")
      : mark(host, undefined, "no failure in what ran");
  });
}

/** Why the verdict is not `qualified`, each cause whole, and then its limits. */
export function findings(overview: Overview): Markup {
  const causes = [failures(overview), gaps(overview)].filter(Boolean);
  return html`<div class="findings">${causes.length > 0 && html`<div id="causes">${causes}</div>`}${limits(overview)}</div>`;
}

function failures({ gate, summary, ledger }: Overview): Markup | false {
  const failed = sortByHarm(summary.results.filter(({ outcome }) => isFault(outcome)));
  const named = new Set(failed.map(faultOf));
  const others = gate.faults.filter((fault) => !named.has(fault));
  const cases = [...groupBy(failed, (one) => JSON.stringify([one.suite, one.file, one.case, one.outcome, one.reason]))];
  const items = cases.map(([, results]) => {
    const facts = resultFacts(results[0], ledger.text).filter(([name]) => !["simulated", "reused"].includes(name));
    const rows = facts.map(
      ([name, value]) => html`<dt>${name}</dt><dd>${clip(ledger.text(value), LONGEST_CAUSE)}</dd>`,
    );
    return caseItem(titleOf(results[0]), results, html`<dl class="cause">${rows}</dl>`);
  });
  return group("failed", "Failures", failed.length + others.length, [...others, ...items]);
}

function gaps({ gate, summary }: Overview): Markup | false {
  const told = new Map<string, Markup>();
  for (const [index, { gap, results }] of undecidedResults(summary).entries()) {
    const [{ outcome, reason }] = results;
    const cause = html`<p class="reason">${clip(reason ?? "No reason was recorded.", LONGEST_CAUSE)}</p>`;
    const all = html`<p class="marks"><b>${some(results.map(placeName))}</b><a class="mark ${outcome}" href="${link({ limit: `not-judged-${index + 1}` })}">${sign(outcome)}${results.length} ${outcome}</a></p>${cause}`;
    told.set(gap, new Set(results.map(titleOf)).size === 1 ? caseItem(titleOf(results[0]), results, cause) : all);
  }
  for (const { gap, why, requirements } of openRequirements(summary)) {
    const lines = requirements.map(
      ({ id, text }) => html`<p><a href="${link({ proves: id })}"><code>${id}</code></a> ${text}</p>`,
    );
    const rest =
      lines.length > 3 && html`<details><summary>and ${lines.length - 3} more</summary>${lines.slice(3)}</details>`;
    told.set(gap, html`<p><b>${why}</b></p>${lines.slice(0, 3)}${rest}`);
  }
  const items = gate.gaps.map((gap) => told.get(gap) ?? html`<p class="reason">${clip(gap, LONGEST_CAUSE)}</p>`);
  return group("missing", "Not judged", undefined, items);
}

function limits(overview: Overview): Markup | false {
  const items = limitsOf(overview).map(
    ([name, { title, reason, ids }]) =>
      html`<li><a href="${ids.length > 0 ? link({ limit: name }) : "#provenance"}"><b>${title}</b> <span>${reason}</span></a></li>`,
  );
  return items.length > 0 && html`<section id="limits" class="card"><h2>${WEAKNESSES}</h2><ul>${items}</ul></section>`;
}

/** The known failures and the notes, which the first screen has only the count of, or no room for. */
export function acceptedSection({ gate, summary }: Overview): Markup {
  const byId = new Map(summary.results.map((result) => [result.id, result]));
  const item = (one: Limitation) => {
    const accepted = `Accepted by ${one.acceptedBy}${one.expires ? ` until ${one.expires}` : ""}.`;
    const results = one.ids.flatMap((id) => byId.get(id) ?? []);
    return caseItem(one.case, results, html`<p class="reason">${one.reason} <small>${accepted}</small></p>`);
  };
  const known = groupKnownFailures(gate.limitations).map(([title, own]) =>
    group("known-failure", title, new Set(own.flatMap(({ ids }) => ids)).size, own.map(item)),
  );
  return html`<div id="accepted">${known}
${group("not-applicable", "Notes and reviews", undefined, gate.notes)}</div>`;
}

const caseItem = (title: string, results: Result[], cause: Markup) =>
  html`<p class="marks"><b>${title}</b>${results.toSorted(byCell).map((result) => resultLink(result))}</p>${cause}`;

function group(status: Status, title: string, number: number | undefined, items: Content[]): Markup | false {
  const entries = (part: Content[]) => html`<ul>${part.map((item) => html`<li>${item}</li>`)}</ul>`;
  // A few of each kind stay in sight, so that a long list of one does not bury the next.
  const [first, rest] = [items.slice(0, 3), items.slice(3)];
  return (
    items.length > 0 &&
    html`<section class="card group ${status}"><h2>${title} <span>${number}</span></h2>${entries(first)}
${rest.length > 0 && html`<details><summary>Show the rest</summary>${entries(rest)}</details>`}</section>`
  );
}
