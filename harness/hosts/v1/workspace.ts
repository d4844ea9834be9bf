import { z } from "zod";
import type { DrivenHost } from "../driver.js";
import { HostError } from "../errors.js";
import { fromV1Name } from "../tool-names.js";
import type { AgentInfo, HostEvent, Workspace } from "../types.js";
import { findIgnored } from "../uptake.js";
import type { Api } from "./api.js";
import { permissionsOf } from "./permissions.js";
import { type LoadEvidence, loadError, stateOf, witnessLine } from "./plugins.js";
import { providersOf } from "./providers.js";
import { questionsIn } from "./questions.js";
import { sessionsOf } from "./sessions.js";

const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const described = z.object({ name: z.string(), description: optional(z.string()) });
const agent = described.extend({
  mode: z.string(),
  hidden: optional(z.boolean()),
  prompt: optional(z.string()),
  steps: optional(z.number()),
  options: z.record(z.string(), z.unknown()).default({}),
  model: optional(z.object({ providerID: z.string(), modelID: z.string() })),
  permission: z.array(
    z.object({ permission: z.string(), pattern: z.string(), action: z.enum(["allow", "ask", "deny"]) }),
  ),
});
const toast = z.object({ title: z.string().optional(), message: z.string(), variant: z.string().default("info") });

let boots = 0;

export function openWorkspace(host: DrivenHost, directory: string): Workspace {
  const api: Api = (route, schema, options) =>
    host.connection.call(`${route}?directory=${encodeURIComponent(directory)}`, schema, options);
  const declined = new Set<string>();
  const sessions = sessionsOf(host, api, directory, declined);
  let evidence: LoadEvidence = { imported: [], errorEvents: [], log: "" };

  async function boot(written: Record<string, unknown>, deadlineMs?: number): Promise<string[]> {
    const errorEvents: string[] = [];
    const listen = (event: HostEvent): void => {
      if (event.type !== "session.error" || event.directory !== directory) return;
      const failure = loadError.safeParse(event.data);
      if (failure.success) errorEvents.push(failure.data.error.data.message);
    };
    const since = host.output.read("stderr").length;
    host.connection.events.on("event", listen);
    try {
      const reported = await api("GET /config", z.unknown(), { deadlineMs });
      const imported = written.plugin && !host.isPure ? await readWitness() : [];
      evidence = { imported, errorEvents, log: host.output.read("stderr").slice(since) };
      return findIgnored({ ...written, plugin: undefined }, reported);
    } catch (error) {
      if (error instanceof HostError && error.status === 400) return [error.message];
      throw error;
    } finally {
      // A load error is published before the witness runs, but travels on another socket.
      setImmediate(() => host.isAlive && host.connection.events.off("event", listen));
    }
  }

  // The log is written in order, so once this marker shows, no load error can still be on its way.
  async function readWitness(): Promise<string[]> {
    const message = `assay-loaded ${++boots} end`;
    await api("POST /log", z.unknown(), { body: { service: "assay", level: "info", message } });
    await host.connection.within("load its plugins", undefined, (signal) =>
      host.output.find("stderr", new RegExp(message), signal),
    );
    const [, found] = [...host.output.read("stderr").matchAll(witnessLine(directory))].at(-1) ?? [];
    return found?.split(",").map(decodeURIComponent) ?? [];
  }

  // The route answers before the work is done.
  async function release(deadlineMs?: number): Promise<void> {
    const matches = (event: HostEvent): boolean =>
      event.type === "server.instance.disposed" && event.directory === directory;
    await host.connection.until("release the project", { matches, deadlineMs }, () =>
      api("POST /instance/dispose", z.unknown(), { deadlineMs }),
    );
  }

  return {
    boot,
    release,
    async reload(written) {
      await release();
      return boot(written);
    },
    plugins: async (configured) => configured.map((plugin) => stateOf(plugin, evidence)),
    async commands() {
      const all = await api("GET /command", z.array(described.extend({ source: optional(z.string()) })));
      return all.filter(({ source }) => source !== "skill").map(({ name, description }) => ({ name, description }));
    },
    agents: async () => (await api("GET /agent", z.array(agent))).map(describeAgent),
    async skills() {
      const all = await api("GET /skill", z.array(described.extend({ location: z.string(), content: z.string() })));
      return all.map(({ location, ...skill }) => ({ ...skill, path: location }));
    },
    mcpServers: async () => Object.keys(await api("GET /mcp", z.record(z.string(), z.unknown()))),
    questionsIn: (event) => questionsIn(event, api),
    toastIn: ({ type, data }) => (type === "tui.toast.show" ? toast.safeParse(data).data : undefined),
    // 1.x has no code mode, and a prompt waits for the MCP servers by itself.
    tools: {
      offeredIn: async ({ tools }) => tools.map((tool) => ({ ...tool, name: fromV1Name(tool.name), codeMode: false })),
      route: async (call) => call,
      awaitMcp: async () => {},
    },
    sessions,
    providers: providersOf(host, api),
    permissions: permissionsOf(api, declined),
  };
}

function describeAgent({ permission, model, hidden = false, ...rest }: z.infer<typeof agent>): AgentInfo {
  const rules = permission.map((rule) => ({ tool: rule.permission, pattern: rule.pattern, effect: rule.action }));
  return {
    ...rest,
    hidden,
    model: model && `${model.providerID}/${model.modelID}`,
    rules,
    permissions: rules.map((rule) => ({ ...rule, tool: fromV1Name(rule.tool) })),
  };
}
