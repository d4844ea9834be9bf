import { maybe, say, subagent } from "../../../../providers/steps.js";
import type { Project } from "../../../api/project.js";
import type { Session } from "../../../api/session.js";
import type { Turn } from "../../../api/turn.js";
import { HostError } from "../../../hosts/errors.js";
import type { AgentInfo } from "../../../hosts/types.js";
import { quote } from "../judges/words.js";
import { USER } from "./setting.js";
import { inTime, type Walk } from "./walk.js";

/** What a project offers its user. */
export interface Parts {
  agents: AgentInfo[];
  commands: { name: string; description?: string }[];
  skills: { name: string; path: string }[];
}

/** One agent or command that was run. `trouble` says why it did not. */
export interface Tried {
  title: string;
  trouble: string | undefined;
}

export async function listParts(project: Project): Promise<Parts> {
  const [agents, commands, skills] = await Promise.all([project.agents(), project.commands(), project.skills()]);
  return { agents, commands, skills };
}

/** The agents and commands that the baseline lacks or, for an agent, runs on another model. */
export function addedParts(parts: Parts, baseline: Parts): Parts {
  const isNew = (known: { name: string }[]) => (part: { name: string }) =>
    !known.some(({ name }) => name === part.name);
  const isChanged = (agent: AgentInfo) =>
    baseline.agents.some(({ name, model, hidden }) => name === agent.name && !hidden && model !== agent.model);
  return {
    agents: parts.agents.filter((agent) => isNew(baseline.agents)(agent) || isChanged(agent)),
    commands: parts.commands.filter(isNew(baseline.commands)),
    skills: parts.skills.filter(isNew(baseline.skills)),
  };
}

/** Runs each in a session of its own. The model only ever answers in words, so it calls none of the plugin's tools. */
export async function tryParts(walk: Walk, { agents, commands }: Omit<Parts, "skills">): Promise<Tried[]> {
  const tried: Tried[] = [];
  for (const { name, mode } of agents) {
    const isSubagent = mode === "subagent";
    const steps = isSubagent ? [subagent(name, "Look around.", [say("Looked.")]), say("Done.")] : [say("Done.")];
    const run = (session: Session) => session.prompt("Look around.", steps, { answers: "once" });
    const trouble = await troubleOf(walk, isSubagent ? USER.agent : name, run, (turn) =>
      agentTrouble(turn, isSubagent),
    );
    tried.push({ title: `the agent ${quote(name)}`, trouble });
  }
  for (const { name } of commands) {
    const run = (session: Session) => session.command(name, "", [maybe(say("Done."))], { answers: "once" });
    tried.push({
      title: `the command ${quote(`/${name}`)}`,
      trouble: await troubleOf(walk, undefined, run, failedSubtask),
    });
  }
  return tried;
}

async function troubleOf(
  walk: Walk,
  agent: string | undefined,
  run: (session: Session) => Promise<Turn>,
  inspect: (turn: Turn) => string | undefined,
): Promise<string | undefined> {
  const session = await walk.project.session({ agent });
  const since = walk.recording.events.length;
  try {
    const turn = await inTime("finish it", run(session));
    return turn.outcome === "failed" ? `fails${walk.causeOf(turn, since)}` : inspect(turn);
  } catch (error) {
    if (!(error instanceof HostError) || error.kind === "crashed") throw error;
    return `fails: ${quote(error.message, 400)}`;
  } finally {
    await walk.discard(session);
  }
}

function agentTrouble(turn: Turn, isSubagent: boolean): string | undefined {
  const requests = isSubagent ? turn.children.flatMap((child) => child.requests) : turn.requests;
  return failedSubtask(turn) ?? (requests.length > 0 ? undefined : "never reaches the model");
}

function failedSubtask({ calls }: Turn): string | undefined {
  const failed = calls.find(({ tool, status }) => tool === "subagent" && status !== "completed");
  return failed && `fails: ${quote(failed.output, 400)}`;
}
