import { readFileSync } from "node:fs";
import { parse } from "@babel/parser";
import type { Evidence } from "../gate/evidence.js";
import type { CaseEvent } from "../ledger/events.js";
import { clip, linesOf } from "./text.js";

const MOST_LINES = 200;

type Span = [first: number, last: number];

/** Returns the function that gives, from the recorded source, the numbered lines of an assertion. */
export function sourceLines({ ledger, summary }: Evidence): (event: CaseEvent) => string[] | undefined {
  const blobs = new Map(summary.sources.map(({ path, content }) => [path, !content.withheld && content.blob]));
  const files = new Map<string, { lines: string[]; statements: Span[] }>();
  const read = (blob: string) => {
    const source = readFileSync(ledger.blobPath(blob), "utf8");
    const file = { lines: linesOf(source), statements: statementsOf(source) };
    files.set(blob, file);
    return file;
  };
  return (event) => {
    const [, path = "", at] = /^(.+):(\d+)$/.exec((event.kind === "assertion" && event.at) || "") ?? [];
    const blob = blobs.get(path);
    if (!blob) return undefined;
    const { lines, statements } = files.get(blob) ?? read(blob);
    const line = Number(at);
    const [first, last] = statements.findLast(([from, to]) => from <= line && line <= to) ?? [line, line];
    const own = lines.slice(first - 1, Math.min(last, first + MOST_LINES));
    const indent = own[0]?.search(/\S|$/) ?? 0;
    const dedent = (code: string) => code.slice(Math.min(indent, code.search(/\S|$/)));
    return own.map((code, index) => clip(`${first + index}: ${dedent(code)}`, 1000));
  };
}

/** The lines of each simple statement, the outer before the inner. None if the source does not parse. */
function statementsOf(source: string): Span[] {
  const spans: Span[] = [];
  const visit = (value: unknown): void => {
    if (typeof value !== "object" || value === null) return;
    const { type, loc } = value as ReturnType<typeof parse>;
    const isSimple = ["ExpressionStatement", "ReturnStatement", "VariableDeclaration"].includes(type);
    if (isSimple && loc) spans.push([loc.start.line, loc.end.line]);
    Object.values(value).forEach(visit);
  };
  try {
    visit(parse(source, { sourceType: "module", plugins: ["typescript"], errorRecovery: true }).program);
  } catch {
    return [];
  }
  return spans;
}
