import { count } from "../gate/words.js";
import { cellName } from "../ledger/cells.js";
import { readEvents } from "../ledger/read.js";
import { caseRows, type GridRow, type Overview, provenance, requirementRows, signs, statuses } from "./overview.js";
import { failureBlock, needsAttention, unpainted } from "./terminal.js";
import { clip, oneLine } from "./text.js";

/** GitHub drops a job summary of over 1 MiB whole. */
const MOST_BYTES = 1_000_000;
const MOST_FAILURES = 25;
const MOST_ITEMS = 100;

export function markdownReport(overview: Overview): string {
  const { title, gate, ran, summary } = overview;
  const tally = Object.entries(gate.counts).map(([outcome, number]) => `${number} ${outcome}`);
  const known = gate.limitations.map(
    (one) =>
      `"${one.case}" (${one.cells.join("; ")}): ${one.reason} Accepted by ${one.acceptedBy}${one.expires ? ` until ${one.expires}` : ""}.`,
  );
  const narrowed =
    ran.verdict === gate.verdict ? "" : ` What ran is ${ran.verdict}; the verdict is on all that is declared.`;
  return withinLimit([
    `# ${text(title)}: ${gate.verdict}`,
    `${count(summary.results.length, "result")}: ${tally.join(", ") || "none"}.${narrowed}`,
    ...section("Against it", bullets(gate.faults)),
    ...section("Not judged", bullets(gate.gaps)),
    ...section("Known failures", bullets(known)),
    ...section("Optional, and left unproven", bullets(gate.unproven)),
    ...section("Notes", bullets(gate.notes)),
    ...section("Failures", failures(overview)),
    ...section("What ran", [
      table(
        ["", ""],
        provenance(overview).map((row) => row.map(text)),
      ),
    ]),
    ...section("Requirements", grid(overview, "Requirement", requirementRows(overview))),
    ...section("Cases", grid(overview, "Case", caseRows(overview))),
  ]);
}

/** Users' text, with nothing left in it that Markdown, HTML or a table would act on. */
function text(value: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return oneLine(value).replace(
    /[&<>\\`*_[\]|~#$@]|^[-+]|(?<=^\d+)[.)](?= |$)|(?<=:):|:(?=\/\/)/g,
    (sign) => entities[sign] ?? `\\${sign}`,
  );
}

const section = (title: string, blocks: string[]) => (blocks.length > 0 ? [`## ${title}`, ...blocks] : []);

function bullets(items: string[]): string[] {
  const shown = items.slice(0, MOST_ITEMS).map((item) => `- ${text(clip(item, 2000).trim())}`);
  if (items.length > shown.length) shown.push(`- and ${items.length - shown.length} more`);
  return shown.length > 0 ? [shown.join("\n")] : [];
}

function failures({ ledger, summary }: Overview): string[] {
  const all = summary.results.filter(needsAttention);
  const shown = all.slice(0, MOST_FAILURES);
  const events = readEvents(
    ledger,
    shown.map(({ id }) => id),
  );
  const blocks = shown.map((result) => {
    const body = failureBlock(ledger, result, events.get(result.id) ?? [], unpainted);
    const fence = "`".repeat((body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    return `### ${text(`${result.case} (${cellName(result)})`)}\n\n${fence}text\n${body}\n${fence}`;
  });
  return all.length > shown.length
    ? [...blocks, `\`assay show\` prints the other ${all.length - shown.length}.`]
    : blocks;
}

function grid({ hosts }: Overview, name: string, rows: GridRow[]): string[] {
  if (rows.length === 0) return [];
  const used = new Set(rows.flatMap(({ cells }) => cells.flat().map(([status]) => status)));
  const label = ({ id, text: sentence, optional, unproven }: GridRow) =>
    [id && `**${text(id)}**`, text(sentence), optional && "(optional)", unproven && "**No proof.**"]
      .filter(Boolean)
      .join(" ");
  const marks = (cell: GridRow["cells"][number]) =>
    cell.map(([status, number]) => `${signs[status]}\u00a0${number}`).join(" ");
  return [
    statuses.flatMap((status) => (used.has(status) ? `${signs[status]} ${status}` : [])).join(" · "),
    table(
      [name, ...hosts.map((host) => text(host ?? "no host"))],
      rows.map((row) => [label(row), ...row.cells.map(marks)]),
    ),
  ];
}

const table = (header: string[], rows: string[][]) =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function withinLimit(blocks: string[]): string {
  let bytes = 0;
  const kept = blocks.filter((block) => {
    bytes += Buffer.byteLength(block) + 2;
    return bytes <= MOST_BYTES;
  });
  if (kept.length < blocks.length) kept.push("The rest is left out for its length. The HTML report has it.");
  return `${kept.join("\n\n")}\n`;
}
