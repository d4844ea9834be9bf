import { groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import { byCell, link, resultLink, sign } from "./html-findings.js";
import { html, type Markup } from "./markup.js";
import { byVersion, caseRows, type GridRow, type Overview, requirementRows, severity, statuses } from "./overview.js";
import { clip } from "./text.js";

const NO_HOST = "no host";

/** Requirements by host or, where the config lists none, cases by host. */
export function gridSection(overview: Overview): Markup {
  const { hosts, summary } = overview;
  const listed = summary.run.requirements.length > 0;
  const rows = listed ? requirementRows(overview) : caseRows(overview);
  const proven = rows.filter(({ unproven }) => !unproven).length;
  return html`<section id="grid" class="card">
<h2>${listed ? "Requirements" : "Cases"} <span>${listed ? `${proven} of ${rows.length} have a proof` : rows.length}</span></h2>
<div class="scroll" tabindex="0" role="group" aria-label="By host"><table>
<thead><tr><th scope="col">${listed ? "Requirement" : "Case"}, by OpenCode version</th>${hosts.map((host) => html`<th scope="col">${host ?? NO_HOST}</th>`)}</tr></thead>
<tbody>${rows.map((row) => gridRow(row, hosts))}</tbody>
</table></div>
</section>`;
}

/** A row for each case, with a link for each of its results. */
export function resultsSection({ summary, hosts, gate }: Overview, packOf: Map<string, number>): Markup {
  const cases = [...groupBy(summary.results, (one) => JSON.stringify([one.suite, one.file, one.case])).values()]
    .map((results) => ({ results, rank: severity(results.map(({ outcome }) => outcome)) }))
    .sort((a, b) => a.rank - b.rank || byVersion(a.results[0].file, b.results[0].file));
  const choice = (name: string, label: string, values: string[]) =>
    html`<select name="${name}" aria-label="${label}"><option value="">Every ${label.toLowerCase()}</option>${values.map((value) => html`<option value="${value}">${value}</option>`)}</select>`;
  return html`<section id="results" class="card">
<h2>Results <span id="shown" role="status">${summary.results.length}</span></h2>
<form id="filter" role="search">
<input name="q" type="search" aria-label="Search" placeholder="Search titles, files and reasons  ( / )" autocomplete="off">
${choice(
  "outcome",
  "Outcome",
  statuses.filter((status) => status in gate.counts),
)}
${choice(
  "host",
  "Host",
  hosts.map((host) => host ?? NO_HOST),
)}
${choice(
  "proves",
  "Requirement",
  summary.run.requirements.map(({ id }) => id),
)}
<button type="reset">Clear</button>
</form>
<ul id="cases">${cases.map(({ results }) => caseRow(results, packOf))}</ul>
<p id="nothing" class="hint" hidden>No result matches.</p>
</section>`;
}

function gridRow({ id, text, optional, unproven, cells }: GridRow, hosts: Overview["hosts"]): Markup {
  const filter: Record<string, string> = id ? { proves: id } : { q: text };
  const marks = (cell: GridRow["cells"][number], host: string) =>
    cell.map(
      ([status, number]) =>
        html`<a class="mark ${status}" tabindex="-1" href="${link({ ...filter, host, ...(status !== "missing" && { outcome: status }) })}" title="${number} ${status}" aria-label="${number} ${status}">${sign(status)}${number}</a>`,
    );
  return html`<tr><th scope="row"><a href="${link(filter)}" title="${text}">${id && html`<code>${id}</code> `}${unproven && html`<em>${optional ? "optional, no proof" : "no proof"}</em> `}${text}</a></th>
${cells.map((cell, index) => html`<td>${marks(cell, hosts[index] ?? NO_HOST)}</td>`)}</tr>\n`;
}

function caseRow(results: [Result, ...Result[]], packOf: Map<string, number>): Markup {
  const [{ case: title, file, proves }] = results;
  const data = ({ id, outcome, host, reason }: Result) =>
    html` data-id="${id}" data-pack="${packOf.get(id)}" data-outcome="${outcome}" data-host="${host ?? NO_HOST}"${reason && html` data-reason="${clip(reason, 400)}"`}`;
  return html`<li data-proves="${JSON.stringify(proves)}"><div><b>${title}</b><small>${[file, ...proves].join(" · ")}</small></div>
<p class="marks">${results.toSorted(byCell).map((result) => resultLink(result, data(result)))}</p></li>\n`;
}
