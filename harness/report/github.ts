import { join, relative, resolve } from "node:path";
import { sortByHarm } from "../gate/harm.js";
import { placeName } from "../gate/words.js";
import { groupBy } from "../ledger/cells.js";
import { portableCommand, replayCommand } from "./commands.js";
import type { Overview } from "./overview.js";
import { isBuiltIn } from "./steps.js";
import { needsAttention } from "./terminal.js";
import { clip, linesOf, oneLine } from "./text.js";
import { coverageLines, weaknessText } from "./verdict.js";

/** GitHub shows no more than this many annotations of a level for one step. */
const MOST = 10;

/** Workflow commands that put failures on their lines of a pull request, one to a line of output. */
export function githubAnnotations({ ledger, summary, gate, ran, title }: Overview): string {
  const failures = groupBy(sortByHarm(summary.results.filter(needsAttention)), (one) =>
    JSON.stringify([one.file, one.case, one.failure?.at]),
  );
  const errors = [...failures.values()].slice(0, MOST - 1).map(([result, ...others]) => {
    // The file of a built-in case is assay's, and not in the user's repository.
    const caseFile = isBuiltIn(summary.run) ? undefined : result.file;
    const [, path = caseFile, line] = /^(.+?):(\d+)(?::\d+)?$/.exec(result.failure?.at ?? "") ?? [];
    const file = path && inRepository(path);
    const cells = [result, ...others].map(placeName).join("; ");
    const message = `${clip(`${result.outcome} on ${cells}\n${result.reason ?? ""}`, 3000)}\n${portableCommand(replayCommand, ledger.path, result)}`;
    return annotation("error", { file, line, title: result.case }, message);
  });
  const warnings = gate.limitations
    .slice(0, MOST - 1)
    .map((known) =>
      annotation(
        "warning",
        { title: `Known failure${known.of ? ` of ${known.of}` : ""}: ${known.case}` },
        `${known.cells.join("; ")}\n${known.reason}`,
      ),
    );
  const level =
    gate.verdict === "qualified"
      ? "notice"
      : ran.verdict === "qualified" && gate.verdict === "undecided"
        ? "warning"
        : "error";
  const limits = [...coverageLines(gate), ...gate.weaknesses.map(weaknessText)];
  const reasons = [gate.meaning, ...gate.reasons.slice(0, MOST), ...limits, `Head ${summary.head}`].join("\n");
  return [annotation(level, { title: `${title}: ${gate.verdict}` }, reasons), ...errors, ...warnings, ""].join("\n");
}

/** A ledger's paths start at the project, and GitHub's at the root of the checkout. */
const inRepository = (path: string) =>
  relative(resolve(process.env.GITHUB_WORKSPACE ?? "."), join(process.cwd(), path));

function annotation(level: string, properties: Record<string, string | undefined>, message: string): string {
  const fields = Object.entries(properties).flatMap(([name, value]) =>
    value ? `${name}=${clip(oneLine(value), 250).replace(/[%:,]/g, encodeURIComponent)}` : [],
  );
  return `::${level} ${fields.join(",")}::${clip(linesOf(message).join("\n"), 4000).replace(/[%\n]/g, encodeURIComponent)}`;
}
