import { sortByHarm } from "../gate/harm.js";
import { faultOf, type Limitation } from "../gate/outcomes.js";
import { placeName } from "../gate/words.js";
import { readEvents } from "../ledger/read.js";
import {
  besideHosts,
  caseRows,
  type GridRow,
  legendOf,
  type Overview,
  provenance,
  requirementRows,
  signs,
  type Tally,
  tagSigns,
} from "./overview.js";
import { adviseUpgrades, explain, NOT_JUDGED } from "./plugins/advice.js";
import { hasPluginRows, headingsOf, pluginTable, wordsOf } from "./plugins/table.js";
import { listSections } from "./profile.js";
import { failureBlock, needsAttention } from "./terminal.js";
import { clip, oneLine } from "./text.js";
import { coverageLines, groupKnownFailures, STANDING_WORDS, tallyText, WEAKNESSES, weaknessText } from "./verdict.js";

/** GitHub drops a job summary of over 1 MiB whole. */
const MOST_BYTES = 1_000_000;
const MOST_FAILURES = 25;
const MOST_ITEMS = 100;

export function markdownReport(overview: Overview): string {
  const { title, gate } = overview;
  const hosts = gate.hosts.length > 0 ? `opencode ${gate.hosts.join(", ")}` : "none";
  const known = (one: Limitation) =>
    `"${one.case}" (${one.cells.join("; ")}): ${one.reason} Accepted by ${one.acceptedBy}${one.expires ? ` until ${one.expires}` : ""}.`;
  const facts = [
    `**Hosts:** ${text([hosts, ...besideHosts(overview)].join("; "))}`,
    ...coverageLines(gate).map((line) => `**Ran:** ${text(line)}`),
    `**Results:** ${tallyText(gate)}`,
  ];
  const limits = gate.weaknesses.map(weaknessText);
  return withinLimit([
    `# ${text(title)}: ${gate.verdict}`,
    text(gate.meaning),
    facts.map((fact) => `- ${fact}`).join("\n"),
    ...listSections(overview.summary).flatMap((each) =>
      section(text(each.title), bullets(each.rows.map((row) => row.join(": ")))),
    ),
    ...(hasPluginRows(overview.summary) ? plugins(overview) : section("Failures", bullets(faults(overview)))),
    ...section("Not judged", bullets(gate.gaps)),
    ...section(WEAKNESSES, bullets(limits)),
    ...groupKnownFailures(gate.limitations).flatMap(([whose, own]) => section(text(whose), bullets(own.map(known)))),
    ...section("Notes", bullets(gate.notes)),
    ...section("Failures in full", failures(overview)),
    ...section("Inputs", [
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
  const shown = items.slice(0, MOST_ITEMS).map(
    (item) =>
      `- ${text(
        clip(item, 2000)
          .replace(/\s*\n\s*/g, " ")
          .trim(),
      )}`,
  );
  if (items.length > shown.length) shown.push(`- and ${items.length - shown.length} more`);
  return shown.length > 0 ? [shown.join("\n")] : [];
}

/** The table of a check of many plugins, and its failures by host. */
function plugins(overview: Overview): string[] {
  const found = pluginTable(overview);
  return [
    ...adviseUpgrades(found).map(({ sentence }) => `**${text(sentence)}**`),
    table(
      headingsOf(found).map(text),
      found.rows.map((row) => wordsOf(row).map(text)),
    ),
    ...explain(found).flatMap(({ title, items }) => (title === NOT_JUDGED ? [] : section(text(title), bullets(items)))),
  ];
}

/** Each fault, with the reason of the result that it names. */
function faults({ gate, summary }: Overview): string[] {
  const reasons = new Map(summary.results.map((result) => [faultOf(result), result.reason]));
  return gate.faults.map((fault) => `${fault} ${reasons.get(fault) ?? ""}`);
}

function failures({ ledger, summary }: Overview): string[] {
  const all = sortByHarm(summary.results.filter(needsAttention));
  const shown = all.slice(0, MOST_FAILURES);
  const events = readEvents(
    ledger,
    shown.map(({ id }) => id),
  );
  const blocks = shown.map((result) => {
    const body = failureBlock(ledger, result, events.get(result.id) ?? [], true);
    const fence = "`".repeat((body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    return `### ${text(`${result.case} (${placeName(result)})`)}\n\n${fence}text\n${body}\n${fence}`;
  });
  return all.length > shown.length
    ? [...blocks, `\`assay show\` prints the other ${all.length - shown.length}.`]
    : blocks;
}

function grid({ hosts }: Overview, name: string, rows: GridRow[]): string[] {
  if (rows.length === 0) return [];
  const label = ({ id, text: sentence, optional, standing = "proven" }: GridRow) =>
    [
      id && `**${text(id)}**`,
      text(sentence),
      optional && "(optional)",
      standing !== "proven" && `**(${STANDING_WORDS[standing]})**`,
    ]
      .filter(Boolean)
      .join(" ");
  const marks = (cell: Tally[]) =>
    cell
      .map(({ status, tags, number }) => `${signs[status]}\u00a0${number}${tags.map((tag) => tagSigns[tag]).join("")}`)
      .join(" ");
  return [
    legendOf(rows)
      .map((pair) => pair.join(" "))
      .join(" · "),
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
