import type { AgentInfo, CellInfo, Fixtures, OpenOptions, Project, Trace } from "../../index.js";
import type { Turns } from "./turns.js";

/** The scenarios of one host are played phase by phase, and those of one phase at the same time. */
export const PHASES = ["start", "before use", "use", "after use", "end", "last"] as const;
export type Phase = (typeof PHASES)[number];

/** Something that is done with a project, with the plugin and without it. `Seen` must be plain data. */
export interface Scenario<Seen = unknown> {
  name: string;
  /**
   * The scenarios with one `host` share a project. On "main", the default, the plugin is traced. On "untouched" it is
   * exactly as published. Any other name gives a further traced host.
   */
  host?: string;
  /** The default is "before use", in which no file may be written. In "last" the project may be unloaded. */
  when?: Phase;
  /** Plays it again after use, if the plugin has a tool, a command or an agent. */
  again?: boolean;
  /** With false it is played with the plugin only. */
  baseline?: boolean;
  /** Whether it runs the plugin's tools or sign-in, and so needs namespaces or the user's consent. */
  risky?: boolean | ((trace: Trace) => boolean);
  /** If it fails, no later phase is played. */
  essential?: boolean;
  /** The check that fails if this scenario does not go as scripted. The default is "keeps the turn". */
  failsCheck?: string;
  /** Merged into what the project of its host is opened with. */
  setting?: OpenOptions | ((cell: CellInfo) => OpenOptions);
  play(context: ScenarioContext): Promise<Seen>;
}

export interface ScenarioContext {
  project: Project;
  turns: Turns;
  hasPlugin: boolean;
  fixtures: Fixtures;
  /** Opens a further project of the same user: with `beside` on that project's host, and otherwise on a new one. */
  open(options?: OpenOptions): Promise<Project>;
  /** What `open` adds to its options: the user's agents and models, and what --project, --env and --bin supply. */
  setting: OpenOptions;
  /** Has the trace and the traffic of such a project count for every check, as those of the shared one do. */
  include(project: Project): void;
  /** The shared project, and those that were included so far. */
  projects(): Project[];
  /** Gives the turns of such a project. */
  turnsIn(project: Project): Turns;
  /** The agents, commands, skills and providers that the plugin adds. For "use" and later phases. */
  added(): Promise<Parts>;
  /** Waits for a scenario of an earlier phase or of another host. Gives nothing if that one did not finish. */
  resultOf<Other>(scenario: Scenario<Other>): Promise<Other | undefined>;
}

/** What a project offers its user. */
export interface Parts {
  agents: AgentInfo[];
  commands: { name: string; description?: string }[];
  skills: { name: string; path: string }[];
  /** Those that have a model to offer. */
  providers: { name: string }[];
}

export const defineScenario = <Seen>(scenario: Scenario<Seen>): Scenario<Seen> => scenario;

export const hostOf = ({ host = "main" }: Scenario): string => host;

/** The parts that the baseline lacks, and the agents that run on another model than there. */
export function addedParts(parts: Parts, baseline: Parts): Parts {
  const isNew = (known: { name: string }[]) => (part: { name: string }) =>
    !known.some(({ name }) => name === part.name);
  const isChanged = (agent: AgentInfo) =>
    baseline.agents.some(({ name, model, hidden }) => name === agent.name && !hidden && model !== agent.model);
  return {
    agents: parts.agents.filter((agent) => isNew(baseline.agents)(agent) || isChanged(agent)),
    commands: parts.commands.filter(isNew(baseline.commands)),
    skills: parts.skills.filter(isNew(baseline.skills)),
    providers: parts.providers.filter(isNew(baseline.providers)),
  };
}
