// The part of the HTML report that is filtered: the grid, and the list of results.
import { groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import { byCell, link, listSelections, resultLink, sign, tagMarks, titleOf } from "./html-findings.js";
import { html, type Markup } from "./markup.js";
import {
  byVersion,
  caseRows,
  type GridRow,
  legendOf,
  type Overview,
  requirementRows,
  severity,
  statuses,
  type Tag,
  type Tally,
  tagsOf,
} from "./overview.js";
import { clip } from "./text.js";
import { STANDING_WORDS } from "./verdict.js";

const NO_HOST = "no host";

const markName = (tags: Tag[]) => tags.join(" and ") || "unmarked";
const hasMarks = ({ summary }: Overview) => summary.results.some((result) => tagsOf(result).length > 0);
const hasRequirements = ({ summary }: Overview) => summary.run.requirements.length > 0;

export function filterForm(overview: Overview): Markup {
  const { summary, hosts, gate } = overview;
  const choice = (name: string, label: string, options: string[][]) =>
    options.length > 0 &&
    html`<select name="${name}" aria-label="${label}"><option value="">${label}</option>${options.map(([value, text = value]) => html`<option value="${value}">${text}</option>`)}</select>`;
  const options = {
    outcome: statuses.flatMap((status) => (status in gate.counts ? [[status]] : [])),
    host: hosts.map((host) => [host ?? NO_HOST]),
    proves: summary.run.requirements.map(({ id }) => [id]),
    title: hasRequirements(overview) ? [] : caseRows(overview).map(({ text }) => [text]),
    mark: hasMarks(overview)
      ? [...new Set(summary.results.map((one) => markName(tagsOf(one))))].map((name) => [name])
      : [],
    limit: listSelections(overview).flatMap(([name, { title, ids }]) => (ids.length > 0 ? [[name, title]] : [])),
  };
  return html`<form id="filter" role="search">
<input name="q" type="search" aria-label="Search" placeholder="Search requirements, cases and reasons  ( / )" autocomplete="off">
${choice("outcome", "Outcome", options.outcome)}${choice("host", "Host", options.host)}
${choice("proves", "Requirement", options.proves)}${choice("title", "Case", options.title)}
${choice("mark", "Mark", options.mark)}${choice("limit", "Limit", options.limit)}
<button type="reset">Clear</button>
</form>
<p id="ignored" class="card hint" role="alert" hidden></p>`;
}

/** Requirements by host or, where the config lists none, cases by host. */
export function gridSection(overview: Overview): Markup {
  const { hosts } = overview;
  const [listed, marked] = [hasRequirements(overview), hasMarks(overview)];
  const rows = listed ? requirementRows(overview) : caseRows(overview);
  return html`<section id="grid" class="card">
<h2>${listed ? "Requirements" : "Cases"} <span id="rows-shown">${rows.length}</span><small class="legend">${legendOf(rows).map(([symbol, meaning]) => html`<span>${symbol} ${meaning}</span> `)}</small></h2>
<table>
<thead><tr><th scope="col">${listed ? "Requirement" : "Case"}, by OpenCode version</th>${hosts.map((host) => html`<th scope="col">${host ?? NO_HOST}</th>`)}</tr></thead>
<tbody>${rows.map((row) => gridRow(row, hosts, marked))}</tbody>
</table>
</section>`;
}

/** A row for each case, with a link for each of its results. */
export function resultsSection(overview: Overview, packOf: Map<string, number>): Markup {
  const { results } = overview.summary;
  const cases = [...groupBy(results, (one) => JSON.stringify([one.suite, one.file, one.case])).values()]
    .map((own) => ({ own, rank: severity(own.map(({ outcome }) => outcome)) }))
    .sort((a, b) => a.rank - b.rank || byVersion(a.own[0].file, b.own[0].file));
  const limits = groupBy(
    listSelections(overview).flatMap(([name, { ids }]) => ids.map((id) => ({ id, name }))),
    ({ id }) => id,
  );
  const data = (result: Result) => {
    const { id, outcome, host, reason, simulated = [], knownFailures = [] } = result;
    const words = [clip(reason ?? "", 1000), ...simulated, ...knownFailures.map((known) => known.reason)].join(" ");
    const names = limits.get(id)?.map(({ name }) => name) ?? [];
    return html` data-id="${id}" data-pack="${packOf.get(id)}" data-outcome="${outcome}" data-host="${host ?? NO_HOST}" data-mark="${markName(tagsOf(result))}" data-limits="${names.join(" ")}" data-reason="${words}"`;
  };
  return html`<section id="results" class="card">
<h2>Results <span id="shown" role="status">${results.length}</span></h2>
<ul id="cases">${cases.map(({ own }) => caseRow(own, data))}</ul>
<p id="nothing" class="hint" hidden>No result matches.</p>
</section>`;
}

function gridRow(
  { id, text, optional, standing = "proven", cells }: GridRow,
  hosts: Overview["hosts"],
  marked: boolean,
): Markup {
  const filter: Record<string, string> = id ? { proves: id } : { title: text };
  const mark = ({ status, tags, number, ids }: Tally, host: string) => {
    const [only] = ids.length === 1 ? ids : [];
    const several = { ...filter, host, outcome: status, ...(marked && { mark: markName(tags) }) };
    const label = [`${number} ${status}`, ...tags].join(", ");
    if (status === "missing") return html`<span class="mark missing" title="${label}">${sign(status)}${number}</span>`;
    return html`<a class="mark ${status}" tabindex="-1" href="${only ? link({ case: only }) : link(several)}" title="${label}" aria-label="${label}">${sign(status)}${number}${tagMarks(tags)}</a>`;
  };
  const remark = standing !== "proven" && `${optional ? "optional, " : ""}${STANDING_WORDS[standing]}`;
  const ids = cells.flat().flatMap((tally) => tally.ids);
  return html`<tr data-requirement="${id}" data-title="${!id && text}" data-results="${JSON.stringify(ids)}"><th scope="row">${id && html`<a href="${link(filter)}"><code>${id}</code></a> `}${remark && html`<em>${remark}</em> `}<span>${text}</span></th>
${cells.map((cell, index) => html`<td>${cell.map((tally) => mark(tally, hosts[index] ?? NO_HOST))}</td>`)}</tr>\n`;
}

function caseRow(results: [Result, ...Result[]], data: (result: Result) => Markup): Markup {
  const [{ file, proves, suite, subject }] = results;
  // Among many plugins, a suite has the name by which the user gave its plugin.
  const given = subject && subject !== suite ? [suite] : [];
  const tags = [...new Set(results.flatMap(tagsOf))];
  return html`<li data-proves="${JSON.stringify(proves)}"><div><b>${titleOf(results[0])}</b><small>${[...given, file, ...proves].join(" · ")}</small>${tags.map((tag) => html` <em>${tag}</em>`)}</div>
<p class="marks">${results.toSorted(byCell).map((result) => resultLink(result, data(result)))}</p></li>\n`;
}
