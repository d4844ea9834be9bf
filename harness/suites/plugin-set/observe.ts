import { inject } from "vitest";
import { type Fixtures, type ModelRequest, type Project, say } from "../../index.js";
import { paramsSchema } from "../plugin/params.js";
import { userSetting } from "../plugin/user.js";
import type { Seen } from "./effects.js";

/** The keys of a request's body that hold the conversation, in any dialect. The others are its settings. */
const CONTENT_KEYS = ["messages", "input", "system", "instructions", "tools"];

/** Opens a project with these plugins of the set, and plays one turn. */
export async function observe({ open, blocked }: Fixtures, subject: string[]): Promise<Seen> {
  const { root, params: given } = inject("assay");
  const params = paramsSchema.parse(given);
  const { host, ...setting } = userSetting(root, params);
  const needsOwnHost = params.bin.length + Object.keys({ ...host?.env, ...host?.home }).length > 0;
  const project = await open({ ...setting, host: needsOwnHost ? host : undefined, subject, trace: true });
  project.tolerate({ malformed: true });
  const unloaded = (await project.plugins()).find(({ name, status }) => subject.includes(name) && status !== "active");
  if (unloaded) blocked(`${unloaded.name} does not load in this set, which "loads" reports.`);
  const session = await project.session();
  await session.prompt("Say hello.", [say("Hello.")]);
  const request = project.requests.find(({ purpose, session: id }) => purpose === "turn" && id === session.id);
  if (!request) return blocked(`The model got no request with ${subject.join(" + ")}, which "keeps the turn" reports.`);
  const seen = await describe(project, request);
  await project.unload();
  return seen;
}

async function describe(project: Project, request: ModelRequest): Promise<Seen> {
  const [tools, commands, agents] = await Promise.all([project.tools(request), project.commands(), project.agents()]);
  const named = (kind: string, parts: { name: string }[]) => parts.map(({ name }) => `${kind} "${name}"`);
  const settings = [
    ...Object.entries(request.body).flatMap(([key, value]) =>
      CONTENT_KEYS.includes(key) ? [] : [[`the request's ${key}`, value]],
    ),
    ...agents.flatMap(({ name, model, permissions }) => [
      [`the model of the agent "${name}"`, model],
      ...permissions.map(({ tool, pattern, effect }) => [
        `the rule for ${tool} "${pattern}" of the agent "${name}"`,
        effect,
      ]),
    ]),
  ];
  return {
    names: [...named("tool", tools), ...named("command", commands), ...named("agent", agents)],
    ownTools: named(
      "tool",
      project.trace.registered.filter(({ kind }) => kind === "tool"),
    ),
    settings: Object.fromEntries(
      settings.flatMap(([key, value]) => (value === undefined ? [] : [[key, JSON.stringify(value)]])),
    ),
    text: request.text,
  };
}
