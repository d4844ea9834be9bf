import { Ajv2020 } from "ajv/dist/2020.js";
import { refusedSchemas, unpaired } from "../../../../providers/rules.js";
import type { ModelRequest, ToolDefinition } from "../../../../providers/types.js";
import { defineCheck, type Finding } from "../define.js";
import conversation from "../scenarios/conversation.js";
import realModels from "../scenarios/real-models.js";
import stop, { NOT_INTERRUPTED } from "../scenarios/stop.js";
import { beyond, list, quote } from "../words.js";

type Request = Pick<ModelRequest, "index" | "tools" | "messages">;
type Schema = Record<string, unknown>;

const MOST_TOOLS = 128;
const META_SCHEMA = "https://json-schema.org/draft/2020-12/schema";
let ajv: Ajv2020 | undefined;

export default defineCheck({
  name: "valid tools",
  order: 80,
  why: "The provider refuses every such request, so the session is unusable.",
  expected: "tools that the providers accept, and a result for every call",
  remedy: "Name a tool with 1 to 64 letters, digits, _ and -, and give it a plain object schema with typed fields.",
  scenarios: [conversation, realModels, stop],
  judge({ plugin, baseline, fixtures }) {
    const dropped = judgeDroppedTools(plugin.output.stderr, baseline.output.stderr);
    const findings = [
      ...dropped,
      ...judgeTools(notForGemini(plugin.requests), notForGemini(baseline.requests)),
      ...judgeForGemini(plugin.requests, baseline.requests),
    ];
    if (findings.length === 0 && !plugin.of(stop).interrupted) fixtures.blocked(NOT_INTERRUPTED);
    return findings;
  },
});

const notForGemini = (requests: ModelRequest[]) => requests.filter(({ dialect }) => dialect !== "gemini");

/** Finds what OpenAI or Anthropic would refuse in these requests and not in the baseline's. */
export function judgeTools(requests: Request[], baseline: Request[]): Finding[] {
  const findings: Finding[] = [];
  const known = new Set(baseline.flatMap(({ tools }) => tools.map((tool) => JSON.stringify(tool))));
  const own = new Map(requests.flatMap(({ tools }) => tools.map((tool) => [JSON.stringify(tool), tool] as const)));
  const suspects = [...own].filter(([text]) => !known.has(text)).map(([, tool]) => tool);
  const namesakes = baseline.flatMap(({ tools }) =>
    tools.filter(({ name }) => suspects.some((it) => it.name === name)),
  );
  const faults = beyond(
    [...suspects.flatMap(toolFaults), ...requests.flatMap(listFaults)],
    [...namesakes.flatMap(toolFaults), ...baseline.flatMap(listFaults)],
  );
  if (faults.length > 0) {
    const offering = requests.find(({ tools }) => tools.some((tool) => !known.has(JSON.stringify(tool))));
    findings.push({ observed: list(faults, "; "), requests: offering && [offering.index] });
  }
  const broken = requests.find(({ messages }) => unpaired(messages));
  if (broken && !baseline.some(({ messages }) => unpaired(messages))) {
    const remedy = "When you drop or rewrite messages, keep each call and its result together, interrupted ones too.";
    findings.push({
      observed: `in request ${broken.index}, ${unpaired(broken.messages)}`,
      remedy,
      requests: [broken.index],
    });
  }
  return findings;
}

/** A host repairs schemas for Gemini, so only what it then sends is judged. */
function judgeForGemini(requests: ModelRequest[], baseline: ModelRequest[]): Finding[] {
  const faultsOf = (request: ModelRequest) =>
    refusedSchemas(request).map(({ tool, reason }) => `Gemini refuses the tool ${quote(tool)}: ${reason}`);
  const faults = beyond(requests.flatMap(faultsOf), baseline.flatMap(faultsOf));
  const cited = requests
    .filter((request) => faultsOf(request).length > 0)
    .slice(0, 1)
    .map(({ index }) => index);
  return faults.length > 0 ? [{ observed: list(faults, "; "), requests: cited }] : [];
}

/** 2.x never sends a tool that it finds invalid, and says so only in its log. */
function judgeDroppedTools(log: string, baseline: string): Finding[] {
  const dropped = (text: string) => text.match(/(?<=Skipping invalid tool registration"? ).*/g) ?? [];
  const lines = beyond(dropped(log), dropped(baseline)).map((line) => quote(line, 300));
  return lines.length > 0 ? [{ observed: `the host dropped a tool as invalid: ${list(lines)}` }] : [];
}

function listFaults({ tools }: Request): string[] {
  const names = tools.map((tool) => tool.name);
  const twice = names.filter((name, index) => names.indexOf(name) !== index);
  const excess =
    names.length > MOST_TOOLS ? [`a request has ${names.length} tools, and OpenAI takes ${MOST_TOOLS}`] : [];
  return [...twice.map((name) => `two tools are named ${quote(name)}, which Anthropic refuses`), ...excess];
}

function toolFaults({ name, schema }: ToolDefinition): string[] {
  const faults = /^[\w-]{1,64}$/.test(name) ? [] : ["has a name that OpenAI refuses"];
  return [...faults, ...schemaFaults(schema)].map((fault) => `the tool ${quote(name)} ${fault}`);
}

function schemaFaults(schema: unknown): string[] {
  if (!isSchema(schema) || schema.type !== "object")
    return ['has a schema whose type is not "object", which both refuse'];
  ajv ??= new Ajv2020({ strict: false });
  if (!ajv.validate(META_SCHEMA, schema)) {
    const { instancePath, message } = ajv.errors?.[0] ?? {};
    return [`has a schema that is not JSON Schema 2020-12, which Anthropic refuses (${instancePath} ${message})`];
  }
  const keywords = ["anyOf", "oneOf", "allOf", "enum", "not"].filter((keyword) => keyword in schema);
  const keys = Object.keys(schema.properties ?? {}).filter((key) => !/^[\w.-]{1,64}$/.test(key));
  return [
    ...keywords.map((keyword) => `has ${keyword} at the top of its schema, which OpenAI refuses`),
    ...keys.map((key) => `has a property named ${quote(key)}, which Anthropic refuses`),
    ...bareArrays(schema, "").map((path) => `has an array without "items" at ${path}, which OpenAI refuses`),
  ];
}

function bareArrays(schema: unknown, path: string): string[] {
  if (!isSchema(schema)) return [];
  const own = [schema.type].flat().includes("array") && schema.items === undefined ? [path] : [];
  const groups = ["properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"];
  const grouped = groups.flatMap((group) =>
    Object.entries(schema[group] ?? {}).flatMap(([key, inner]) => bareArrays(inner, `${path}/${group}/${key}`)),
  );
  const single = ["items", "additionalProperties"].flatMap((key) => bareArrays(schema[key], `${path}/${key}`));
  return [...own, ...grouped, ...single];
}

const isSchema = (value: unknown): value is Schema => typeof value === "object" && value !== null;
