import { relative } from "node:path";
import { join } from "shlex";
import { count } from "../../gate/words.js";
import { differenceBlock } from "../../report/changes.js";
import { list, paint, paragraphs } from "../../report/terminal.js";
import { clip, oneLine } from "../../report/text.js";
import type { ComparedCase } from "../replay/compare.js";
import type { Bisection } from "./bisect.js";
import type { JudgedRelease } from "./judge.js";

const MAX_DIFFERENCES = 4;

/** One line, printed as the search goes. */
export function stepLine({ version, verdict, reason }: JudgedRelease): string {
  const [word, tint] = (
    { good: ["good", paint.green], bad: ["bad", paint.red], unjudged: ["skipped", paint.yellow] } as const
  )[verdict];
  return `${tint(word.padEnd(9))}${version.padEnd(9)}${paint.dim(clip(oneLine(reason ?? ""), 200))}`.trimEnd();
}

/** The diff of the evidence, the skipped releases, and the boundary. */
export function bisectionBlock(bisection: Bisection): string {
  const { lastGood, firstBad, between, releases, runs, steps, steppedOver, comparisons } = bisection;
  const ledgerOf = (version: string) => relative("", steps.find((step) => step.version === version)?.ledger ?? "");
  const doubt = `The boundary is not exact: ${between.join(", ")} could not be judged, and may be the first bad release.`;
  return paragraphs([
    ...comparisons.map(comparisonLines),
    list(
      "Skipped releases",
      steppedOver.map(({ version, reason }) => `${version}: ${reason}`),
    ),
    between.length > 0 ? [paint.yellow(doubt)] : [],
    [
      `last good  ${paint.bold(lastGood)}`,
      `first bad  ${paint.bold(firstBad)}`,
      `runs       ${runs}, for ${count(releases, "release")}`,
      `evidence   ${oneLine(join(["assay", "diff", ledgerOf(lastGood), ledgerOf(firstBad)]))}`,
    ],
  ]);
}

function comparisonLines({ case: title, before, after, partings }: ComparedCase): string[] {
  const more = partings.length - MAX_DIFFERENCES;
  return [
    paint.bold(oneLine(`${title}  (${before.cell} → ${after?.cell})`)),
    `  ${before.outcome} → ${after?.outcome}: ${clip(oneLine(after?.reason ?? ""), 600)}`,
    ...partings.slice(0, MAX_DIFFERENCES).map(differenceBlock),
    ...(more > 0 ? [`  … and ${count(more, "more difference")}, which --json lists`] : []),
  ];
}
