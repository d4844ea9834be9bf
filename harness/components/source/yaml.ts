import { type Document, isNode, isScalar, LineCounter, type Node, parseDocument, visit } from "yaml";
import { messageOf } from "../../errors.js";
import { quote, type Reporter } from "../problems.js";

export interface ParsedYaml {
  document: Document;
  value: unknown;
  repaired: number[];
  lineAt(node: Node): number;
}

interface ParseResult extends Omit<ParsedYaml, "value"> {
  faults: { message: string; line: number }[];
}

/** Parses frontmatter. Like the hosts, it tries again with colons in top-level values taken as text. */
export function parseYaml(text: string, report: Reporter): ParsedYaml | undefined {
  const first = tryParsing(text);
  const { document, lineAt, faults, repaired } = first.faults.length > 0 ? retry(text, first) : first;
  for (const { message, line } of faults) report.error(message, line);
  if (faults.length > 0) return undefined;
  try {
    return { document, lineAt, repaired, value: document.toJS() };
  } catch (error) {
    report.error(`The frontmatter cannot be read: ${messageOf(error)}. Write it without aliases.`, 1);
    return undefined;
  }
}

function tryParsing(text: string): ParseResult {
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "silent" } as const;
  const document = parseDocument(text, { ...options, customTags: ["timestamp"] });
  const lineAt = (node: Node) => lineCounter.linePos(node.range?.[0] ?? 0).line;
  const faults = findFaults(document, lineAt);
  // Later syntax errors mostly follow from the first.
  const [error] = document.errors;
  if (error && faults.length === 0) {
    const line = lineCounter.linePos(error.pos[0]).line;
    const remedy = text.split("\n")[line - 1]?.includes("\u00a0")
      ? "This line has a no-break space: type a plain one in its place."
      : "Check the indentation and the quotes.";
    faults.push({ line, message: `Invalid YAML: ${error.message}. ${remedy}` });
  }
  return { document, lineAt, faults, repaired: [] };
}

function findFaults(document: Document, lineAt: ParseResult["lineAt"]): ParseResult["faults"] {
  const faults: ParseResult["faults"] = [];
  const anchors = new Set<string | undefined>();
  visit(document, {
    Alias(_, alias, ancestors) {
      const circular = ancestors.some((node) => isNode(node) && "anchor" in node && node.anchor === alias.source);
      if (anchors.has(alias.source) && !circular) return;
      faults.push({ line: lineAt(alias), message: 'YAML takes an unquoted `*` for an alias. Quote it, as in "*".' });
    },
    Value(_, node) {
      anchors.add(node.anchor);
    },
    Map(_, map) {
      anchors.add(map.anchor);
      const seen = new Map<string, number>();
      for (const key of map.items.map((pair) => pair.key).filter(isScalar)) {
        const name = String(key.value);
        const first = seen.get(name);
        if (first === undefined) seen.set(name, lineAt(key));
        else faults.push({ line: lineAt(key), message: duplicate(name, first) });
      }
    },
  });
  return faults;
}

const duplicate = (name: string, first: number) =>
  `Duplicate key ${quote(name)}, first given on line ${first}. OpenCode would lose all of the frontmatter. Keep one.`;

function retry(text: string, first: ParseResult): ParseResult {
  const repaired: number[] = [];
  let flattened: string | undefined;
  const lines = text.split(/\r?\n/).map((line, index) => {
    const [, key, value] = /^([A-Za-z_]\w*)\s*:\s*([^\s"'].*)$/.exec(line) ?? [];
    // No host ever sees `oac`.
    if (key === "oac" || !value?.includes(":")) return line;
    if (value.startsWith("{")) flattened ??= key;
    else if (/:(\s|$)/.test(value)) repaired.push(index + 1);
    return `${key}: ${quote(value.trim())}`;
  });
  if (flattened === undefined) return { ...tryParsing(lines.join("\n")), repaired };
  const message = `This unquoted colon makes OpenCode read the map in \`${flattened}\` as text. Quote this line's value.`;
  return repaired.length > 0 ? { ...first, faults: repaired.map((line) => ({ line, message })) } : first;
}
