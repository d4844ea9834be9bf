const markers = /<!-- (BEGIN|END) BEADS (INTEGRATION|CODEX SETUP)\b([^<>]*)-->/g;
const pointer = "The Beads instructions that stood here are in <beads-context>.";

/** Shortens the instruction blocks that bd manages in files such as AGENTS.md, where prime repeats their whole body. */
export function reduceBlocks(system: string, prime: string): string {
  const attached = prime.replaceAll("\r\n", "\n");
  const found = [...system.matchAll(markers)];
  let reduced = "";
  let copied = 0;
  for (const [index, begin] of found.entries()) {
    const end = found[index + 1];
    if (!end || !isReducible(begin, end)) continue;
    const body = system.slice(begin.index + begin[0].length, end.index).trim();
    if (body === "" || !attached.includes(body.replaceAll("\r\n", "\n"))) continue;
    reduced += system.slice(copied, begin.index) + (copied === 0 ? pointer : "");
    copied = end.index + end[0].length;
  }
  return reduced + system.slice(copied);
}

function isReducible(
  [, opens, kind, attributes = ""]: RegExpExecArray,
  [, closes, closedKind]: RegExpExecArray,
): boolean {
  if (opens !== "BEGIN" || closes !== "END" || kind !== closedKind) return false;
  return kind === "CODEX SETUP" || attributes.split(/\s/).includes("profile:full");
}
