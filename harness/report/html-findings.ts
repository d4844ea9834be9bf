import { isFault } from "../gate/outcomes.js";
import type { Verdict } from "../gate/verdict.js";
import { caseName, count } from "../gate/words.js";
import { cellName, groupBy } from "../ledger/cells.js";
import type { Result } from "../ledger/records.js";
import { type Content, html, type Markup } from "./markup.js";
import { byVersion, type Overview, type Status, signs, statuses } from "./overview.js";
import { clip } from "./text.js";

const verdicts: Record<Verdict, [title: string, sign: string]> = {
  qualified: ["Qualified", signs.passed],
  "not-qualified": ["Not qualified", signs.failed],
  undecided: ["Undecided", signs.missing],
};

/** An address inside the page, which its script reads. */
export const link = (state: Record<string, string>): string => `#${new URLSearchParams(state)}`;

export const sign = (status: Status): Markup => html`<i aria-hidden="true">${signs[status]}</i>`;

/** A link to a result's timeline, labelled with its cell. */
export const resultLink = (result: Result, attributes?: Markup): Markup =>
  html`<a class="mark ${result.outcome}" href="${link({ case: result.id })}" title="${result.outcome}" aria-label="${result.outcome}: ${cellName(result)}"${attributes}>${sign(result.outcome)}${cellName(result).replace("opencode ", "")}</a>`;

export const byCell = (a: Result, b: Result): number => byVersion(`${a.bd} ${cellName(a)}`, `${b.bd} ${cellName(b)}`);

export function verdictHeader(overview: Overview): Markup {
  const { title, gate, summary } = overview;
  const [name, symbol] = verdicts[gate.verdict];
  const counted = statuses.flatMap((status) =>
    status === "missing" || !gate.counts[status] ? [] : { status, number: gate.counts[status] },
  );
  const digests = [...new Set(summary.subjects.map(({ archive }) => archive.blob))];
  return html`<header class="${gate.verdict}">
<div class="verdict"><i aria-hidden="true">${symbol}</i><div><h1><strong>${name}</strong> ${title}</h1><p>${meaning(overview)}</p></div></div>
<dl>${digests.map((digest) => html`<dt>subject</dt><dd title="${digest}">${digest.slice(0, 16)}</dd>`)}
<dt>head</dt><dd title="${summary.head}">${summary.head.slice(0, 16)}</dd>
<dt>started</dt><dd>${summary.run.startedAt.slice(0, 16).replace("T", " ")} UTC</dd></dl>
<div class="bar" aria-hidden="true">${counted.map(({ status, number }) => html`<span class="${status}" style="flex-grow:${number}"></span>`)}</div>
<p class="counts">${counted.map(({ status, number }) => html`<a class="mark ${status}" href="${link({ outcome: status })}">${sign(status)}${number.toLocaleString("en")} ${status}</a>`)}</p>
</header>`;
}

/** What a reviewer must read, the worst first. */
export function findings({ gate, summary }: Overview): Markup {
  const failed = summary.results.filter(({ outcome }) => isFault(outcome));
  const named = new Set(failed.map((result) => `${caseName(result)}: ${result.outcome}.`));
  const cases = [...groupBy(failed, (one) => JSON.stringify([one.file, one.case])).values()];
  const byId = new Map(summary.results.map((result) => [result.id, result]));
  const known = gate.limitations.map((one) => {
    const accepted = `Accepted by ${one.acceptedBy}${one.expires ? ` until ${one.expires}` : ""}.`;
    return caseItem(
      one.case,
      html`${one.reason} <small>${accepted}</small>`,
      one.ids.flatMap((id) => byId.get(id) ?? []),
    );
  });
  const groups = [
    group("failed", "Failures", [
      ...gate.faults.filter((fault) => !named.has(fault)),
      ...cases.map((results) => caseItem(results[0].case, clip(results[0].reason ?? "", 240), results)),
    ]),
    group(
      "missing",
      "Not judged",
      gate.gaps.map((gap) => clip(gap, 600)),
    ),
    group("known-failure", "Known failures", known),
    group("blocked", "Optional, and left unproven", gate.unproven),
    group("not-applicable", "Notes and reviews", gate.notes),
  ].filter(Boolean);
  return html`${groups.length > 0 && html`<aside aria-label="Failures and limitations" tabindex="0">${groups}</aside>`}`;
}

function meaning({ gate, ran, summary }: Overview): string {
  const hosts = new Set(summary.results.flatMap(({ host }) => host ?? []));
  const scope = `${count(summary.results.length, "result")} on ${count(hosts.size, "OpenCode version")}`;
  if (gate.verdict === "not-qualified") return `${scope}, with ${count(gate.faults.length, "finding")} against it.`;
  if (gate.verdict === "undecided") {
    const start = ran.verdict === "qualified" ? "What ran qualifies" : "Nothing failed";
    return `${scope}. ${start}, but not all that is declared could be judged.`;
  }
  const caveats = [
    gate.limitations.length > 0 && count(gate.limitations.length, "known failure"),
    gate.unproven.length > 0 && "optional parts left unproven",
  ].filter(Boolean);
  return `${scope}. Every required case ran and held${caveats.length > 0 ? `, with ${caveats.join(" and ")}` : ""}.`;
}

const caseItem = (title: string, why: Content, results: Result[]) =>
  html`<b>${title}</b><p class="reason">${why}</p><p class="marks">${results.toSorted(byCell).map((result) => resultLink(result))}</p>`;

function group(status: Status, title: string, items: Content[]): Markup | false {
  const entries = (some: Content[]) => html`<ul>${some.map((item) => html`<li>${item}</li>`)}</ul>`;
  // A few of each kind stay in sight, so that a long list of one does not bury the next.
  const [first, rest] = [items.slice(0, 3), items.slice(3)];
  return (
    items.length > 0 &&
    html`<section class="card ${status}"><h2>${title} <span>${items.length}</span></h2>${entries(first)}
${rest.length > 0 && html`<details><summary>${rest.length} more</summary>${entries(rest)}</details>`}</section>`
  );
}
