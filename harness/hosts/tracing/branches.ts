// Has each branch of a plugin's code report that it was reached, so that exploring can tell what is new.
import { parse } from "@babel/parser";

interface Node {
  type?: string;
  start: number;
  body?: Node[];
  consequent?: Node[];
}

/** A branch begins at the start of a block or a case, and after an `if`. A file that does not parse stays as it is. */
export function reportBranches(source: string, isTypeScript: boolean): string {
  const starts: number[] = [];
  const visit = (value: unknown): void => {
    if (typeof value !== "object" || value === null) return;
    const { type, body, consequent } = value as Node;
    const statements = (type === "BlockStatement" ? body : type === "SwitchCase" ? consequent : undefined) ?? [];
    for (const [at, { start }] of statements.entries())
      if (at === 0 || statements[at - 1]?.type === "IfStatement") starts.push(start);
    Object.values(value).forEach(visit);
  };
  try {
    const plugins = isTypeScript ? (["typescript"] as const) : [];
    visit(parse(source, { sourceType: "unambiguous", plugins: [...plugins], attachComment: false }).program);
  } catch {
    return source;
  }
  starts.sort((one, other) => one - other);
  // Branches of two files may share a number, which only makes one of them look known.
  const marked = starts.map(
    (start, at) => `globalThis.assayReached?.(${source.length + start});${source.slice(start, starts[at + 1])}`,
  );
  return source.slice(0, starts[0]) + marked.join("");
}
