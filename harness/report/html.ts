import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../package.js";
import { findings, verdictHeader } from "./html-findings.js";
import { gridSection, resultsSection } from "./html-tables.js";
import { html, Markup } from "./markup.js";
import { type Overview, provenance } from "./overview.js";
import { packTimelines } from "./packs.js";

/** One file that opens offline. All but the timelines is plain HTML, which needs no script to be read. */
export function htmlReport(overview: Overview): string {
  const { packs, packOf } = packTimelines(overview);
  const style = ["base.css", "overview.css", "timeline.css"].map(asset).join("\n");
  const scripts = ["theme.js", "filter.js", "timeline.js"].map(asset);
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
<b>assay</b><a href="#grid">Overview</a><a href="#results">Results</a><a href="#provenance">What ran</a>
<button id="theme" type="button">Light or dark</button>
</nav>
${verdictHeader(overview)}
<main>
<div class="overview">${findings(overview)}${gridSection(overview)}</div>
${resultsSection(overview, packOf)}
<section id="provenance" class="card"><h2>What ran</h2>
<dl>${provenance(overview).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
<p class="hint">This page is a view of the ledger, and no evidence itself. To check the ledger against it:
<code>assay verify &lt;ledger&gt; --head ${overview.summary.head}</code></p>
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
