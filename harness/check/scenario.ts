import type { CellContext } from "../driver/context.js";
import type { CellInfo, Fixtures } from "../driver/fixtures.js";
import type { OpenOptions } from "../driver/options.js";
import type { Project } from "../driver/project.js";
import type { Trace } from "../hosts/tracing/types.js";
import type { History } from "../record/actions.js";
import type { Lockstep } from "../record/lockstep.js";
import type { Parts, Played } from "../record/recording.js";
import type { Seen } from "../record/seen.js";
import type { Turns } from "../record/turns.js";

/**
 * The scenarios of one host are played phase by phase, and those of one phase at the same time. Until "first change", no
 * file of the project is written. In "last" the project may be unloaded.
 */
export const PHASES = [
  "start",
  "first",
  "read",
  "after reading",
  "first change",
  "use",
  "after use",
  "end",
  "restart",
  "last",
] as const;
export type Phase = (typeof PHASES)[number];

/** Something that is done with a project, and that has to react to what it finds. */
export interface Scenario<Name extends keyof Seen = keyof Seen> {
  name: Name;
  /** By default it is played on the main host, where the plugin is traced. Here the plugin is exactly as published. */
  isUntouched?: boolean;
  when: Phase;
  /** Whether it is also played without the plugin. */
  hasBaseline?: boolean;
  /** Whether it runs the plugin's tools or sign-in, and so needs a sandbox or the user's consent. */
  isRisky?(trace: Trace): boolean;
  /** The check that fails if the host refuses or does not answer. The default is "keeps the turn". */
  failsCheck?: string;
  /** Merged into what the project of its host is opened with. */
  setting?: OpenOptions | ((cell: CellInfo) => OpenOptions);
  play(context: ScenarioContext): Promise<Seen[Name]>;
}

export interface ScenarioContext {
  project: Project;
  turns: Turns;
  lockstep: Lockstep;
  hasPlugin: boolean;
  fixtures: Fixtures;
  cellContext: CellContext;
  /** Plays histories in the shared project, at the same time, and adds them to the recording. */
  playAll(histories: Record<string, History>): Promise<Played[]>;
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
  /** The agents, commands, skills and providers that the plugin adds. */
  added(): Promise<Parts>;
  /** What a scenario of an earlier phase saw, if it finished. */
  seen: Partial<Seen>;
  /** Waits until the plugin's tools, commands and agents have been used on the main host, and gives its projects. */
  afterUse(): Promise<Project[]>;
  /** Plays no later phase. */
  halt(): void;
}

export const defineScenario = <Name extends keyof Seen>(scenario: Scenario<Name>): Scenario<Name> => scenario;
