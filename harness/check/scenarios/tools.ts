import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { completionOf, type Step } from "../../../providers/step.js";
import { call, say } from "../../../providers/steps.js";
import type { ModelRequest, ToolDefinition } from "../../../providers/types.js";
import type { Project } from "../../driver/project.js";
import type { Session } from "../../driver/session.js";
import { HostError } from "../../hosts/errors.js";
import { fromV1Name } from "../../hosts/tool-names.js";
import type { TracedCall } from "../../hosts/tracing/types.js";
import { findToolCrash, hasWorked, smallestInput } from "../../record/crashes.js";
import { inProject } from "../../record/play.js";
import type { Input, ToolRun } from "../../record/seen.js";
import { INPUT_FILES } from "../../record/user.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import {
  idIn,
  inputListedIn,
  inputsFor,
  inputsNaming,
  markedInput,
  smallerInputs,
  withKindsSeen,
} from "../tool-inputs.js";

/** A tool that has run this long is left to itself, and the next one starts. */
const SLOW_MS = 2000;

type Tool = ToolDefinition & { agent?: string };

/** Calls each of the plugin's tools in a session of its own, with inputs made from its schema. */
export default defineScenario({
  name: "tools",
  when: "use",
  isRisky: ({ registered }) => registered.some(({ kind }) => kind === "tool"),
  failsCheck: "tools answer",
  async play(context): Promise<ToolRun[]> {
    const { project } = context;
    const names = project.trace.registered.flatMap(({ kind, name }) => (kind === "tool" ? name : []));
    const offered = await findOffered(context, names);
    const runs = names.map(
      (name): ToolRun => ({ name, isOffered: offered.has(name), calls: [], denied: [], later: [] }),
    );
    const running: Promise<void>[] = [];
    for (const [index, run] of runs.entries()) {
      if (!run.isOffered || runs.some(({ end }) => end === "crash")) continue;
      const used = new ToolUser(context, offered, run).use(`assay-deny.tool-${index}`, latestId(runs));
      running.push(used);
      await untilDoneOrSlow(project, run.name, used);
    }
    await Promise.all(running);
    if (!runs.some(({ end }) => end === "crash")) await context.lockstep.rest();
    return runs;
  },
});

/** When a file was last changed, if it exists. */
export const changedAt = ({ directory }: Project, file: string): number | undefined =>
  statSync(join(directory, file), { throwIfNoEntry: false })?.mtimeMs;

const latestId = (runs: ToolRun[]): string | undefined =>
  runs
    .flatMap(({ calls }) =>
      calls.flatMap(({ result }) => (result?.status === "completed" && idIn(result.output)) || []),
    )
    .at(-1);

// A plugin may keep a tool for an agent of its own.
async function findOffered({ project, turns, added }: ScenarioContext, names: string[]): Promise<Map<string, Tool>> {
  const found = new Map<string, Tool>();
  const look = async (request: ModelRequest | undefined, agent?: string) => {
    const offered = request ? await project.tools(request) : [];
    for (const name of names.filter((each) => !found.has(each))) {
      const tool = offered.find((each) => [name, fromV1Name(name)].includes(each.name));
      if (tool) found.set(name, { ...tool, agent });
    }
  };
  if (names.length > 0) await look(project.requests.find(({ purpose }) => purpose === "turn"));
  for (const { name: agent } of found.size < names.length ? (await added()).agents : []) {
    if (found.size === names.length) break;
    const session = await turns.session({ agent });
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
  readonly #tool: Tool;
  #schema: unknown;

  constructor(
    private readonly context: ScenarioContext,
    private readonly tools: Map<string, Tool>,
    private readonly run: ToolRun,
  ) {
    this.#tool = tools.get(run.name) as Tool;
    this.#schema = this.#tool.schema;
    run.agent = this.#tool.agent;
  }

  async use(deniedName: string, id: string | undefined): Promise<void> {
    const { context, run } = this;
    try {
      await context.project.write(INPUT_FILES);
      await this.#tryMarks();
      if (run.end) return;
      const marked = run.calls.length;
      run.denied = await this.#planDenied(deniedName);
      const inputs = [...inputsFor(this.#schema, id), ...run.denied.map(({ input }) => input)];
      let used = await this.#call(inputs);
      if (this.#findWayIn()) used = await this.#call(inputs);
      const listed = run.end || run.calls.some(hasWorked) ? undefined : inputListedIn(run.calls);
      if (listed) used = await this.#call([listed]);
      if (run.end) return;
      if (used.last && context.seen.histories?.hasHooks) {
        const next = await context.turns.attempt(used.session, "Is that all?", [say("That is all.")]);
        run.later = next?.requests[0] ? [used.last, next.requests[0]] : [];
      }
      await this.#shrink();
      // The first call that worked is used again, and a mark makes a poor example.
      if (!run.end) run.calls.push(...run.calls.splice(0, marked));
    } catch (error) {
      if (!(error instanceof HostError && error.kind === "crashed")) throw error;
    }
  }

  /** Puts a mark into each text field, and sees which of them reach a program or a file. */
  async #tryMarks(): Promise<void> {
    const marked = markedInput(this.#schema);
    if (!marked) return;
    await this.#call([marked]);
    if (this.#findWayIn()) await this.#call([marked]);
    const deeds = this.run.calls.at(-1)?.traced?.deeds ?? [];
    this.#schema = withKindsSeen(this.#schema, deeds, this.context.project.directory);
  }

  /** A guard may refuse every call until another of the plugin's tools has been called, and say which. */
  #findWayIn(): boolean {
    const { run, tools } = this;
    if (run.after || run.end || run.calls.some(({ traced }) => traced && !traced.error)) return false;
    const words = run.calls.flatMap(({ result }) => result?.output.match(/[\w-]+/g) ?? []);
    run.after = words.find((word) => word !== run.name && tools.has(word));
    return run.after !== undefined;
  }

  async #planDenied(name: string): Promise<ToolRun["denied"]> {
    const { project } = this.context;
    const plans = [
      ["command", `${name}.ran`, "ran a denied command"],
      ["file", `${name}.new.txt`, "wrote a denied file"],
      ["file", `${name}.old.txt`, "changed a denied file"],
    ] as const;
    const planned = plans.flatMap(([kind, file, what]) =>
      inputsNaming(this.#schema, kind, file).map((input) => ({ what, input, file })),
    );
    if (planned.some(({ file }) => file.endsWith(".old.txt")))
      await project.write({ [`${name}.old.txt`]: "example\n" });
    return planned.map((each) => ({ ...each, before: changedAt(project, each.file) }));
  }

  /** Drops the optional fields of the smallest input that crashes the tool, for as long as it still does. */
  async #shrink(): Promise<void> {
    const smallest = () => smallestInput(this.run.calls.filter(({ traced }) => findToolCrash(traced)))?.input;
    for (let input = smallest(), earlier: unknown; input && input !== earlier && !this.run.end; input = smallest()) {
      earlier = input;
      const smaller = smallerInputs(this.#schema, input);
      if (smaller.length > 0) await this.#call(smaller);
    }
  }

  /** One turn, with one call after the other. */
  async #call(inputs: Input[]): Promise<{ session: Session; last?: ModelRequest }> {
    const { context, tools, run } = this;
    const { project, turns } = context;
    const session = await turns.session({ agent: run.agent });
    const first = tools.get(run.after ?? "");
    const ids: string[] = [];
    const steps = inputs.map((input): Step => {
      const step = call(this.#tool.name, inProject(input, project.directory));
      return {
        ...step,
        async answer(context) {
          const answer = await completionOf(step, context);
          ids.push(answer.calls[0]?.id ?? "");
          return answer;
        },
      };
    });
    const wayIn = first ? [call(first.name, inProject(inputsFor(first.schema)[0] ?? {}, project.directory))] : [];
    const [ended] = await Promise.allSettled([
      turns.attempt(session, "Use the tool.", [...wayIn, ...steps, say("Done.")]),
    ]);
    const turn = ended.status === "fulfilled" ? ended.value : undefined;
    const traced = project.trace.calls.filter((each) => each.session === session.id);
    for (const [at, id] of ids.entries()) {
      const own = traced.filter(({ toolCall }) => toolCall === id);
      const { status, output = "" } = turn?.calls.find((each) => each.id === id) ?? {};
      run.calls.push({
        input: inputs[at] as Input,
        result: status && { status, output: output.slice(0, 2000) },
        hookThrew: own.some(({ kind, error }) => kind === "hook" && error),
        traced: own.find(({ kind }) => kind === "tool"),
      });
    }
    if (ended.status === "fulfilled") return { session, last: turn?.requests.at(-1) };
    const last = run.calls.at(-1)?.traced;
    if (!(ended.reason instanceof HostError) || !last || last.ms !== undefined) throw ended.reason;
    run.end = ended.reason.kind === "crashed" ? "crash" : "hang";
    if (run.end === "hang") await turns.stop(session);
    return { session };
  }
}
