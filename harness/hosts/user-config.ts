import type { Line } from "./features.js";
import { mapValues } from "./uptake.js";
import { v1 } from "./v1/driver.js";
import { v2 } from "./v2/driver.js";

/** The global config folder, from HOME. */
export const CONFIG_FOLDER = ".config/opencode";

/** The files of the host's database, from HOME. 2.x keeps the stored keys in it. */
export const DATABASE = /^\.local\/share\/opencode\/opencode[^/]*\.db(-\w+)?$/;

/** What a user keeps in a global config file. */
export interface UserConfig {
  /** One with an `endpoint` speaks the chat dialect. The others are the host's own. */
  providers?: Record<string, { endpoint?: { baseURL: string; apiKey: string }; model: string }>;
  /** By name: the template. */
  commands?: Record<string, string>;
  /** The names of MCP servers, which are switched off so that nothing is started. */
  mcp?: string[];
  /** The spec of a plugin that the project lists too. Only 1.x drops such an entry, and does not try to install it. */
  alsoListed?: string;
}

/** The keys of the global config that assay gives each host of a line. */
export const globalConfigOf = (line: Line): Record<string, unknown> => (line === 1 ? v1 : v2).globalConfig;

/** In a line's own spelling. */
export function formatUserConfig(line: Line, config: UserConfig): Record<string, unknown> {
  const { providers, commands, mcp, alsoListed } = config;
  const templates = commands && mapValues(commands, (template) => ({ template }));
  const servers = (off: object) =>
    mcp && Object.fromEntries(mcp.map((name) => [name, { type: "local", command: ["true"], ...off }]));
  const formatProviders = (custom: (endpoint: object) => object) =>
    providers &&
    mapValues(providers, ({ endpoint, model }) => ({ ...(endpoint && custom(endpoint)), models: { [model]: {} } }));
  if (line === 1) {
    const provider = formatProviders((options) => ({ npm: "@ai-sdk/openai-compatible", options }));
    const plugin = alsoListed && [alsoListed];
    return { $schema: v1.globalConfig.$schema, plugin, provider, command: templates, mcp: servers({ enabled: false }) };
  }
  return {
    providers: formatProviders((settings) => ({ package: "@opencode/ai/providers/openai-compatible", settings })),
    commands: templates,
    mcp: mcp && { servers: servers({ disabled: true }) },
  };
}
