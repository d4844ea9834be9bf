import { structuredPatch } from "diff";

/** Past this many changed lines, finding the shortest diff takes longer than reading both texts. */
const MOST_EDITS = 1500;

/** The lines of a unified diff, each starting with "+", "-" or a space. "…" stands for lines that are the same. */
export function patchLines(before: string, after: string, context = 2): string[] {
  const [left, right] = [before.split("\n"), after.split("\n")];
  // A request is mostly the one before it, so only what lies between the common start and end is searched.
  let start = 0;
  while (start < Math.min(left.length, right.length) && left[start] === right[start]) start++;
  let end = 0;
  while (start + end < Math.min(left.length, right.length) && left.at(-1 - end) === right.at(-1 - end)) end++;
  const middle = (lines: string[]) =>
    lines.slice(Math.max(0, start - context), lines.length - Math.max(0, end - context));
  const text = (lines: string[]) =>
    middle(lines)
      .map((line) => `${line}\n`)
      .join("");
  const patch = structuredPatch("", "", text(left), text(right), "", "", { context, maxEditLength: MOST_EDITS });
  if (!patch) return [...middle(left).map((line) => `-${line}`), ...middle(right).map((line) => `+${line}`)];
  return patch.hunks.flatMap(({ lines }, index) => (index > 0 ? ["…", ...lines] : lines));
}
