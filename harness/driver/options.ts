import { z } from "zod";
import type { Service } from "../../providers/index.js";
import type { Dialect, McpTools } from "../../providers/types.js";
import type { HostSetup } from "../hosts/host.js";
import type { Credential } from "../hosts/providers.js";
import { effects } from "../hosts/rules.js";
import { permissionName } from "../hosts/tool-names.js";
import type { AgentConfig, CommandConfig, ModelConfig, ProjectConfig, Rule, StagedPlugin } from "../hosts/types.js";
import { splitModel } from "../hosts/uptake.js";
import type { Files } from "../sandbox/tree.js";

/** A plugin beside the subject: a file or a package's folder, from the config's folder, or its source. */
export type ExtraPlugin =
  | string
  | URL
  | (({ path: string | URL } | { source: string }) & {
      options?: Record<string, unknown>;
      /** Lists it before the subject. */
      first?: boolean;
    });

/** What a project's config says. `reconfigure` takes the same. */
export interface Settings {
  /** In order. The last rule that matches wins. */
  permissions?: Rule[];
  agents?: Record<string, AgentConfig>;
  commands?: Record<string, CommandConfig>;
  /** Scripted models beside `assay/m`, by `name` or `provider/name`. The models of one provider share a dialect. */
  models?: Record<string, ModelConfig & { dialect?: Dialect }>;
  model?: string;
  /** How long the host waits for the next chunk of a stream. */
  chunkTimeoutMs?: number;
  /** Has the host take the snapshots of files that `session.undo()` needs. They slow each turn. */
  snapshots?: boolean;
  /** Offers the tool `todowrite` on 2.x too, where it is experimental. */
  todos?: boolean;
  /** With false the suite's subject is left out. A suite that loads several takes a list of those to keep. */
  subject?: boolean | string[];
  /** The subject's options, over those of the suite. */
  options?: Record<string, unknown>;
  plugins?: ExtraPlugin[];
  /** Further keys, in the host's own spelling. */
  config?: Record<string, unknown>;
}

/** What a guard would fail the case for. The ledger records each that is set. */
export interface Expectations {
  loadFailure?: boolean;
  ignoredConfig?: boolean;
  extraRequests?: boolean;
  unusedSteps?: boolean;
  leftovers?: boolean;
  hostFailure?: boolean;
  /** Requests to host names that have no service. */
  unknownHosts?: boolean;
}

export interface OpenOptions extends Settings {
  files?: Files;
  /** A folder to copy into the project, from the config's folder. */
  from?: string | URL;
  /** MCP servers, by name. `call("<server>_<tool>")` reaches their tools. */
  mcp?: Record<string, McpTools>;
  /** The name of the project's folder. */
  name?: string;
  /** Gives the project an empty Beads tracker. */
  beads?: boolean;
  /** What answers the requests that leave the host, by host name, `*.domain` or `*`. */
  services?: Record<string, Service>;
  /** Made-up keys or tokens for the host's own store, by provider. Even `{}` turns the host's own providers on. */
  credentials?: Record<string, Credential>;
  /** Gives the project a host of its own. */
  host?: Omit<HostSetup, "builtInProviders"> & {
    /** Files for a folder that is first on PATH, and for the folder above the project. */
    bin?: Files;
    ancestor?: Files;
    /** Paths of this machine that the host may read. */
    readable?: string[];
    /** Starts it in the project's folder, as a user of the terminal UI does. */
    inProject?: boolean;
  };
  /** Opens it on the host of this other project, and so with that one's `host` options. */
  beside?: { directory: string };
  /** With false the project's folder is no git repository. */
  git?: boolean;
  /** Records each call that the host makes into the subject, in `project.trace`. */
  trace?: boolean;
  /** Traces the subject on a host of its own, so that `project.rest()` can bring its timers forward. */
  clock?: boolean;
  /** For the project's start and its release. A function gets the time that the host took to start. */
  deadlineMs?: number | ((hostStartMs: number) => number);
  expects?: Expectations;
}

// One line or both would silently ignore a rule under another name of its tool.
export const rules = z.array(
  z.strictObject({
    tool: z.string().refine((tool) => permissionName(tool) === tool, {
      error: ({ input }) => `Write "${permissionName(String(input))}"`,
    }),
    pattern: z.string(),
    effect: z.enum(effects),
  }),
);

const anyOf = (keys: string): z.ZodObject =>
  z.strictObject(Object.fromEntries(keys.split(" ").map((key) => [key, z.unknown().optional()])));

// The hosts replace any other character, and the tool's name would not be the one that the case calls.
const mcpName = z.string().regex(/^[\w-]+$/);
const byMcpName = (value: z.ZodType): z.ZodType =>
  z.record(mcpName, value, {
    error: ({ code }) => (code === "invalid_key" ? 'Use only letters, digits, "_" and "-" in this name' : undefined),
  });
const mcpTool = z.union([z.function(), anyOf("description schema").extend({ run: z.function() })], {
  error: "Give a function, or { description, schema, run }",
});

const HOST_NAME = /^(\*|(\*\.)?[a-z\d_-]+(\.[a-z\d_-]+)*)$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0)(:|$)/i;

const services = z.record(z.string(), z.unknown()).superRefine((all, context) => {
  for (const [name, service] of Object.entries(all)) {
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: [name], message });
    if (LOOPBACK.test(name)) refuse("Loopback addresses are not played. Start a server in the case instead");
    else if (!HOST_NAME.test(name))
      refuse('Write a host name alone, such as "api.example.com": no scheme, port or path');
    else if (typeof service !== "function") refuse("A service is a function from a Request to a Response");
  }
});

const credential = z.union(
  [
    z.string().min(1),
    z.strictObject({
      access: z.string(),
      refresh: z.string(),
      expires: z.int().nonnegative(),
      accountId: z.string().optional(),
      method: z.string().optional(),
    }),
  ],
  { error: "Give a key as a string, or OAuth tokens as { access, refresh, expires }" },
);

// Cases are not type-checked when they run, and a mistyped key would be a rule that silently does not apply.
const openOptions = anyOf(
  "commands models model chunkTimeoutMs snapshots todos subject options plugins config files from name beads beside git trace clock deadlineMs",
).extend({
  permissions: rules.optional(),
  agents: z
    .record(z.string(), anyOf("mode description prompt model steps").extend({ permissions: rules.optional() }))
    .optional(),
  mcp: byMcpName(byMcpName(mcpTool)).optional(),
  host: anyOf("env args home config bin ancestor readable inProject").optional(),
  expects: anyOf("loadFailure ignoredConfig extraRequests unusedSteps leftovers hostFailure unknownHosts").optional(),
  services: services.optional(),
  credentials: z.record(z.string().min(1), credential).optional(),
});

export const sessionOptions = anyOf("agent model title").extend({ permissions: rules.optional() });

export function whyInvalid(options: unknown, schema: z.ZodType = openOptions): string | undefined {
  const parsed = schema.safeParse(options);
  return parsed.success ? undefined : z.prettifyError(parsed.error).replaceAll("\n", " ");
}

export const isFirst = (plugin: ExtraPlugin): boolean =>
  typeof plugin === "object" && "first" in plugin && plugin.first === true;

export const qualifyModel = (model: string): string => (model.includes("/") ? model : `assay/${model}`);

export function toConfig(settings: Settings, url: string, dialect: Dialect, plugins: StagedPlugin[]): ProjectConfig {
  const providers: ProjectConfig["providers"] = {};
  for (const [reference, { dialect: own, ...model }] of Object.entries({ m: {}, ...settings.models } as NonNullable<
    Settings["models"]
  >)) {
    const [provider, name] = splitModel(qualifyModel(reference));
    const models = { ...providers[provider]?.models, [name]: model };
    const { chunkTimeoutMs } = settings;
    providers[provider] = { url, dialect: own ?? providers[provider]?.dialect ?? dialect, chunkTimeoutMs, models };
  }
  const agents = Object.entries(settings.agents ?? {}).map(([name, agent]) => [
    name,
    { ...agent, model: agent.model && qualifyModel(agent.model) },
  ]);
  return {
    model: qualifyModel(settings.model ?? "m"),
    providers,
    permissions: settings.permissions ?? [],
    agents: Object.fromEntries(agents),
    commands: settings.commands ?? {},
    plugins,
    snapshots: settings.snapshots,
    todos: settings.todos,
    raw: settings.config ?? {},
  };
}
