import { join } from "node:path";
import { LOG_TAGGER_FILE } from "../logs.js";
import { toV1Name } from "../tool-names.js";
import type { AgentConfig, ProjectConfig, ProviderConfig, Rule } from "../types.js";
import { mapValues, remoteMcp } from "../uptake.js";
import { WITNESS_FILE } from "./plugins.js";

/** The host rewrites a config file that lacks this. */
export const SCHEMA = "https://opencode.ai/config.json";

const PACKAGES = {
  chat: "@ai-sdk/openai-compatible",
  responses: "@ai-sdk/openai",
  messages: "@ai-sdk/anthropic",
  gemini: "@ai-sdk/google",
};

export function formatConfig(config: ProjectConfig, root: string): Record<string, unknown> {
  const staged = config.plugins.map(({ spec, options }) => (options ? [spec, options] : spec));
  const plugins = [staged, config.raw.plugin ?? []].flat();
  return {
    $schema: SCHEMA,
    model: config.model,
    enabled_providers: config.builtInProviders ? undefined : Object.keys(config.providers),
    provider: mapValues(config.providers, formatProvider),
    permission: formatRules(config.permissions),
    agent: mapValues(config.agents, formatAgent),
    command: config.commands,
    snapshot: config.snapshots,
    ...config.raw,
    plugin:
      plugins.length > 0 || config.hasOwnPlugins
        ? [`file://${join(root, LOG_TAGGER_FILE)}`, ...plugins, `file://${join(root, WITNESS_FILE)}`]
        : undefined,
    ...(config.mcp && { mcp: { ...mapValues(config.mcp, remoteMcp), ...(config.raw.mcp as object) } }),
  };
}

function formatProvider({ url, dialect, chunkTimeoutMs, models }: ProviderConfig): unknown {
  return {
    npm: PACKAGES[dialect],
    options: { baseURL: url, apiKey: "assay", chunkTimeout: chunkTimeoutMs },
    models: mapValues(models, ({ context, output = 1000 }) => ({
      limit: context ? { context, output } : undefined,
      // Without this the host would put an error in the place of each attachment.
      modalities: { input: ["text", "image", "pdf"], output: ["text"] },
    })),
  };
}

function formatAgent({ permissions = [], ...agent }: AgentConfig): unknown {
  return { ...agent, permission: formatRules(permissions) };
}

/** 1.x keeps rules as a map of maps, whose key order is the rule order. Not every list has such a form. */
function formatRules(rules: Rule[]): Record<string, Record<string, string>> | undefined {
  const effective = rules.filter((rule, index) => !rules.slice(index + 1).some((later) => isSame(rule, later)));
  const formatted: Record<string, Record<string, string>> = {};
  for (const { tool, pattern, effect } of effective) {
    formatted[toV1Name(tool)] = { ...formatted[toV1Name(tool)], [pattern]: effect };
  }
  const asRead = Object.entries(formatted).flatMap(([tool, map]) => Object.keys(map).map((key) => `${tool} ${key}`));
  const place = ({ tool, pattern }: Rule): number => asRead.indexOf(`${toV1Name(tool)} ${pattern}`);
  for (const [index, rule] of effective.entries()) {
    const overtaken = effective.slice(index + 1).find((later) => mayOverlap(rule, later) && place(later) < place(rule));
    if (!overtaken) continue;
    throw new Error(
      `A 1.x config cannot keep the rule ${JSON.stringify(overtaken)} after ${JSON.stringify(rule)}. ` +
        "Put the rules for one tool together and use no pattern that is a number, or give the rules to the session.",
    );
  }
  return effective.length > 0 ? formatted : undefined;
}

const isSame = (one: Rule, other: Rule): boolean => one.tool === other.tool && one.pattern === other.pattern;
const mayOverlap = (one: Rule, other: Rule): boolean => one.tool === other.tool || /[*?]/.test(one.tool + other.tool);
