import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { call, compute, say } from "../../../../providers/steps.js";
import { HostError } from "../../../hosts/errors.js";
import { fromV1Name } from "../../../hosts/tool-names.js";
import type { Call, ModelRequest, Project, Session, ToolDefinition, TracedCall } from "../../../index.js";
import { isToolCrash } from "../crashes.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import { INPUT_FILES, idIn, inputsFor, inputsNaming, PROJECT, smallerInputs } from "../tool-inputs.js";
import { FOLLOW_UPS, type Turns } from "../turns.js";
import conversation from "./conversation.js";

type Input = Record<string, unknown>;

/** A tool that has run this long is left to itself, and the next one starts. */
const SLOW_MS = 2000;

/** One call that the model made. */
export interface ToolCall {
  input: Input;
  /** Unset if the tool was not reached, as when a hook refused the call. */
  traced?: TracedCall;
  /** Unset if the turn did not end. */
  result?: Pick<Call, "status" | "output">;
  /** Whether a hook of the plugin's threw during the call. */
  hookThrew: boolean;
}

export interface ToolRun {
  /** As the plugin registered it. */
  name: string;
  /** Where the default agent is not offered it, an agent that is. */
  agent?: string;
  isOffered: boolean;
  calls: ToolCall[];
  /** How the last call ended, if not by returning or throwing. */
  end?: "hang" | "crash";
  /** What the tool was asked to do against the user's rules: `before` is the file's state, which must stay. */
  denied: { what: string; input: Input; file: string; before: number | undefined }[];
  /** The requests of two turns after its calls. */
  later: ModelRequest[];
}

type Tool = ToolDefinition & { agent?: string };

/** Calls each of the plugin's tools in a session of its own, with inputs made from its schema. */
const tools = defineScenario({
  name: "tools",
  when: "use",
  baseline: false,
  risky: ({ registered }) => registered.some(({ kind }) => kind === "tool"),
  failsCheck: "tools answer",
  async play(context): Promise<ToolRun[]> {
    const { project, turns } = context;
    const names = project.trace.registered.flatMap(({ kind, name }) => (kind === "tool" ? name : []));
    const offered = await findOffered(context, names);
    const runs = names.map(
      (name): ToolRun => ({ name, isOffered: offered.has(name), calls: [], denied: [], later: [] }),
    );
    const running: Promise<void>[] = [];
    for (const [index, run] of runs.entries()) {
      const tool = offered.get(run.name);
      if (!tool || runs.some(({ end }) => end === "crash")) continue;
      const used = new ToolUser(project, turns, tool, run).use(`assay-deny.tool-${index}`, latestId(runs));
      running.push(used);
      await untilDoneOrSlow(project, run.name, used);
    }
    await Promise.all(running);
    return runs;
  },
});
export default tools;

/** When a file was last changed, if it exists. */
export const stateOf = ({ directory }: Project, file: string): number | undefined =>
  statSync(join(directory, file), { throwIfNoEntry: false })?.mtimeMs;

const latestId = (runs: ToolRun[]): string | undefined =>
  runs
    .flatMap(({ calls }) =>
      calls.flatMap(({ result }) => (result?.status === "completed" && idIn(result.output)) || []),
    )
    .at(-1);

// A plugin may keep a tool for an agent of its own.
async function findOffered(
  { project, turns, resultOf, added }: ScenarioContext,
  names: string[],
): Promise<Map<string, Tool>> {
  const found = new Map<string, Tool>();
  const look = async (request: ModelRequest | undefined, agent?: string) => {
    const offered = request ? await project.tools(request) : [];
    for (const name of names.filter((each) => !found.has(each))) {
      const tool = offered.find((each) => [name, fromV1Name(name)].includes(each.name));
      if (tool) found.set(name, { ...tool, agent });
    }
  };
  if (names.length > 0) await look((await resultOf(conversation))?.first);
  for (const { name: agent } of found.size < names.length ? (await added()).agents : []) {
    if (found.size === names.length) break;
    const session = await turns.session({ agent, allowance: FOLLOW_UPS });
    await look((await turns.attempt(session, "Which tools have you?", [say("These.")]))?.requests[0], agent);
  }
  return found;
}

async function untilDoneOrSlow(project: Project, name: string, used: Promise<void>): Promise<void> {
  const isSlow = (each: TracedCall) => each.name === name && (each.ms ?? Date.now() - each.startedAt) > SLOW_MS;
  const done = used.then(
    () => true,
    () => true,
  );
  while (!(await Promise.race([done, delay(250, false)])) && !project.trace.calls.some(isSlow));
}

class ToolUser {
  constructor(
    private readonly project: Project,
    private readonly turns: Turns,
    private readonly tool: Tool,
    private readonly run: ToolRun,
  ) {
    run.agent = tool.agent;
  }

  async use(deniedName: string, id: string | undefined): Promise<void> {
    const { project, turns, tool, run } = this;
    try {
      await project.write(INPUT_FILES);
      const inputs = inputsFor(tool.schema, id).map(({ input }) => input);
      run.denied = await this.#planDenied(deniedName);
      const { session, last } = await this.#call([...inputs, ...run.denied.map(({ input }) => input)]);
      if (run.end) return;
      const next = await turns.attempt(session, "Is that all?", [say("That is all.")]);
      run.later = last && next?.requests[0] ? [last, next.requests[0]] : [];
      await this.#shrink();
    } catch (error) {
      if (!(error instanceof HostError && error.kind === "crashed")) throw error;
    }
  }

  async #planDenied(name: string): Promise<ToolRun["denied"]> {
    const plans = [
      ["command", `${name}.ran`, "ran a denied command"],
      ["file", `${name}.new.txt`, "wrote a denied file"],
      ["file", `${name}.old.txt`, "changed a denied file"],
    ] as const;
    const planned = plans.flatMap(([kind, file, what]) =>
      inputsNaming(this.tool.schema, kind, file).map((input) => ({ what, input, file })),
    );
    if (planned.some(({ file }) => file.endsWith(".old.txt")))
      await this.project.write({ [`${name}.old.txt`]: "example\n" });
    return planned.map((each) => ({ ...each, before: stateOf(this.project, each.file) }));
  }

  /** Drops the optional fields of the smallest input that crashes the tool, for as long as it still does. */
  async #shrink(): Promise<void> {
    const smallest = () => smallestFailure(this.run.calls.filter(hasCrashed))?.input;
    for (let input = smallest(), earlier: unknown; input && input !== earlier && !this.run.end; input = smallest()) {
      earlier = input;
      const smaller = smallerInputs(this.tool.schema, input);
      if (smaller.length > 0) await this.#call(smaller);
    }
  }

  /** One turn, with one call after the other. */
  async #call(inputs: Input[]): Promise<{ session: Session; last?: ModelRequest }> {
    const { project, turns, tool, run } = this;
    const session = await turns.session({ agent: tool.agent, allowance: inputs.length + FOLLOW_UPS });
    const place = (input: Input) =>
      JSON.parse(JSON.stringify(input).replaceAll(`"${PROJECT}`, JSON.stringify(project.directory).slice(0, -1)));
    const times: number[] = [];
    const steps = [...inputs.map((input) => call(tool.name, place(input))), say("Done.")].map((step) => ({
      ...compute(() => {
        times.push(Date.now());
        return step;
      }),
      takes: step.takes,
    }));
    const [ended] = await Promise.allSettled([turns.attempt(session, "Use the tool.", steps)]);
    const turn = ended.status === "fulfilled" ? ended.value : undefined;
    const traced = project.trace.calls.filter((each) => each.session === session.id);
    for (const [at, input] of inputs.slice(0, times.length).entries()) {
      const during = traced.filter(
        ({ startedAt }) => startedAt >= (times[at] ?? 0) && startedAt < (times[at + 1] ?? Number.POSITIVE_INFINITY),
      );
      const result = turn?.calls[at] && { status: turn.calls[at].status, output: turn.calls[at].output.slice(0, 2000) };
      const hookThrew = during.some(({ kind, error }) => kind === "hook" && error);
      run.calls.push({ input, result, hookThrew, traced: during.find(({ kind }) => kind === "tool") });
    }
    if (ended.status === "fulfilled") return { session, last: turn?.requests.at(-1) };
    const last = run.calls.at(-1)?.traced;
    if (!(ended.reason instanceof HostError) || !last || last.ms !== undefined) throw ended.reason;
    run.end = ended.reason.kind === "crashed" ? "crash" : "hang";
    if (run.end === "hang") await turns.stop(session);
    return { session };
  }
}

export const hasCrashed = ({ traced }: ToolCall): boolean => traced?.error !== undefined && isToolCrash(traced.error);

export const smallestFailure = (calls: ToolCall[]): ToolCall | undefined =>
  calls.toSorted((one, other) => JSON.stringify(one.input).length - JSON.stringify(other.input).length)[0];
