import { NEIGHBOUR } from "../../hosts/neighbour.js";
import { linesOf } from "./added-text.js";
import { list, quote } from "./words.js";

/** One turn in one project. */
export interface Visit {
  /** The word that is in its project's path, files and prompts, and in no other's. */
  mark: string;
  /** Why the plugin did not load there, or the turn did not end well. */
  failure?: string;
  requests: { text: string; tools: string[]; headers: Record<string, string> }[];
  /** The output of each call that completed, by tool. */
  outputs: Record<string, string>;
}

/** What works in each of the turns with the plugin alone, and not in this one beside a second plugin. */
export function lossesBeside(beside: Visit, alone: Visit[]): string[] {
  if (alone.some(({ failure }) => failure)) return [];
  if (beside.failure) return [beside.failure];
  const inAll = <Item>(itemsOf: (visit: Visit) => Item[]): Item[] =>
    alone.map(itemsOf).reduce((common, items) => common.filter((item) => items.includes(item)));
  const lost = (itemsOf: (visit: Visit) => string[]) =>
    inAll(itemsOf).filter((item) => !itemsOf(beside).includes(item));
  const keptLines = linesIn(beside).map((line) => new Set(wordsOf(line)));
  const losses = {
    "its text is lost:": lost(linesIn).filter((line) => !keptLines.some((kept) => holdsMostOf(kept, line))),
    "its tools are lost:": lost(({ requests }) => requests[0]?.tools ?? []),
    "its headers are lost:": lost(({ requests }) => Object.keys(requests[0]?.headers ?? {})),
    "calls of these tools fail:": lost(({ outputs }) => Object.keys(outputs)),
  };
  return Object.entries(losses).flatMap(([what, items]) =>
    items.length > 0 ? `${what} ${list([...new Set(items)].map((item) => quote(item)))}` : [],
  );
}

/** What the second plugin added, and the turn's first request or its shell lacks. */
export function neighboursLosses({ failure, requests: [request], outputs }: Visit): string[] {
  if (failure || !request) return [];
  const kept = {
    "system text": request.text.includes(NEIGHBOUR.system),
    "addition to the prompt": request.text.includes(NEIGHBOUR.part),
    message: request.text.includes(NEIGHBOUR.message),
    header: NEIGHBOUR.header in request.headers,
    // A guard may refuse the command, and a filter may hide its output. The project's own path shows that neither did.
    "shell variable": !outputs.shell?.includes("PWD=/") || outputs.shell.includes(NEIGHBOUR.variable),
  };
  return Object.entries(kept).flatMap(([what, isKept]) => (isKept ? [] : what));
}

// The last request also holds what the plugin added after the tool calls.
function linesIn({ mark, requests }: Visit): string[] {
  const text = [requests[0], requests.at(-1)].map((request) => request?.text ?? "").join("\n");
  const neutral = text.replaceAll(mark, "<project>").replace(/\b(case-\w{6}|(ses|msg|prt|call)_\w+)/g, "<id>");
  // Digits inside a path stay, so that the ledger can tell the path and leave it out.
  return [...new Set(linesOf(neutral.replace(/(?<![\w/-])\d+/g, "0")))];
}

// A line that lists tools or counts messages changes a little beside another plugin.
function holdsMostOf(kept: Set<string>, line: string): boolean {
  const words = wordsOf(line);
  return words.filter((word) => kept.has(word)).length >= 0.7 * words.length;
}

const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}]+/gu) ?? [];
