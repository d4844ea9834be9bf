import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
} from "jsonc-parser";
import { type Content, decode, textContent } from "./content.js";
import { quote, type Reporter } from "./problems.js";

export interface JsonFile {
  value: unknown;
  hasComments: boolean;
  /** The line of the value at this path, or of the nearest one above it. */
  lineOf(...path: PropertyKey[]): number;
}

/** Reads JSON as people save it: with comments, trailing commas or a byte-order mark. */
export function parseJson(content: Content, report: Reporter, remedy: string): JsonFile | undefined {
  const text = decode(content, report)?.replace(/^\uFEFF/, "");
  if (text === undefined) return undefined;
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault || !tree) {
    const cause = fault ? printParseErrorCode(fault.error).replace(/\B(?=[A-Z])/g, " ") : "empty";
    report.error(`This is not valid JSON (${cause.toLowerCase()}). ${remedy}`, lineAt(fault?.offset ?? 0));
    return undefined;
  }
  const duplicate = findDuplicateKey(tree);
  if (duplicate) {
    report.error(
      `Duplicate key ${quote(duplicate.value)}: one value would be lost. Keep one.`,
      lineAt(duplicate.offset),
    );
    return undefined;
  }
  const lineOf = (...path: PropertyKey[]): number => {
    const node = findNodeAtLocation(tree, path as (string | number)[]);
    return node ? lineAt(node.offset) : lineOf(...path.slice(0, -1));
  };
  return { value: getNodeValue(tree), hasComments: stripComments(text) !== text, lineOf };
}

export const jsonContent = (value: unknown): Content => textContent(`${JSON.stringify(value, null, 2)}\n`);

function findDuplicateKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<string>();
  for (const child of children) {
    const key = type === "object" ? child.children?.[0] : undefined;
    const duplicate = key && seen.has(key.value) ? key : findDuplicateKey(child);
    if (duplicate) return duplicate;
    seen.add(key?.value);
  }
  return undefined;
}
