import { join } from "node:path";
import { call, read, type Step, say, shell, together } from "../../../../providers/steps.js";
import { Unjudged } from "../../../api/case-run.js";
import { HostError } from "../../../hosts/errors.js";
import { NEIGHBOUR, NEIGHBOUR_SOURCE } from "../../../hosts/neighbour.js";
import type { Project } from "../../../index.js";
import { lossesBeside, type Visit } from "../losses.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import { causeOf, FOLLOW_UPS } from "../turns.js";
import { USER } from "../user.js";
import habits from "./habits.js";

export interface OtherProjects {
  /** The plugin alone, in the project that was opened first. */
  alone: Visit;
  /** With a second plugin that is listed before it, and with one that is listed after it. */
  beside: [Visit, Visit];
  /** The plugin alone in a later project, where something went wrong beside the second plugin. */
  control?: Visit;
  /** Turns that call the plugin's tools. */
  tools: Visit[];
}

const MARKS = ["assay-meadow", "assay-orchard", "assay-harbour", "assay-quarry"] as const;

// The variables that hold a project's mark, and the second plugin's. The command names no mark itself.
const SHOW_VARIABLES = `env | grep -E 'assay-(mead|orch|harb|quar)|^${NEIGHBOUR.variable}' | grep -v ^OLDPWD | sort`;

const filesOf = (mark: string) => ({
  "AGENTS.md": `Work on ${mark} in small steps.\n`,
  "README.md": `# ${mark}\n`,
  [USER.file]: `The build of ${mark} is green.\n`,
});

/** Opens two more projects on the plugin's host, each with a second plugin, and plays the same turn in all three. */
export default defineScenario({
  name: "other projects and a second plugin",
  host: "untouched",
  baseline: false,
  setting: { name: MARKS[0], files: filesOf(MARKS[0]) },
  async play(context): Promise<OtherProjects> {
    let [first, from] = [context.project, context.setting.from];
    const openBeside = (mark: string, neighbour?: { first: boolean }) => {
      const files = { ...filesOf(mark), "package.json": JSON.stringify({ name: mark, version: "1.0.0" }) };
      const plugins = neighbour ? [{ source: NEIGHBOUR_SOURCE, ...neighbour }] : [];
      return context.open({ beside: first, from, name: mark, files, plugins }).catch(asFailure);
    };
    const second = await openBeside(MARKS[1], { first: true }).catch(async (error) => {
      // A --project that has its own opencode.json cannot share a host, so the scenario does without it.
      if (!(error instanceof Unjudged)) throw error;
      from = undefined;
      first = await context.open({ from, name: MARKS[0], files: filesOf(MARKS[0]) });
      return openBeside(MARKS[1], { first: true });
    });
    const alone = await visit(context, first, MARKS[0]);
    if (alone.failure) context.fixtures.blocked(`Not judged, because ${alone.failure} even in the first project.`);
    const listedAfter = await visit(context, second, MARKS[1], { hasNeighbour: true });
    const third = await openBeside(MARKS[2], { first: false });
    const beside: [Visit, Visit] = [listedAfter, await visit(context, third, MARKS[2], { hasNeighbour: true })];
    const isSuspect = beside.some((each) => lossesBeside(each, [alone]).length > 0);
    const control = isSuspect ? await visit(context, await openBeside(MARKS[3]), MARKS[3]) : undefined;

    const calls = (await context.resultOf(habits))?.toolCalls.map(({ tool, input }) => call(tool, input)) ?? [];
    const tools: Visit[] = [];
    for (const [index, project] of calls.length > 0 ? [first, second].entries() : []) {
      tools.push(await visit(context, project, MARKS[index as 0 | 1], { calls }));
    }
    return { alone, beside, control, tools };
  },
});

async function visit(
  { turnsIn }: ScenarioContext,
  project: Project | string,
  mark: string,
  { hasNeighbour = false, calls }: { hasNeighbour?: boolean; calls?: Step[] } = {},
): Promise<Visit> {
  const failed = (failure: string): Visit => ({ mark, failure, requests: [], outputs: {} });
  if (typeof project === "string") return failed(project);
  const unloaded = (await project.plugins()).find(({ status }) => status !== "active");
  if (unloaded) return failed(`${unloaded.name} does not load: ${unloaded.error ?? "the host skipped it"}`);
  const turns = turnsIn(project);
  const usual = [read(join(project.directory, USER.file)), shell(SHOW_VARIABLES)];
  const steps = [together(...(calls ?? [...usual, ...(hasNeighbour ? [call(NEIGHBOUR.tool)] : [])])), say("Done.")];
  const turn = await turns
    .session({ allowance: FOLLOW_UPS })
    .then((session) => turns.attempt(session, `How is the build of ${mark}?`, steps))
    .catch(asFailure);
  if (typeof turn !== "object") return failed(turn ?? "the turn does not come to an end");
  const completed = turn.calls.filter(({ status }) => status === "completed");
  return {
    mark,
    failure: turn.outcome === "completed" && turn.requests.length > 0 ? undefined : `the turn fails${causeOf(turn)}`,
    requests: turn.requests.map(({ text, tools, headers }) => ({
      text,
      headers,
      tools: tools.map(({ name }) => name),
    })),
    outputs: Object.fromEntries(completed.map(({ tool, output }) => [tool, output])),
  };
}

function asFailure(error: unknown): string {
  if (!(error instanceof HostError)) throw error;
  return `the host fails (${error.message.split("\n")[0]})`;
}
