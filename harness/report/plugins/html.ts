// The table of plugins for the HTML report. Each cell opens the result that shows it best.
import { link, sign } from "../html-findings.js";
import { html, type Markup } from "../markup.js";
import type { Status } from "../overview.js";
import { adviseUpgrades, explain } from "./advice.js";
import { type Cell, headingsOf, type PluginTable, type Row, wordsOf } from "./table.js";

const STATUSES: Record<Cell["state"], Status> = {
  ok: "passed",
  fails: "failed",
  "does not load": "failed",
  undecided: "blocked",
  "not applicable": "not-applicable",
  "not run": "missing",
};

export function pluginsSection(table: PluginTable): Markup {
  const sections = explain(table).map(
    ({ title, items }) =>
      html`<details><summary>${title} (${items.length})</summary><ul>${items.map((item) => html`<li>${item}</li>`)}</ul></details>`,
  );
  return html`<section id="plugins" class="card"><h2>Plugins, by OpenCode version</h2>
${adviseUpgrades(table).map(({ sentence }) => html`<p><b>${sentence}</b></p>`)}
<div class="wide"><table>
<thead><tr>${headingsOf(table).map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
<tbody>${table.rows.map(pluginRow)}</tbody>
</table></div>
${sections}
</section>`;
}

function pluginRow(row: Row): Markup {
  const [name, ...rest] = wordsOf(row);
  const given = row.kind === "plugin" && row.cells.find(({ evidence }) => evidence)?.evidence?.suite;
  const figures = rest.slice(row.cells.length).map((words) => html`<td>${words}</td>`);
  return html`<tr><th scope="row">${name}${given && !name?.startsWith(given) && html` <small>${given}</small>`}</th>${row.cells.map(pluginCell)}${figures}</tr>\n`;
}

function pluginCell({ state, text, evidence }: Cell): Markup {
  if (!evidence) return html`<td>${text}</td>`;
  return html`<td><a class="mark ${STATUSES[state]}" href="${link({ case: evidence.id })}">${sign(STATUSES[state])}${text}</a></td>`;
}
