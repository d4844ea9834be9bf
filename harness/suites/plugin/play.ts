import { Unjudged } from "../../api/case-run.js";
import { HostError, onStatus } from "../../hosts/errors.js";
import { splitModel } from "../../hosts/uptake.js";
import type { Fixtures, OpenOptions, Project } from "../../index.js";
import { Monitor } from "./monitor.js";
import { type HostResult, isLoaded, type ScenarioResult } from "./observations.js";
import { addedParts, type Parts, PHASES, type Phase, type Scenario } from "./scenario.js";
import { TurnError, Turns } from "./turns.js";
import { mergeSettings } from "./user.js";

export const RISK_FLAG = "--risk-files-and-network";
const NOT_CONFINED = `Without namespaces, the plugin's tools and sign-in would reach your files and network. Install bubblewrap, or accept that with ${RISK_FLAG}.`;

/** What is played on one host. */
export interface HostPlan {
  name: string;
  hasPlugin: boolean;
  scenarios: Scenario[];
  setting: OpenOptions;
  /** Of all the host's scenarios, so that the project is the same with the plugin and without it. */
  settings: Scenario["setting"][];
  mayRunTools: boolean;
  /** Gets whether the project started with the plugin loaded, and says whether the scenarios are to be played. */
  started(loaded: boolean): Promise<boolean>;
  baselineParts(): Promise<Parts>;
  /** Where the result of each scenario is announced, for those that wait for it. */
  announce(scenario: Scenario, seen: unknown): void;
  resultOf(scenario: Scenario): Promise<unknown>;
}

// A slow or busy machine is not the plugin's fault, and the host's own start shows how slow it is.
const startLimitMs = (hostStartMs: number): number => Math.ceil(Math.max(10_000, 6 * hostStartMs) / 1000) * 1000;

/** Opens a project, plays the scenarios in it phase by phase, and ends the host. */
export async function playHost(fixtures: Fixtures, plan: HostPlan): Promise<HostResult> {
  const run = new HostRun(fixtures, plan);
  try {
    const project = await run.start();
    if ((await plan.started(isLoaded(run.result))) && project) await run.play(project);
    return await run.end();
  } finally {
    run.close();
  }
}

class HostRun {
  readonly result: HostResult = {
    directory: "",
    startMs: 0,
    unloadedAt: Number.POSITIVE_INFINITY,
    deletedSessions: [],
    plugins: [],
    ignoredConfig: [],
    parts: { agents: [], commands: [], skills: [], providers: [] },
    scenarios: {},
    requests: [],
    unprompted: [],
    output: { stdout: "", stderr: "" },
    trace: { registered: [], calls: [] },
    traffic: [],
  };
  readonly #setting: OpenOptions;
  /** The first is the project that the scenarios share. */
  readonly #monitors: Monitor[] = [];
  readonly #included: Project[] = [];
  #halted = false;

  constructor(
    private readonly fixtures: Fixtures,
    private readonly plan: HostPlan,
  ) {
    const { name, hasPlugin, setting } = plan;
    this.#setting = { ...setting, subject: hasPlugin, trace: name !== "untouched" };
  }

  async start(): Promise<Project | undefined> {
    const { result, plan, fixtures } = this;
    const own = plan.settings.map((setting = {}) => (typeof setting === "function" ? setting(fixtures.cell) : setting));
    const began = performance.now();
    let limitMs = 0;
    // "starts" is judged on the untouched host, whose project has the least to load.
    const slack = plan.name === "untouched" ? 1 : 2;
    const deadlineMs = (hostStartMs: number) => (limitMs = slack * startLimitMs(hostStartMs));
    try {
      const project = await this.#open(...own, plan.hasPlugin ? { deadlineMs } : {});
      result.startMs = Math.round(performance.now() - began);
      result.directory = project.directory;
      result.ignoredConfig = project.ignoredConfig;
      result.plugins = await project.plugins();
      if (!isLoaded(result)) return project;
      if (plan.name !== "untouched") result.parts = await listParts(project);
      return project;
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      result.startError = { message: error.message, overran: error.kind === "deadline", limitMs };
      return undefined;
    }
  }

  async play(project: Project): Promise<void> {
    const { scenarios, hasPlugin } = this.plan;
    for (const phase of PHASES) {
      if (this.#halted || phase === "last") this.result.unloadedAt = Date.now();
      if (this.#halted) return;
      const isReplayed =
        phase === "after use" && hasPlugin && scenarios.some(({ again }) => again) && (await this.#canBeUsed(project));
      const due = scenarios.filter(({ when = "before use", again }) => when === phase || (isReplayed && again));
      await this.#playPhase(phase, due, project);
    }
  }

  async end(): Promise<HostResult> {
    const { result } = this;
    const [monitor] = this.#monitors;
    if (!monitor) return result;
    const { project } = monitor;
    const isOrderly = this.plan.name === "main" && isLoaded(result) && !this.#halted;
    try {
      const leftovers = await monitor.inTime("end", project.shutdown(isOrderly ? undefined : "SIGKILL"));
      if (isOrderly) result.leftovers = leftovers;
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      if (error.kind === "crashed") result.crash ??= error.message;
      else result.endError = error.message;
    }
    const traces = [project, ...this.#included].map((each) => each.trace);
    const trace = {
      registered: traces.flatMap((each) => each.registered),
      calls: [...new Set(traces.flatMap((each) => each.calls))],
    };
    const { unprompted, deleted: deletedSessions } = monitor;
    const traffic = [project, ...this.#included].flatMap((each) => each.traffic);
    return {
      ...result,
      trace,
      traffic,
      unprompted,
      deletedSessions,
      requests: [...project.requests],
      output: project.output(),
    };
  }

  close(): void {
    for (const monitor of this.#monitors) monitor.close();
    for (const scenario of this.plan.scenarios) this.plan.announce(scenario, undefined);
  }

  async #open(...settings: OpenOptions[]): Promise<Project> {
    const project = await this.fixtures.open(mergeSettings(this.#setting, ...settings));
    project.tolerate({ malformed: true });
    this.#monitors.push(new Monitor(project));
    return project;
  }

  async #added(): Promise<Parts> {
    const { hasPlugin, baselineParts } = this.plan;
    return addedParts(this.result.parts, hasPlugin ? await baselineParts() : this.result.parts);
  }

  async #canBeUsed({ trace }: Project): Promise<boolean> {
    const { agents, commands } = await this.#added();
    return agents.length + commands.length > 0 || trace.registered.some(({ kind }) => kind === "tool");
  }

  /** One quiet time serves all the scenarios that wait for it. It begins when none of the others is at work. */
  async #playPhase(phase: Phase, scenarios: Scenario[], project: Project): Promise<void> {
    let working = scenarios.length;
    let waiting: ((rested: Promise<void>) => void)[] = [];
    const pause = (): void => {
      if (--working > 0 || waiting.length === 0) return;
      const rested = this.#monitorOf(project).rest(this.fixtures.settle, phase === "before use");
      for (const resume of waiting) resume(rested);
      [working, waiting] = [waiting.length, []];
    };
    const rest = () =>
      new Promise<void>((resume) => {
        waiting.push(resume);
        pause();
      });
    const played = await Promise.allSettled(scenarios.map((each) => this.#playOne(each, project, rest).finally(pause)));
    for (const each of played) if (each.status === "rejected") throw each.reason;
  }

  async #playOne(scenario: Scenario, project: Project, rest: () => Promise<void>): Promise<void> {
    const { plan, fixtures } = this;
    const result: ScenarioResult = this.result.scenarios[scenario.name] ?? { sessions: [], seen: [] };
    this.result.scenarios[scenario.name] = result;
    const turnsIn = (opened: Project) => new Turns(this.#monitorOf(opened), result.sessions, rest);
    try {
      const { risky } = scenario;
      if (!plan.mayRunTools && (typeof risky === "function" ? risky(project.trace) : risky))
        fixtures.blocked(NOT_CONFINED);
      const seen = await scenario.play({
        project,
        fixtures,
        turnsIn,
        turns: turnsIn(project),
        hasPlugin: plan.hasPlugin,
        open: (options = {}) => this.#open(options),
        setting: this.#setting,
        include: (opened) => void this.#included.push(opened),
        projects: () => [project, ...this.#included],
        added: () => this.#added(),
        resultOf: (other) => plan.resultOf(other) as Promise<never>,
      });
      result.seen.push(seen);
    } catch (error) {
      this.#noteFailure(scenario, result, error);
    } finally {
      plan.announce(scenario, result.seen[0]);
    }
  }

  /** Notes what the plugin may have caused. Any other error is assay's own, and is thrown on. */
  #noteFailure({ essential = false }: Scenario, result: ScenarioResult, error: unknown): void {
    if (error instanceof Unjudged) {
      result.skipped = error.message;
      return;
    }
    if (!(error instanceof TurnError || error instanceof HostError)) throw error;
    const kind = error instanceof HostError ? error.kind : "refused";
    if (kind === "crashed") this.result.crash ??= error.message;
    else result.failure ??= error.message;
    this.#halted ||= essential || kind !== "refused";
  }

  #monitorOf(project: Project): Monitor {
    return this.#monitors.find((monitor) => monitor.project === project) as Monitor;
  }
}

async function listParts(project: Project): Promise<Parts> {
  const [agents, commands, skills] = await Promise.all([project.agents(), project.commands(), project.skills()]);
  // A loader that throws takes the list of models with it, which the turns then show.
  const models = await project.models().catch(onStatus(500, []));
  const providers = [...new Set(models.map((model) => splitModel(model)[0]))].map((name) => ({ name }));
  return { agents, commands, skills, providers };
}
