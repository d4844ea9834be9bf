import { createRequire } from "node:module";

// To import it, Node would first scan its half a megabyte for exports, in every worker.
const { parseExpression }: typeof import("@babel/parser") = createRequire(import.meta.url)("@babel/parser");

/** The fixtures that a function takes: their names, or `any` where its parameter could reach every fixture. */
export type Taken = string[] | "any";

/** Reads the parameter at `index`. A case is given only what this plans for, so a wrong reading cannot hide a host. */
export function takenBy(fn: (...args: never[]) => unknown, index = 0): Taken {
  const source = Function.prototype.toString.call(fn);
  const node = parseFunction(source) ?? parseFunction(source.replace(/^(async\s+)?/, "$1function "));
  if (node?.type !== "ArrowFunctionExpression" && node?.type !== "FunctionExpression") return "any";
  if (node.type === "FunctionExpression" && /\barguments\b/.test(source)) return "any";
  if (node.params.slice(0, index + 1).some(({ type }) => type === "RestElement")) return "any";
  const parameter = node.params[index];
  const pattern = parameter?.type === "AssignmentPattern" ? parameter.left : parameter;
  if (!pattern) return [];
  if (pattern.type !== "ObjectPattern") return "any";
  const names: string[] = [];
  for (const property of pattern.properties) {
    if (property.type === "RestElement" || property.computed) return "any";
    const { key } = property;
    names.push(key.type === "Identifier" ? key.name : String("value" in key && key.value));
  }
  return names;
}

// A bound or native function has no source to parse.
function parseFunction(source: string): ReturnType<typeof parseExpression> | undefined {
  try {
    return parseExpression(source, { sourceType: "module" });
  } catch {
    return undefined;
  }
}
