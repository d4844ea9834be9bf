// The table of plugins for a terminal.

import type { Evidence } from "../../gate/evidence.js";
import { checkShards } from "../../gate/matrix.js";
import { checkEnding } from "../../gate/outcomes.js";
import type { Judgement } from "../../gate/verdict.js";
import { showCommand } from "../commands.js";
import { list, paint, paragraphs, verdictBlock } from "../terminal.js";
import { oneLine } from "../text.js";
import { adviseUpgrades, explain } from "./advice.js";
import { type Cell, headingsOf, type PluginTable, wordsOf } from "./table.js";

/** The table and what it means. The verdict's own lists keep only what the table does not say. */
export function pluginsReport(
  table: PluginTable,
  { ledger, summary }: Pick<Evidence, "ledger" | "summary">,
  judgement: Judgement,
): string {
  const gaps = [checkEnding(summary), summary.run.command === "merge" ? checkShards(summary) : {}].flatMap(
    (found) => found.gaps ?? [],
  );
  const failure = table.rows.flatMap(({ cells }) => cells).find(({ faults }) => faults.length > 0)?.evidence;
  const rest = { ...judgement, meaning: "", faults: [], gaps, subjects: [], hosts: [], coverage: [] };
  const verdict = verdictBlock(rest, ledger.path, summary.head);
  return `\n${pluginsBlock(table)}\n\n${verdict}${failure ? `\nevidence ${showCommand(ledger.path, failure)}` : ""}`;
}

export function pluginsBlock(table: PluginTable): string {
  const lines = [headingsOf(table), ...table.rows.map(wordsOf)].map((line) => line.map(oneLine));
  const widthOf = (column: number) => Math.max(...lines.map((line) => line[column]?.length ?? 0));
  const widths = lines[0]?.map((_, column) => widthOf(column)) ?? [];
  const drawn = lines.map((line, index) => {
    const pen = (column: number) => (index === 0 ? paint.bold : colorOf(table.rows[index - 1]?.cells[column - 1]));
    return line
      .map((words, column) => pen(column)(words) + " ".repeat((widths[column] ?? 0) - words.length))
      .join("   ")
      .trimEnd();
  });
  const advice = adviseUpgrades(table).map(({ sentence }) => paint.bold(oneLine(sentence)));
  return paragraphs([drawn, ...explain(table).map(({ title, items }) => list(oneLine(title), items)), advice]);
}

function colorOf(cell: Cell | undefined): (text: string) => string {
  if (!cell) return String;
  if (cell.faults.length > 0) return paint.red;
  return cell.state === "ok" ? paint.green : cell.state === "undecided" ? paint.yellow : paint.dim;
}
