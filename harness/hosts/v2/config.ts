import type { AgentConfig, ProjectConfig, ProviderConfig, Rule } from "../types.js";
import { mapValues, splitModel } from "../uptake.js";

const PACKAGES = { chat: "openai-compatible", responses: "openai/responses", messages: "anthropic" };

export function spellConfig(config: ProjectConfig): Record<string, unknown> {
  return {
    model: spellModel(config.model),
    providers: mapValues(config.providers, spellProvider),
    permissions: spellRules(config.permissions),
    agents: unlessEmpty(mapValues(config.agents, spellAgent)),
    commands: unlessEmpty(config.commands),
    plugins: unlessEmpty(config.plugins.map(({ spec, options = {} }) => ({ package: spec, options }))),
    ...config.raw,
  };
}

export const spellRules = (rules: Rule[] = []): unknown[] | undefined =>
  unlessEmpty(rules.map(({ tool, pattern, effect }) => ({ action: tool, resource: pattern, effect })));

// The host reports a model in this form, however it was written.
function spellModel(reference: string): unknown {
  const [providerID, model] = splitModel(reference);
  return { providerID, model };
}

function spellProvider({ url, dialect, chunkTimeoutMs, models }: ProviderConfig): unknown {
  return {
    package: `@opencode/ai/providers/${PACKAGES[dialect]}`,
    settings: { baseURL: url, apiKey: "assay", chunkTimeout: chunkTimeoutMs },
    models: mapValues(models, ({ context, output = 1000, nativeCompaction }) => ({
      limit: context ? { context, output } : undefined,
      settings: nativeCompaction ? { compaction: { type: "native" } } : undefined,
    })),
  };
}

function spellAgent({ prompt, model, permissions, ...agent }: AgentConfig): unknown {
  return { ...agent, system: prompt, model: model && spellModel(model), permissions: spellRules(permissions) };
}

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;
