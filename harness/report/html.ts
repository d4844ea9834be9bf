import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { packageRoot } from "../package.js";
import { portablePath } from "./commands.js";
import { acceptedSection, findings, verdictHeader } from "./html-findings.js";
import { filterForm, gridSection, resultsSection } from "./html-tables.js";
import { html, Markup } from "./markup.js";
import { type Overview, provenance } from "./overview.js";
import { packTimelines } from "./packs.js";
import { pluginsSection } from "./plugins/html.js";
import { hasPluginRows, pluginTable } from "./plugins/table.js";
import { profileCards } from "./profile.js";

/** One file that opens offline. All but the timelines is plain HTML, which needs no script to be read. */
export function htmlReport(overview: Overview): string {
  const { packs, packOf } = packTimelines(overview);
  const style = ["base.css", "overview.css", "tables.css", "plugins.css", "timeline.css", "screen.css", "print.css"]
    .map(asset)
    .join("\n");
  const scripts = ["theme.js", "filter.js", "screen.js", "timeline.js", "address.js", "print.js"].map(asset);
  const allowed = scripts.map((script) => `'sha256-${hash("sha256", script, "base64")}'`).join(" ");
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src ${allowed}">
<link rel="icon" href="data:,">
<title>${overview.title}: ${overview.gate.verdict}</title>
<style>${new Markup(style)}</style>
</head>
<body>
<nav aria-label="Sections">
<b>assay</b><a href="#browse">Grid</a><a href="#results">Results</a><a href="#provenance">Inputs</a>
<button id="theme" type="button">Light or dark</button>
</nav>
${verdictHeader(overview)}
<main>
${hasPluginRows(overview.summary) && pluginsSection(pluginTable(overview))}
${profileCards(overview.summary)}
${findings(overview)}
${acceptedSection(overview)}
<div id="browse">
${filterForm(overview)}
${gridSection(overview)}
${resultsSection(overview, packOf)}
</div>
<section id="provenance" class="card"><h2>Inputs</h2>
<dl class="inputs">${provenance(overview).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
<p class="hint">This page is a view of the ledger, and no evidence itself. To check the ledger against it:
<code>npx assay verify ${quote(portablePath(overview.ledger.path))} --head ${overview.summary.head}</code></p>
</section>
</main>
<dialog id="case" aria-labelledby="case-title"></dialog>
${packs.map((pack, index) => html`<script type="application/gzip" id="pack-${index}">${new Markup(pack)}</script>\n`)}
${scripts.map((script) => html`<script type="module">${new Markup(script)}</script>\n`)}
</body>
</html>
`.source;
}

// A browser hashes a script after it has made its line ends LF.
const asset = (name: string) =>
  readFileSync(join(packageRoot, "harness/report/page", name), "utf8").replaceAll("\r\n", "\n");
