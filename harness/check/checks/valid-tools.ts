import { Ajv2020 } from "ajv/dist/2020.js";
import { findBrokenRules } from "../../../providers/rules.js";
import type { ToolDefinition } from "../../../providers/types.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { steady } from "../../record/effects.js";
import { CONVERSATION } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { beyond, list, quote } from "../../record/words.js";

type Schema = Record<string, unknown>;

const META_SCHEMA = "https://json-schema.org/draft/2020-12/schema";
let ajv: Ajv2020 | undefined;

export default defineCheck({
  name: "valid tools",
  order: 80,
  why: "A provider refuses the whole request if one tool or message in it is invalid, so the session is unusable.",
  expected: "tools and requests that the providers accept",
  remedy: "Name a tool with 1 to 64 letters, digits, _ and -, and give it a plain object schema with typed fields.",
  needs: ["histories"],
  shows: [CONVERSATION],
  judge({ plugin: { main }, baseline }) {
    const usual = baseline.main.requests;
    const dropped = judgeDroppedTools(main.output.stderr, baseline.main.output.stderr);
    const known = new Set(usual.flatMap(findRefusals).map(steady));
    const refused = new Map(
      main.requests.flatMap((request) => findRefusals(request).map((it) => [steady(it), { request, it }])),
    );
    const own = [...refused].flatMap(([key, found]) => (known.has(key) ? [] : found));
    const remedy =
      "Keep each call and its result together, add no empty text, and end a request with the user's message.";
    const observed = list(
      own.map(({ it }) => it),
      "; ",
    );
    const sessions = own.map(({ request }) => request.session);
    return [...dropped, ...judgeSchemas(main.requests, usual), ...(observed ? [{ observed, remedy, sessions }] : [])];
  },
  judgeHistory: ({ actions }) =>
    actions.flatMap(({ requests, session }, at) =>
      // The scripted model of a case refuses such a request.
      requests.flatMap(findRefusals).map((observed) => ({
        at,
        observed,
        key: steady(observed),
        sessions: [session],
        assertion: ["expect(turn.error).toBeUndefined();"],
      })),
    ),
});

const findRefusals = (request: SentRequest): string[] =>
  findBrokenRules(request).map(({ provider, rule }) => `${provider} refuses it: ${rule.replace(/\.$/, "")}`);

/** Finds the schemas that OpenAI or Anthropic would refuse, among those that the baseline does not offer. */
export function judgeSchemas(requests: SentRequest[], baseline: SentRequest[]): Finding[] {
  // A host repairs schemas for Gemini, which has rules of its own.
  const toolsIn = (all: SentRequest[]) =>
    [...new Set(all.flatMap(({ dialect, tools }) => (dialect === "gemini" ? [] : [tools])))].flat();
  const known = new Set(toolsIn(baseline).map((tool) => JSON.stringify(tool)));
  const own = [...new Map(toolsIn(requests).map((tool) => [JSON.stringify(tool), tool]))];
  const suspects = own.flatMap(([text, tool]) => (known.has(text) ? [] : tool));
  const namesakes = toolsIn(baseline).filter(({ name }) => suspects.some((it) => it.name === name));
  const faults = beyond(suspects.flatMap(toolFaults), namesakes.flatMap(toolFaults));
  return faults.length > 0 ? [{ observed: list(faults, "; ") }] : [];
}

/** 2.x never sends a tool that it finds invalid, and says so only in its log. */
function judgeDroppedTools(log: string, baseline: string): Finding[] {
  const dropped = (text: string) => text.match(/(?<=Skipping invalid tool registration"? ).*/g) ?? [];
  const lines = beyond(dropped(log), dropped(baseline)).map((line) => quote(line, 300));
  return lines.length > 0 ? [{ observed: `the host dropped a tool as invalid: ${list(lines)}` }] : [];
}

const toolFaults = ({ name, schema }: ToolDefinition): string[] =>
  schemaFaults(schema).map((fault) => `the tool ${quote(name)} ${fault}`);

function schemaFaults(schema: unknown): string[] {
  if (!isSchema(schema) || schema.type !== "object")
    return ['has a schema whose type is not "object", which OpenAI and Anthropic refuse'];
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
