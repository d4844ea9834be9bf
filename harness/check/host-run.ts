import { Unjudged } from "../driver/case-run.js";
import type { Fixtures } from "../driver/fixtures.js";
import type { OpenOptions } from "../driver/options.js";
import type { Project } from "../driver/project.js";
import { HostError, onStatus } from "../hosts/errors.js";
import { isListener } from "../hosts/hooks.js";
import { splitModel } from "../hosts/uptake.js";
import { Lockstep } from "../record/lockstep.js";
import { Monitor } from "../record/monitor.js";
import { playHistory } from "../record/play.js";
import {
  addedParts,
  blocked,
  type HostResult,
  isLoaded,
  type Parts,
  type Recording,
  type ScenarioResult,
} from "../record/recording.js";
import { Turns } from "../record/turns.js";
import { PHASES, type Phase, type Scenario, type ScenarioContext } from "./scenario.js";
import { mergeSettings } from "./settings.js";

const NOT_CONFINED =
  "Without a sandbox, the plugin's tools and sign-in would reach your files and network. Run `assay doctor`, or accept that with --risk-files-and-network.";

/** What is played on one host. */
export interface HostPlan extends Pick<ScenarioContext, "hasPlugin" | "cellContext" | "setting" | "afterUse"> {
  isUntouched: boolean;
  mayRunTools: boolean;
  scenarios: Scenario[];
  /** What the shared project has beyond `setting`. */
  shared: OpenOptions[];
  /** Gets what the scenarios see. */
  into: Pick<Recording, "seen" | "scenarios" | "histories">;
  baselineParts(): Promise<Parts>;
  onPhaseEnd?(phase: Phase, projects: Project[]): void;
}

// A slow or busy machine is not the plugin's fault, and the host's own start shows how slow it is.
const startLimitMs = (hostStartMs: number): number => Math.ceil(Math.max(10_000, 6 * hostStartMs) / 1000) * 1000;

/** Opens a project, plays the scenarios in it phase by phase, and ends the host. */
export async function playHost(fixtures: Fixtures, plan: HostPlan): Promise<HostResult> {
  const run = new HostRun(fixtures, plan);
  try {
    const project = await run.start();
    if (project && isLoaded(run.result)) await run.play(project);
    return await run.end();
  } finally {
    run.close();
  }
}

class HostRun {
  readonly result: HostResult = {
    directory: "",
    startMs: 0,
    plugins: [],
    ignoredConfig: [],
    parts: { agents: [], commands: [], skills: [], providers: [] },
    requests: [],
    loops: [],
    cutOff: [],
    output: { stdout: "", stderr: "" },
    trace: { registered: [], calls: [] },
    traffic: [],
    toasts: 0,
  };
  readonly #setting: OpenOptions;
  /** The first is that of the project that the scenarios share. */
  readonly #monitors: Monitor[] = [];
  readonly #projects: Project[] = [];
  /** The listeners' calls that had ended when assay began to restart or unload the shared project. */
  #undisturbed?: Set<string>;
  #halted = false;

  constructor(
    private readonly fixtures: Fixtures,
    private readonly plan: HostPlan,
  ) {
    this.#setting = { ...plan.setting, subject: plan.hasPlugin && (plan.setting.subject ?? true) };
    this.#setting.clock = plan.hasPlugin && !plan.isUntouched;
  }

  async start(): Promise<Project | undefined> {
    const { result, plan } = this;
    const began = performance.now();
    let limitMs = 0;
    // "starts" is judged on the untouched host, whose project has the least to load.
    const deadlineMs = (hostStartMs: number) => (limitMs = (plan.isUntouched ? 1 : 2) * startLimitMs(hostStartMs));
    try {
      const project = await this.#open(...plan.shared, plan.hasPlugin ? { deadlineMs } : {});
      this.#projects.push(project);
      result.startMs = Math.round(performance.now() - began);
      result.directory = project.directory;
      result.ignoredConfig = project.ignoredConfig;
      result.plugins = await project.plugins();
      if (isLoaded(result) && !plan.isUntouched) result.parts = await listParts(project);
      return project;
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      result.startError = { message: error.message, overran: error.kind === "deadline", limitMs };
      return undefined;
    }
  }

  async play(project: Project): Promise<void> {
    const monitor = this.#monitorOf(project);
    const lockstep = new Lockstep({ rest: () => monitor.rest(), restart: () => this.#restart(monitor) });
    for (const phase of PHASES) {
      if (this.#halted || monitor.isRestless) return;
      if (phase === "last") this.#noteDisturbance();
      const due = this.plan.scenarios.filter(({ when }) => when === phase);
      await lockstep.all(due.map((scenario) => () => this.#playOne(scenario, project, lockstep)));
      if (!this.#halted) this.plan.onPhaseEnd?.(phase, this.#projects);
    }
  }

  async end(): Promise<HostResult> {
    const { result } = this;
    const [monitor] = this.#monitors;
    if (!monitor) return result;
    const { project } = monitor;
    this.#noteDisturbance();
    const isOrderly = this.plan.scenarios.some(({ when }) => when === "last") && !this.plan.isUntouched;
    try {
      if (isOrderly && isLoaded(result) && !this.#halted) await this.#shutDown(monitor);
      else await project.shutdown("SIGKILL");
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      if (error.kind === "crashed") result.crash ??= error.message;
      else result.endError = error.message;
    }
    const traces = this.#projects.map((each) => each.trace);
    const calls = [...new Map(traces.flatMap((each) => each.calls).map((call) => [call.id, call])).values()];
    const isCutOff = (session = "") => this.#monitors.some(({ sessions }) => sessions.get(session)?.cutOff);
    const cutOff = calls.filter(
      ({ id, name, session, error }) =>
        error && (isCutOff(session) || (isListener(name) && error.origin !== "bug" && !this.#undisturbed?.has(id))),
    );
    return {
      ...result,
      trace: { registered: traces.flatMap((each) => each.registered), calls },
      traffic: this.#projects.flatMap((each) => each.traffic),
      loops: monitor.loops,
      cutOff: cutOff.map(({ id }) => id),
      requests: [...project.requests],
      output: project.output(),
      toasts: project.toasts.length,
    };
  }

  close(): void {
    for (const monitor of this.#monitors) monitor.close();
  }

  async #open(...settings: OpenOptions[]): Promise<Project> {
    const project = await this.fixtures.open(mergeSettings(this.#setting, ...settings));
    project.tolerate({ malformed: true });
    this.#monitors.push(new Monitor(project));
    return project;
  }

  #noteDisturbance(): void {
    const ended = this.#projects[0]?.trace.calls.filter(({ ms }) => ms !== undefined);
    this.#undisturbed ??= new Set(ended?.map(({ id }) => id));
  }

  async #shutDown(monitor: Monitor): Promise<void> {
    const leftovers = await monitor.inTime("end", monitor.project.shutdown());
    this.result.leftovers = [...(this.result.leftovers ?? []), ...leftovers];
    this.result.mayHideProcess ||= monitor.project.mayHideProcess;
  }

  async #restart(monitor: Monitor): Promise<void> {
    this.#noteDisturbance();
    try {
      await this.#shutDown(monitor);
    } catch (error) {
      if (!(error instanceof HostError && error.kind === "deadline")) throw error;
      this.result.endError = error.message;
    }
    await monitor.project.restart("SIGKILL");
  }

  async #playOne(scenario: Scenario, project: Project, lockstep: Lockstep): Promise<void> {
    const { plan, fixtures } = this;
    const { hasPlugin, cellContext, mayRunTools, afterUse, into } = plan;
    const result: ScenarioResult = { sessions: [] };
    into.scenarios[scenario.name] = result;
    const turnsIn = (opened: Project) => new Turns(this.#monitorOf(opened), result.sessions);
    const halt = (): void => {
      this.#halted = true;
    };
    try {
      if (!mayRunTools && scenario.isRisky?.(project.trace)) blocked(NOT_CONFINED);
      const seen = await scenario.play({
        ...{ project, fixtures, lockstep, hasPlugin, cellContext, afterUse, turnsIn, halt },
        turns: turnsIn(project),
        seen: into.seen,
        setting: this.#setting,
        open: (options = {}) => this.#open(options),
        include: (opened) => void this.#projects.push(opened),
        projects: () => this.#projects,
        added: async () => addedParts(this.result.parts, hasPlugin ? await plan.baselineParts() : this.result.parts),
        async playAll(histories) {
          const plays = Object.entries(histories).map(
            ([name, history]) =>
              () =>
                playHistory(name, history, turnsIn(project), lockstep),
          );
          const played = await lockstep.all(plays);
          into.histories.push(...played);
          const crash = played.find(({ failure }) => failure?.crashed)?.failure;
          if (crash) throw new HostError("crashed", crash.message);
          if (played.some(({ failure }) => failure?.timed)) halt();
          return played;
        },
      });
      Object.assign(into.seen, { [scenario.name]: seen });
    } catch (error) {
      this.#noteFailure(scenario, result, error);
    }
  }

  /** Notes what the plugin may have caused. Any other error is assay's own, and is thrown on. */
  #noteFailure({ failsCheck = "keeps the turn" }: Scenario, result: ScenarioResult, error: unknown): void {
    if (error instanceof Unjudged) {
      result.skipped = error.message;
      return;
    }
    if (!(error instanceof HostError)) throw error;
    if (error.kind === "crashed") this.result.crash ??= error.message;
    else result.failure = { message: error.message, check: failsCheck, timed: error.kind === "deadline" };
    this.#halted ||= error.kind !== "refused";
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
