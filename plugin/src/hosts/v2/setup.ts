import { admitHost } from "../../admission.js";
import { createCore, type Host } from "../../core.js";
import { createLog } from "../../log.js";
import { Prompts } from "../../operations/prompt.js";
import { readOptions } from "../../options.js";
import type { Activation } from "./activation.js";
import { registerAgents } from "./agents.js";
import type { Context, Registration } from "./api.js";
import { registerCommands } from "./commands.js";
import { Compactions } from "./compactions.js";
import { followEvents } from "./events.js";
import { registerRequests } from "./requests.js";
import { createSkill } from "./skill.js";
import { registerTools } from "./tools.js";
import { followWorkspace } from "./workspace.js";

export async function setup(ctx: Context): Promise<(() => Promise<void>) | undefined> {
  // 1.x calls `setup` too, after `server`, with a context that has neither.
  if (!ctx.app && !ctx.session) return undefined;
  const { directory } = ctx.location;
  if (!directory) throw new Error("The host gave oc-beads no directory to work in.");
  const log = createLog(directory, (line) => console.warn(line));
  const options = readOptions(ctx.options, log);
  if (!admitHost(ctx.app?.version, options, log)) return undefined;

  const project = ctx.location.project?.directory ?? directory;
  const core = createCore({ directory, project, options, log, host: hostOf(ctx) });
  const registrations: Registration[] = [];
  const keep = async (registration: Promise<Registration>) => void registrations.push(await registration);
  const activation = { ctx, core, prompts: new Prompts(), compactions: new Compactions(), keep };
  try {
    await register(activation);
  } catch (error) {
    await cleanUp(activation, registrations).catch(() => {});
    throw error;
  }
  let cleaning: Promise<void> | undefined;
  return () => (cleaning ??= cleanUp(activation, registrations));
}

async function register(activation: Activation): Promise<void> {
  const skill = createSkill(activation);
  await registerRequests(activation);
  await registerTools(activation);
  await registerCommands(activation);
  await registerAgents(activation);
  await followWorkspace(activation);
  await skill.register();
  await followEvents(activation, skill.reconcile);
}

async function cleanUp({ core, prompts }: Activation, registrations: Registration[]): Promise<void> {
  core.unload();
  await prompts.settled();
  const outcomes = await Promise.allSettled(registrations.map(async (registration) => registration.dispose()));
  const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  if (errors.length === 0) return;
  const message = `${errors.length} of ${outcomes.length} registrations could not be removed.`;
  core.log.once("cleanup-failed", message);
  throw new AggregateError(errors, `oc-beads: ${message}`);
}

function hostOf(ctx: Context): Host {
  return {
    version: ctx.app?.version,
    async session(sessionID) {
      const { location, parentID } = await ctx.session.get({ sessionID });
      return { directory: location.directory, parent: parentID };
    },
    commands: async () => (await ctx.command.list()).data,
    skills: async () => (await ctx.skill.list()).data,
  };
}
