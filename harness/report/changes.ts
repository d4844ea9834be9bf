import { count } from "../gate/words.js";
import type { Differences } from "./differences.js";
import { type Difference, differenceTitle } from "./observations.js";
import { list, paint, paintPatch, paragraphs } from "./terminal.js";
import { clip, oneLine } from "./text.js";

const MOST_CHANGES = 40;
const MOST_LINES = 24;

/** What `assay diff` prints. Empty when nothing differs. */
export function differencesBlock({ inputs, outcomes, requests }: Differences): string {
  const arrow = (before: string | null, after: string | null) => `${before ?? "absent"} → ${after ?? "absent"}`;
  const changes = requests.slice(0, MOST_CHANGES).flatMap(({ request, patch, cases: [first, ...others] }) => {
    const more = others.length > 0 ? `, and ${count(others.length, "more result")}` : "";
    return [`  - ${oneLine(`${request}, in "${first?.case}" (${first?.cell})${more}`)}`, ...patchBlock(patch)];
  });
  if (requests.length > MOST_CHANGES)
    changes.push(`  … and ${requests.length - MOST_CHANGES} more, which --json lists`);
  return paragraphs([
    list(
      "Inputs",
      inputs.map(({ name, before, after }) => `${name}: ${arrow(before, after)}`),
    ),
    list(
      "Outcomes",
      outcomes.map(
        (one) =>
          `${arrow(one.before, one.after)}  ${one.subject ? `${one.subject}: ` : ""}${one.case}  (${one.cell})${one.reason ? `: ${clip(one.reason, 160)}` : ""}`,
      ),
    ),
    changes.length > 0 ? [paint.bold("What the model was sent"), ...changes] : [],
  ]);
}

/** One difference between two runs of a case: a line that says where, and the diff. */
export const differenceBlock = (difference: Difference): string =>
  [`  - ${oneLine(differenceTitle(difference))}`, ...patchBlock(difference.patch)].join("\n");

function patchBlock(patch: string[]): string[] {
  const lines = patch
    .slice(0, MOST_LINES)
    .map((line) => paintPatch(oneLine(focus(line, patch).replaceAll("\t", "  "))));
  if (patch.length > MOST_LINES) lines.push(`… and ${patch.length - MOST_LINES} more lines`);
  return lines.map((line) => `    │ ${line}`);
}

// A long changed line is shown from just before the place where it differs from its counterpart.
function focus(line: string, patch: string[]): string {
  if (line.length <= 200) return line;
  const opposite = { "+": "-", "-": "+" }[line[0] as string];
  const shared = (other: string) => {
    let at = 1;
    while (at < line.length && line[at] === other[at]) at++;
    return at;
  };
  const from = patch.reduce((most, other) => (other[0] === opposite ? Math.max(most, shared(other)) : most), 0) - 60;
  return clip(from > 1 ? `${line[0]}…${line.slice(from)}` : line, 200);
}
