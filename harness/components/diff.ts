import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { type Content, isBinary } from "./content.js";
import type { FileChange } from "./plan.js";

/** The change as a unified diff. */
export function diffOf({ path, before, after }: FileChange): string {
  const [from, to] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const modes = before && after && before.executable !== after.executable ? [before, after].map(modeOf) : undefined;
  const heading = modes ? `old mode ${modes[0]}\nnew mode ${modes[1]}\n` : "";
  if ([before, after].some((side) => side && isBinary(side)))
    return `${heading}Binary files ${from} and ${to} differ\n`;
  const [old, next] = [before?.bytes.toString() ?? "", after?.bytes.toString() ?? ""];
  // The search for a short diff is quadratic, so a file that differs this much is shown as replaced.
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY, maxEditLength: 2000 };
  const patch = old && next ? createTwoFilesPatch(from, to, old, next, undefined, undefined, options) : undefined;
  return heading + (patch ?? `--- ${from}\n+++ ${to}\n${replacement(old, next)}`);
}

const modeOf = ({ executable }: Content) => (executable ? "100755" : "100644");

function replacement(old: string, next: string): string {
  const side = (sign: string, text: string) => {
    const lines = text === "" ? [] : text.split(/(?<=\n)/);
    const ending = text === "" || text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n";
    const range = `${sign}${Math.min(lines.length, 1)},${lines.length}`;
    return { range, text: lines.map((line) => sign + line).join("") + ending };
  };
  const [removed, added] = [side("-", old), side("+", next)];
  return old || next ? `@@ ${removed.range} ${added.range} @@\n${removed.text}${added.text}` : "";
}
