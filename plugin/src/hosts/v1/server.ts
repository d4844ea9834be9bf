import { admitHost } from "../../admission.js";
import { createCore, type Host } from "../../core.js";
import { createLog } from "../../log.js";
import { readOptions } from "../../options.js";
import { addAgents } from "./agents.js";
import { type Client, dataOf, type Hooks, type ServerInput } from "./api.js";
import { createCommands } from "./commands.js";
import { createEvents } from "./events.js";
import { requestHooks } from "./requests.js";
import { addSkill } from "./skill.js";
import { createTools } from "./tools.js";

// A location's plugins share one client. The mark on it keeps a second entry, or a second copy, from activating.
const active = Symbol.for("oc-beads.active");

export async function server(input: ServerInput, given?: unknown): Promise<Partial<Hooks>> {
  const { client, directory, worktree = directory } = input;
  if (!directory) throw new Error("The host gave oc-beads no directory to work in.");
  if (active in client) return {};
  const log = createLog(directory, (message) =>
    client.app.log({ body: { service: "oc-beads", level: "warn", message } }),
  );
  const options = readOptions(given, log);
  const version = await versionOf(client);
  if (!admitHost(version, options, log)) return {};
  Reflect.set(client, active, true);

  const core = createCore({ directory, project: worktree, options, log, host: hostOf(client, version) });
  const commands = createCommands(core);
  const events = createEvents(core);
  const tools = createTools(core, client);
  return {
    ...requestHooks(core, client),
    ...tools.hooks,
    async config(config) {
      commands.add(config);
      addAgents(core, config);
      await addSkill(core, config);
    },
    "command.execute.before": commands.rewrite,
    "tool.execute.after": events.afterTool,
    "chat.message": async () => commands.noteCollisions(),
    async event({ event }) {
      tools.onEvent(event);
      events.onEvent(event);
    },
    async dispose() {
      core.unload();
      Reflect.deleteProperty(client, active);
    },
  };
}

// The project's own routes do not answer until `server` has returned, so only a global one can be asked.
async function versionOf(client: Client): Promise<string | undefined> {
  const health = () => client._client.get<{ version?: unknown }>({ url: "/global/health" });
  const version = (await dataOf(health).catch(() => undefined))?.version;
  return typeof version === "string" ? version : undefined;
}

function hostOf(client: Client, version: string | undefined): Host {
  return {
    version,
    async session(id) {
      const { directory, parentID } = await dataOf(() => client.session.get({ path: { id } }));
      return { directory, parent: parentID };
    },
    commands: () => dataOf(() => client.command.list()),
    async skills() {
      const skills = await dataOf(() => client._client.get<{ name: string; location: string }[]>({ url: "/skill" }));
      return skills.map(({ name, location }) => ({ name, path: location }));
    },
  };
}
