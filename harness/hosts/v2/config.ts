import type { AgentConfig, ProjectConfig, ProviderConfig, Rule } from "../types.js";
import { mapValues, remoteMcp, splitModel } from "../uptake.js";

const PACKAGES = { chat: "openai-compatible", responses: "openai/responses", messages: "anthropic", gemini: "google" };

export function formatConfig(config: ProjectConfig): Record<string, unknown> {
  const staged = config.plugins.map(({ spec, options = {} }) => ({ package: spec, options }));
  return {
    model: formatModel(config.model),
    providers: mapValues(config.providers, formatProvider),
    permissions: formatRules(config.permissions),
    agents: unlessEmpty(mapValues(config.agents, formatAgent)),
    commands: unlessEmpty(config.commands),
    snapshots: config.snapshots,
    ...config.raw,
    ...(config.todos && { experimental: { todo: true, ...(config.raw.experimental as object) } }),
    plugins: unlessEmpty([staged, config.raw.plugins ?? []].flat()),
    ...(config.mcp && { mcp: formatMcp(config.mcp, config.raw.mcp as { servers?: object } | undefined) }),
  };
}

export const formatRules = (rules: Rule[] = []): unknown[] | undefined =>
  unlessEmpty(rules.map(({ tool, pattern, effect }) => ({ action: tool, resource: pattern, effect })));

const formatMcp = (servers: Record<string, string>, raw?: { servers?: object }): unknown => ({
  ...raw,
  servers: { ...mapValues(servers, remoteMcp), ...raw?.servers },
});

// The host reports a model in this form, however it was written.
function formatModel(reference: string): unknown {
  const [providerID, model] = splitModel(reference);
  return { providerID, model };
}

function formatProvider({ url, dialect, chunkTimeoutMs, models }: ProviderConfig): unknown {
  return {
    package: `@opencode/ai/providers/${PACKAGES[dialect]}`,
    settings: { baseURL: url, apiKey: "assay", chunkTimeout: chunkTimeoutMs },
    models: mapValues(models, ({ context, output = 1000, nativeCompaction }) => ({
      limit: context ? { context, output } : undefined,
      settings: nativeCompaction ? { compaction: { type: "native" } } : undefined,
    })),
  };
}

function formatAgent({ prompt, model, permissions, ...agent }: AgentConfig): unknown {
  return { ...agent, system: prompt, model: model && formatModel(model), permissions: formatRules(permissions) };
}

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;
