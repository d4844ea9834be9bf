import { z } from "zod";
import type { DrivenHost } from "../driver.js";
import { HarnessError, onStatus } from "../errors.js";
import type { AgentInfo, Workspace } from "../types.js";
import { findIgnored } from "../uptake.js";
import type { Api } from "./api.js";
import { permissionsOf } from "./permissions.js";
import { listedPlugin, stateOf } from "./plugins.js";
import { providersOf } from "./providers.js";
import { questionsIn } from "./questions.js";
import { sessionsOf } from "./sessions.js";
import { toolsOf } from "./tools.js";
import type { Prompted } from "./transcript.js";
import { openWebUi } from "./web.js";

const sources = z.array(z.object({ type: z.string(), path: z.string().optional(), info: z.unknown().optional() }));
const described = z.object({ name: z.string(), description: z.string().optional() });
const agent = z.object({
  id: z.string(),
  mode: z.string(),
  hidden: z.boolean(),
  description: z.string().optional(),
  system: z.string().optional(),
  steps: z.number().optional(),
  request: z.object({ body: z.record(z.string(), z.unknown()).optional() }).optional(),
  model: z.object({ providerID: z.string(), id: z.string(), variant: z.string().optional() }).optional(),
  permissions: z.array(
    z.object({ action: z.string(), resource: z.string(), effect: z.enum(["allow", "ask", "deny"]) }),
  ),
});

export function openWorkspace(host: DrivenHost, directory: string): Workspace {
  const location = `location[directory]=${encodeURIComponent(directory)}`;
  const api: Api = {
    host,
    directory,
    location,
    get: async (route, schema, options) =>
      (await host.connection.call(route, z.object({ data: schema }), options)).data as never,
    send: (route, options) => host.connection.call(route, z.unknown(), options),
  };
  const prompts = new Map<string, Prompted>();
  const sessions = sessionsOf(api, prompts);

  // Lists do not wait for a project's plugins. A command does, and one that does not exist has no effect.
  async function barrier(deadlineMs?: number): Promise<void> {
    const body = { name: "assay-no-such-command", text: "" };
    await api
      .send(`POST /api/session/${await sessions.spare(deadlineMs)}/command`, { body, deadlineMs })
      .catch(onStatus(404, null));
  }

  async function ignoredOf(written: Record<string, unknown>): Promise<string[]> {
    const found = await host.connection.call(`GET /api/config?${location}`, sources);
    const foreign = found.find(({ path }) => path && !path.startsWith(`${host.sandbox.root}/`));
    if (foreign)
      throw new HarnessError(
        `The host loaded ${foreign.path}, from outside its sandbox. Set ASSAY_SANDBOX to a folder with no OpenCode config above it.`,
      );
    const path = host.env.OPENCODE_CONFIG_CONTENT ? undefined : `${directory}/opencode.json`;
    const document = found.findLast((source) => source.type === "document" && source.path === path);
    return findIgnored(written, document?.info);
  }

  async function release(deadlineMs?: number): Promise<void> {
    // With a session at work the host would put the clean-up off.
    await sessions.stopAll();
    await api.send(`DELETE /api/debug/location?${location}`, { deadlineMs });
  }

  return {
    async boot(written, deadlineMs) {
      await barrier(deadlineMs);
      return ignoredOf(written);
    },
    // The host watches the file, and announces that it has read it again.
    async reload(written) {
      const matches = ({ type, directory: where }: { type: string; directory?: string }): boolean =>
        type === "config.updated" && where === directory;
      await host.connection.until("reload its config", { matches }, async () => {});
      await barrier();
      return ignoredOf(written);
    },
    release,
    async plugins(configured) {
      const listed = await api.get(`GET /api/plugin?${location}`, z.array(listedPlugin));
      return configured.map((plugin) => stateOf(plugin, listed, host.output.read("stderr")));
    },
    commands: () => api.get(`GET /api/command?${location}`, z.array(described)),
    agents: async () => (await api.get(`GET /api/agent?${location}`, z.array(agent))).map(describeAgent),
    async skills() {
      const all = await api.get(
        `GET /api/skill?${location}`,
        z.array(described.extend({ id: z.string(), path: z.string(), content: z.string() })),
      );
      return all.map(({ id, ...skill }) => ({ ...skill, name: id }));
    },
    mcpServers: async () => (await api.get(`GET /api/mcp?${location}`, z.array(described))).map(({ name }) => name),
    questionsIn: (event) => questionsIn(event, api),
    tools: toolsOf(api),
    sessions,
    providers: providersOf(api, barrier),
    permissions: permissionsOf(api, prompts, sessions.projectId),
    web: (page, id) => openWebUi(page, host, sessions, id),
  };
}

function describeAgent({ id, system, model, permissions, request, ...rest }: z.infer<typeof agent>): AgentInfo {
  const rules = permissions.map(({ action, resource, effect }) => ({ tool: action, pattern: resource, effect }));
  return {
    ...rest,
    name: id,
    prompt: system,
    model: model && `${model.providerID}/${model.id}${model.variant ? `#${model.variant}` : ""}`,
    rules,
    permissions: rules,
    options: request?.body ?? {},
  };
}
