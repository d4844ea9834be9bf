import type { ToolDefinition } from "../../providers/types.js";
import { type Ledger, readEvents } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import { catalogTools } from "../suites/plugin/catalog.js";
import type { Figure } from "../suites/plugin/summary.js";

const FIGURES = { tools: "tools", codeModeTools: "code-mode tools", commands: "commands" };
const MOST_OF_A_KIND = 4;

/** One way to use the plugin, from which a case can be written. */
export type Use =
  | { kind: "tool" | "script"; name: string; input: unknown }
  | { kind: "command"; name: string }
  | { kind: "turn"; name: "" };

/** What is worth trying on one host, best first: the tools that ask for least, then commands, then a plain turn. */
export function usesOn(ledger: Ledger, results: Result[], figures: Figure[]): Use[] {
  const named = (kind: string) => String(figures.find(({ name }) => name === kind)?.value ?? "").split(", ");
  const { tools, system } = firstRequest(ledger, results);
  const toolUses = (kind: "tool" | "script", offered: Pick<ToolDefinition, "name" | "schema">[], own: string[]) =>
    offered
      .filter(({ name }) => own.includes(name))
      .map(({ name, schema }) => ({ kind, name, input: sampleOf(schema) }))
      .sort((one, other) => JSON.stringify(one.input).length - JSON.stringify(other.input).length)
      .slice(0, MOST_OF_A_KIND);
  const commands = named(FIGURES.commands).filter(Boolean).slice(0, MOST_OF_A_KIND);
  return [
    ...toolUses("tool", tools, named(FIGURES.tools)),
    ...toolUses("script", catalogTools(system), named(FIGURES.codeModeTools)),
    ...commands.map((name): Use => ({ kind: "command", name })),
    { kind: "turn", name: "" },
  ];
}

/** The least that a JSON Schema asks for. */
export function sampleOf(schema: unknown): unknown {
  const { type, properties = {}, required = [], items, ...rest } = (schema ?? {}) as Schema;
  const given = rest.const ?? rest.default ?? rest.enum?.[0] ?? rest.examples?.[0];
  const variant = (rest.anyOf ?? rest.oneOf)?.[0];
  if (given !== undefined) return given;
  if (variant) return sampleOf(variant);
  const [kind] = [type].flat();
  if (kind === "object") return Object.fromEntries(required.map((key) => [key, sampleOf(properties[key])]));
  if (kind === "array") return rest.minItems ? [sampleOf(items)] : [];
  if (kind === "number" || kind === "integer") return Math.max(rest.minimum ?? 1, 1);
  return kind === "boolean" ? false : "example";
}

interface Schema {
  type?: string | string[];
  properties?: Record<string, unknown>;
  required?: string[];
  items?: unknown;
  const?: unknown;
  default?: unknown;
  enum?: unknown[];
  examples?: unknown[];
  anyOf?: unknown[];
  oneOf?: unknown[];
  minItems?: number;
  minimum?: number;
}

// The evidence of "keeps the cache" is a plain talk with the default agent, and the part with the plugin comes last.
function firstRequest(ledger: Ledger, results: Result[]) {
  const id = results.find((result) => result.case === "keeps the cache")?.id ?? "";
  const found = (readEvents(ledger, [id]).get(id) ?? [])
    .map(({ event }) => event)
    .findLast((event) => event.kind === "request" && event.dialect === "chat" && event.purpose === "turn");
  if (found?.kind !== "request") return { tools: [], system: "" };
  const { tools = [] }: { tools?: { function: { name: string; parameters: unknown } }[] } = JSON.parse(
    ledger.text(found.raw),
  );
  return {
    tools: tools.map((tool) => ({ name: tool.function.name, schema: tool.function.parameters })),
    system: ledger.text(found.text),
  };
}
