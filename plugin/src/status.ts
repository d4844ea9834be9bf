import { isQualified } from "./admission.js";
import { isTaskAgent } from "./agents.js";
import { explainHold } from "./bd/holds.js";
import { content } from "./content.js";
import type { Session } from "./context/sessions.js";
import { type Core, locate } from "./core.js";
import { isSamePlace } from "./paths.js";
import { skillName, skillPath } from "./skill.js";
import type { JsonObject } from "./values.js";

const unknown = "unknown";

const caveats = [
  "A matching description does not prove who owns a command.",
  "A visible `execute` tool does not prove that each operation is callable.",
];

/** The report of `oc-beads:status`. It runs the guard's probes and nothing else, so it never opens the store. */
export async function collectStatus(core: Core, id: string): Promise<JsonObject> {
  const place = await locate(core, id);
  const session = core.sessions.get(id);
  const last = session?.lastRequest;
  const [guard, commands, skill] = await Promise.all([
    typeof place === "string" ? { result: unknown, bd: unknown } : guardStatus(core),
    commandStatus(core),
    skillStatus(core),
  ]);
  return {
    plugin: content.version,
    host: { version: core.host.version ?? unknown, qualified: isQualified(core.host.version) },
    location: { directory: core.directory, session: typeof place === "string" ? place : "here" },
    options: core.options,
    switches: core.switches,
    guard,
    context: { registration: core.features.context, state: contextState(core, session) },
    typedOperations: core.features.typedOperations,
    lastRequest: last ? { agent: last.agent ?? unknown, capability: last.capability } : unknown,
    commands,
    skill,
    agents: core.features.agents,
    events: core.features.events,
    gaps: session?.recovery.gaps ?? unknown,
    ...(session?.recovery.moreGaps ? { moreGaps: true } : {}),
    caveats,
  };
}

async function guardStatus(core: Core): Promise<JsonObject> {
  const verdict = await core.guard.check(core.unloaded);
  const detail = verdict.result === "ready" ? undefined : explainHold(verdict);
  return { result: verdict.result, bd: verdict.version ?? unknown, detail };
}

function contextState(core: Core, session: Session | undefined): string {
  if (core.switches.BEADS_DISABLE_PRIME) return "off";
  return (
    session?.prime.state(isTaskAgent(core.options, session.lastRequest?.agent) ? "task-agent" : "primary") ?? unknown
  );
}

async function commandStatus(core: Core): Promise<JsonObject> {
  const registration = core.features.commands;
  const listed = await core.host.commands().catch(() => undefined);
  if (!listed) return { registration, missing: unknown, differing: unknown };
  const descriptions = new Map(listed.map(({ name, description }) => [name, description]));
  const present = content.commands.filter(({ name }) => descriptions.has(name));
  return {
    registration,
    missing: content.commands.filter((command) => !present.includes(command)).map(({ name }) => name),
    differing: present
      .filter(({ name, description }) => descriptions.get(name) !== description)
      .map(({ name }) => name),
  };
}

async function skillStatus(core: Core): Promise<JsonObject> {
  const registration = core.features.skill;
  const listed = await core.host.skills().catch(() => undefined);
  if (!listed) return { registration, presence: unknown };
  const skill = listed.find(({ id, name }) => id === skillName || name === skillName);
  if (!skill) return { registration, presence: "absent" };
  return { registration, presence: isSamePlace(skill.path, skillPath) ? "present" : "overridden", path: skill.path };
}
