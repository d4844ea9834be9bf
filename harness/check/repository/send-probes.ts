import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../../components/paths.js";
import { builtInAgents } from "../../hosts/definitions.js";
import { nameOn, permissionName } from "../../hosts/tool-names.js";
import type { Call, Files, Fixtures, Project, Rule, Step, Turn } from "../../index.js";
import { call, maybe, read, say, shell, skill, subagent, together, write } from "../../index.js";
import { itemsOf, type OpenRepository, openRepository } from "./open.js";
import { OUTSIDE, type ProbeCall } from "./probe-calls.js";

type ProbeOutcome = Rule["effect"] | `error: ${string}`;

/** An agent without rules of its own. */
export const PLAIN_AGENT = "assay-plain";

/** What came of an agent's probes. */
export interface ProbeResults {
  /** How the agent's own rules decided each probe that had completed in the control, where everything was allowed. */
  decisions: Map<ProbeCall, ProbeOutcome>;
  /** The tools on offer in the control, and under the agent's own rules. */
  offered: { control: string[]; own: string[] };
}

const allow = (tool: string): Rule => ({ tool, pattern: "*", effect: "allow" });

/** Opens the files with whatever the probes need to call on, and makes sure that no command line can run. */
export async function openForProbes(fixtures: Fixtures, probes: ProbeCall[]): Promise<OpenRepository> {
  const repository = await openRepository(fixtures, { kind: "agent", files: placeholderFiles(fixtures, probes) });
  const session = await (await repository.project()).session({ agent: PLAIN_AGENT, permissions: [allow("*")] });
  const { calls } = await session.prompt("Probe.", [shell("echo $((6 * 7))"), say("Done.")]);
  if (!calls[0]?.output.includes("$((6 * 7))"))
    fixtures.blocked("The host's shell could not be made inert, so no probe was sent.");
  return repository;
}

function placeholderFiles(fixtures: Fixtures, probes: ProbeCall[]): Files {
  const taken = (kind: "agent" | "skill", name: string) =>
    itemsOf(fixtures, kind).some(({ names }) => names[fixtures.cell.line ?? 1] === name);
  const files: Files = { [`.opencode/agent/${PLAIN_AGENT}.md`]: "---\nmode: primary\n---\nProbe.\n" };
  for (const { tool, resource: name } of probes) {
    if (tool === "skill" && !taken("skill", name)) {
      files[`.opencode/skills/assay-probes/${name}/SKILL.md`] =
        `---\nname: "${name}"\ndescription: A probe\n---\nProbe.\n`;
    } else if (tool === "task" && !taken("agent", name) && !builtInAgents.includes(name)) {
      files[`.opencode/agents/${name}.md`] ??= "---\nmode: subagent\ndescription: A probe\n---\nProbe.\n";
    }
  }
  return files;
}

/** Sends each probe twice: with everything allowed, and then under the agent's own rules. */
export async function sendProbes(
  repository: OpenRepository,
  agent: string,
  probes: ProbeCall[],
): Promise<ProbeResults> {
  const project = await repository.project();
  const ready: ProbeCall[] = [];
  for (const each of probes) if (await prepare(project, each)) ready.push(each);
  const control = await send(project, agent, ready, [allow("*")]);
  const usable = ready.filter((_, index) => control.calls[index]?.status === "completed");
  // A command can name a path outside, and the outside is reached with a command. Each is tried without the other's rule.
  const inside = usable.filter(({ tool }) => tool !== "external_directory");
  const outside = usable.filter(({ tool }) => tool === "external_directory");
  const own = await send(project, agent, inside, [allow("external_directory")]);
  const decisions = new Map(inside.map((each, index) => [each, decisionOf(repository, each, own, own.calls[index])]));
  for (const each of outside) {
    const turn = await send(project, agent, [each], [allow("shell")]);
    decisions.set(each, decisionOf(repository, each, turn, turn.calls[0]));
  }
  return { decisions, offered: { control: toolsOf(control), own: toolsOf(own) } };
}

// Sessions name the scripted model, because a model's name can swap one tool for another.
async function send(project: Project, agent: string, probes: ProbeCall[], permissions: Rule[]): Promise<Turn> {
  const session = await project.session({ agent, model: "m", permissions });
  const calls = probes.length > 0 ? [together(...probes.map((each) => stepOf(each, project.directory)))] : [];
  // An agent that has used up its `steps` is not asked again.
  const turn = await session.prompt("Probe.", [...calls, maybe(say("Done."))], { answers: "once" });
  if (turn.outcome !== "completed")
    throw new Error(`A turn of the agent ${agent} ended as ${turn.outcome}: ${turn.error}`);
  return turn;
}

function stepOf({ tool, resource }: ProbeCall, directory: string): Step {
  switch (tool) {
    case "bash":
      return shell(resource);
    case "read":
      return read(resource);
    case "edit":
      return write(resource, readFileSync(join(directory, resource), "utf8"));
    case "glob":
    case "grep":
      return call(tool, { pattern: resource });
    case "skill":
      return skill(resource);
    case "task":
      return subagent(resource, `Probe ${resource}.`, [maybe(say("Done."))]);
    case "external_directory":
      return shell("assay-outside", { workdir: OUTSIDE });
  }
}

/** Gives a file probe a plain file inside the project, or says that it can have none. */
async function prepare(project: Project, { tool, resource }: ProbeCall): Promise<boolean> {
  if (tool !== "read" && tool !== "edit") return true;
  const path = join(project.directory, resource);
  let present = path;
  while (!isPresent(present)) present = dirname(present);
  if (!existsSync(present) || !isInside(realpathSync(project.directory), realpathSync(present))) return false;
  if (present === path) return lstatSync(path).isFile();
  if (!lstatSync(present).isDirectory()) return false;
  await project.write({ [resource]: "\n" });
  return true;
}

function isPresent(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

function decisionOf({ line }: OpenRepository, { tool }: ProbeCall, turn: Turn, made: Call | undefined): ProbeOutcome {
  const asked = turn.permissions.some((request) => request.call === made?.id && request.tool === permissionName(tool));
  if (made?.status === "completed") return asked ? "ask" : "allow";
  // A tool that is denied outright is taken off offer, and a call to it is then a call to an unknown tool.
  const offeredAs = { edit: "write", external_directory: nameOn(line, "bash") }[tool as string] ?? nameOn(line, tool);
  if (made?.status === "denied" || (made?.status === "error" && !toolsOf(turn).includes(offeredAs))) return "deny";
  return `error: ${made?.output ?? "the host stored no such call"}`;
}

const toolsOf = ({ requests }: Turn): string[] => requests[0]?.tools.map(({ name }) => name) ?? [];
