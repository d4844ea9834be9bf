import { cellName, groupBy } from "../ledger/cells.js";
import { replayCommand } from "./commands.js";
import type { Overview } from "./overview.js";
import { needsAttention } from "./terminal.js";
import { clip, linesOf, oneLine } from "./text.js";

/** GitHub shows no more than this many annotations of a level for one step. */
const MOST = 10;

/** Workflow commands that put failures on their lines of a pull request, one to a line of output. */
export function githubAnnotations({ ledger, summary, gate, ran, title }: Overview): string {
  const failures = groupBy(summary.results.filter(needsAttention), (one) =>
    JSON.stringify([one.file, one.case, one.failure?.at]),
  );
  const errors = [...failures.values()].slice(0, MOST - 1).map(([result, ...others]) => {
    const [, file = result.file, line] = /^(.+?):(\d+)(?::\d+)?$/.exec(result.failure?.at ?? "") ?? [];
    const cells = [result, ...others].map(cellName).join("; ");
    const message = `${clip(`${result.outcome} on ${cells}\n${result.reason ?? ""}`, 3000)}\n${replayCommand(ledger.path, result)}`;
    return annotation("error", { file, line, title: result.case }, message);
  });
  const warnings = gate.limitations
    .slice(0, MOST - 1)
    .map((known) =>
      annotation("warning", { title: `Known failure: ${known.case}` }, `${known.cells.join("; ")}\n${known.reason}`),
    );
  const level =
    gate.verdict === "qualified"
      ? "notice"
      : ran.verdict === "qualified" && gate.verdict === "undecided"
        ? "warning"
        : "error";
  const reasons = [`Head ${summary.head}`, ...gate.unproven, ...gate.reasons].join("\n");
  return [annotation(level, { title: `${title}: ${gate.verdict}` }, reasons), ...errors, ...warnings, ""].join("\n");
}

function annotation(level: string, properties: Record<string, string | undefined>, message: string): string {
  const fields = Object.entries(properties).flatMap(([name, value]) =>
    value ? `${name}=${clip(oneLine(value), 250).replace(/[%:,]/g, encodeURIComponent)}` : [],
  );
  return `::${level} ${fields.join(",")}::${clip(linesOf(message).join("\n"), 4000).replace(/[%\n]/g, encodeURIComponent)}`;
}
