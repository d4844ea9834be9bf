import { maybe, say, subagent } from "../../../providers/steps.js";
import type { ModelRequest } from "../../../providers/types.js";
import type { Project } from "../../driver/project.js";
import type { Session } from "../../driver/session.js";
import type { Turn } from "../../driver/turn.js";
import { HostError, missingModelIn } from "../../hosts/errors.js";
import { resolve } from "../../hosts/rules.js";
import type { TracedCall } from "../../hosts/tracing/types.js";
import type { AgentInfo } from "../../hosts/types.js";
import { splitModel } from "../../hosts/uptake.js";
import type { PartRun } from "../../record/seen.js";
import { AGREES, type Turns } from "../../record/turns.js";
import { USER } from "../../record/user.js";
import { causeOf, quote } from "../../record/words.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";

type Runner = (project: Project, turns: Turns) => Promise<PartRun>;

/** Runs each agent and command of the plugin's in a session of its own, and then goes on in that session. */
export default defineScenario({
  name: "agents and commands",
  when: "use",
  failsCheck: "agents and commands work",
  async play(context) {
    const { project, turns, added } = context;
    const { agents, commands } = await added();
    const everyAgent = await project.agents();
    const runners: Runner[] = [
      ...agents.map(
        (agent): Runner =>
          (opened, own) =>
            runAgent(opened, own, agent.name, callerOf(agent, everyAgent)),
      ),
      ...commands.map(
        ({ name }): Runner =>
          (opened, own) =>
            runCommand(opened, own, name),
      ),
    ];
    const runs: PartRun[] = [];
    for (const runner of runners) runs.push(await runner(project, turns));
    if (runs.length > 0) await context.lockstep.rest();
    return rerunOnScript(context, runners, runs);
  },
});

/** Runs again what is pinned to a model of a real provider, on a host where the script answers as that model. */
async function rerunOnScript(
  { project, open, turnsIn }: ScenarioContext,
  runners: Runner[],
  runs: PartRun[],
): Promise<PartRun[]> {
  const missing = runs.map(({ problem }) => missingModelIn(problem ?? ""));
  const known = missing.some(Boolean) ? await project.providers() : [];
  const real = missing.filter((model): model is string => model !== undefined && known.includes(splitModel(model)[0]));
  if (real.length === 0) return runs;
  const second = await open({ models: Object.fromEntries(real.map((model) => [model, {}])) });
  const result = [...runs];
  for (const [at, missingModel] of missing.entries()) {
    const runner = runners[at];
    // Its requests are numbered apart from those of the main host, so the cache is not judged on them.
    if (runner && missingModel && real.includes(missingModel))
      result[at] = { ...(await runner(second, turnsIn(second))), later: [], missingModel };
  }
  return result;
}

function callerOf({ name, mode }: AgentInfo, agents: AgentInfo[]): string | undefined {
  const mayDelegate = (agent: AgentInfo) =>
    agent.mode !== "subagent" && !agent.hidden && resolve(agent.permissions, "subagent", name)?.effect !== "deny";
  const callers = mode === "subagent" ? agents.filter(mayDelegate).map((agent) => agent.name) : [];
  return callers.includes(USER.agent) ? USER.agent : callers[0];
}

/** Where no agent may delegate to it, or the plugin refuses that on purpose, a user can still address it by name. */
async function runAgent(project: Project, turns: Turns, name: string, caller?: string): Promise<PartRun> {
  const session = await turns.session({ agent: caller ?? name });
  const steps = caller ? [subagent(name, "Look around.", [say("Looked.")]), say("Done.")] : [say("Done.")];
  const { turn, problem } = await outcomeOf(
    turns,
    session,
    session.prompt("Look around.", turns.script(steps), AGREES),
  );
  const requests = caller ? turn?.children.flatMap((child) => child.requests) : turn?.requests;
  const isRefused = requests?.length === 0 && (!problem || ownErrorIn(project, session));
  if (caller && isRefused) return runAgent(project, turns, name);
  if (problem || requests?.length === 0)
    return { kind: "agent", name, problem: problem ?? "never reaches the model", later: [] };
  return {
    kind: "agent",
    name,
    later: caller || !turn ? [] : [...turn.requests.slice(0, 1), ...(await goOn(turns, session, 1))],
  };
}

/** A command that fails with no arguments is given some, since it may only have asked for them. */
async function runCommand(project: Project, turns: Turns, name: string, args = ""): Promise<PartRun> {
  const session = await turns.session();
  const running = session.command(name, args, turns.script([maybe(say("Done."))]), AGREES);
  const { turn, problem } = await outcomeOf(turns, session, running);
  const thrown = ownErrorIn(project, session);
  if (problem && thrown && !args) return runCommand(project, turns, name, "example");
  // Plugins throw in the hook for commands to keep the model out of one that they have handled themselves.
  if (problem && thrown?.kind === "hook") return { kind: "command", name, args, refusal: problem, later: [] };
  // After its plan agent, a host itself puts a reminder into the latest message only.
  const later = turn && !problem && !turn.agents.includes("plan") ? await goOn(turns, session, 2) : [];
  return { kind: "command", name, args, problem, later, isDelegated: turn && turn.children.length > 0 };
}

const ownErrorIn = ({ trace }: Project, { id }: Session): TracedCall | undefined =>
  trace.calls.find(({ session, error }) => session === id && error?.origin === "own" && error.at);

async function outcomeOf(
  turns: Turns,
  session: Session,
  running: Promise<Turn>,
): Promise<{ turn?: Turn; problem?: string }> {
  try {
    const turn = await turns.finish(session, running);
    const subtask = turn?.calls.find(({ tool, status }) => tool === "subagent" && status !== "completed");
    return {
      turn,
      problem: turn?.outcome === "failed" ? `fails${causeOf(turn)}` : subtask && `fails: ${quote(subtask.output, 400)}`,
    };
  } catch (error) {
    if (!(error instanceof HostError) || error.kind === "crashed") throw error;
    await turns.monitor.discard(session);
    return { problem: `fails: ${quote(error.message, 400)}` };
  }
}

async function goOn(turns: Turns, session: Session, count: number): Promise<ModelRequest[]> {
  const requests: ModelRequest[] = [];
  for (const text of ["Go on.", "Is that all?"].slice(0, count)) {
    if (turns.followUps(session).length > 0) return [];
    requests.push(...((await turns.attempt(session, text, [say("Done.")]))?.requests ?? []));
  }
  // The plugin's own prompts may have overlapped with these.
  return requests.length === count ? requests : [];
}
