import { type Document, isNode, isScalar, isSeq, isMap as isYamlMap } from "yaml";
import type { Reporter } from "../problems.js";
import { type ParsedYaml, parseYaml } from "./yaml.js";

export interface Frontmatter {
  data: Record<string, unknown>;
  document: Document;
  body: string;
  /** The lines on which an unquoted colon had to be taken as text. */
  repaired: number[];
  /** The file's line of the key at this path, or of the nearest key above it. */
  lineOf(...path: PropertyKey[]): number;
  /** The whole file, but for the lines of one top-level key. */
  without(key: string): string;
}

/** Fields with their lines, from frontmatter or from a config file. */
export type ParsedFields = Pick<Frontmatter, "data" | "lineOf">;

const LIMIT = 64 * 1024;

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** Reads a Markdown file as the hosts do. One without frontmatter has empty data. */
export function parseFrontmatter(text: string, report: Reporter): Frontmatter | undefined {
  const lines = text.split(/(?<=\n)/);
  const end = findEnd(lines, report);
  if (end === undefined) return undefined;
  // An empty line stands for the opening fence, so that the parser's line numbers are the file's.
  const yaml = `\n${lines.slice(1, end).join("")}`;
  if (yaml.length > LIMIT) {
    report.error("The frontmatter is longer than the limit of 64 KiB. Move long text into the body.", 1);
    return undefined;
  }
  const parsed = parseYaml(yaml, report);
  if (!parsed) return undefined;
  if (parsed.value !== null && !isMap(parsed.value)) {
    report.error("The frontmatter must be a list of `key: value` lines.", 2);
    return undefined;
  }
  return {
    data: parsed.value ?? {},
    document: parsed.document,
    body: end === 0 ? text : lines.slice(end + 1).join(""),
    repaired: parsed.repaired,
    lineOf: (...path) => lineOf(parsed, path),
    without: (key) => cut(lines, end, parsed, key),
  };
}

/** The index of the closing fence, or 0 without frontmatter. The hosts close at any line that starts with `---`. */
function findEnd(lines: string[], report: Reporter): number | undefined {
  if (/^\uFEFF?---\r(?!\n)/.test(lines[0] ?? "")) {
    report.error("Lines end in a bare carriage return, which OpenCode cannot read. Save the file with LF or CRLF.", 1);
    return undefined;
  }
  const start = lines.findIndex((line) => line.trim() !== "");
  if (!/^---\s*(ya?ml)?$/.test(lines[start]?.trim() ?? "")) return 0;
  const end = lines.findIndex((line, index) => index > start && line.startsWith("---"));
  if (!/^\uFEFF?---/.test(lines[0] ?? "")) {
    report.error("OpenCode sees frontmatter only at the very start of a file. Remove what precedes `---`.", start + 1);
  } else if (end < 0) report.error("The frontmatter never ends. Close it with a line that holds `---`.", 1);
  else return end;
  return undefined;
}

function lineOf({ document, lineAt }: ParsedYaml, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let line = 1;
  for (const step of path) {
    const pair = isYamlMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    const found = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(found)) break;
    line = lineAt(found);
    node = pair ? pair.value : found;
  }
  return line;
}

function cut(lines: string[], end: number, parsed: ParsedYaml, key: string): string {
  const { contents } = parsed.document;
  const first = lineOf(parsed, [key]) - 1;
  const starts = isYamlMap(contents)
    ? contents.items.map((pair) => (isNode(pair.key) ? parsed.lineAt(pair.key) : 0))
    : [];
  let next = (starts.find((line) => line - 1 > first) ?? end + 1) - 1;
  // Blank lines and outer comments after the block introduce what follows it.
  const outer = new RegExp(`^(\\s*$| {0,${lines[first]?.search(/\S/) ?? 0}}#|\\.\\.\\.\\s*$)`);
  while (next - 1 > first && outer.test(lines[next - 1] ?? "")) next -= 1;
  return lines.toSpliced(first, next - first).join("");
}
