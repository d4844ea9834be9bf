// All that a host showed, with a plugin or without it. It is plain data, with placeholders for the sandbox's paths.

import type { Traffic } from "../../providers/network/services.js";
import { Unjudged } from "../driver/case-run.js";
import type { Deed, Trace, TracedCall } from "../hosts/tracing/types.js";
import type { AgentInfo, Call, PluginState, SessionInfo, TurnEnd } from "../hosts/types.js";
import type { CaseEvent } from "../ledger/events.js";
import type { Action, History } from "./actions.js";
import type { Seen, SentRequest } from "./seen.js";

export const textOf = ({ system, messages }: SentRequest): string =>
  [...system, ...messages.map(({ text }) => text)].join("\n");

export interface Recording {
  host: string;
  /** What can be read off the installed package. */
  subject: { name: string; missingEntry?: string; isSet: boolean };
  /** The host on which the plugin is traced, and the one on which it is exactly as published. */
  main: HostResult;
  untouched?: HostResult;
  /** What each scenario that finished has seen. */
  seen: Partial<Seen>;
  scenarios: Partial<Record<keyof Seen, ScenarioResult>>;
  histories: Played[];
  repeats: Repeat[];
  /** In order, for the ledger. */
  events: RecordedEvent[];
  /** The variables for which the plugin was given a made-up key. */
  madeUp: string[];
  hostsStarted: number;
  ms: number;
  explored?: { seed: number; histories: number; ms: number };
  /** Of a user's exported session. */
  session?: { actions: number; played: number };
}

export type RecordedEvent = { ms: number } & ({ event: CaseEvent } | { request: SentRequest });

export interface ScenarioResult {
  sessions: string[];
  failure?: Failure;
  skipped?: string;
}

/** Why something did not go as scripted, and the check that reports it. */
export interface Failure {
  message: string;
  check: string;
  timed: boolean;
}

/** What a project offers its user. */
export interface Parts {
  agents: AgentInfo[];
  commands: { name: string; description?: string }[];
  skills: { name: string; path: string }[];
  /** Those that have a model to offer. */
  providers: { name: string }[];
}

export interface HostResult {
  /** Of the project that its scenarios share. */
  directory: string;
  startMs: number;
  /** Why the project did not open. */
  startError?: { message: string; overran: boolean; limitMs: number };
  plugins: PluginState[];
  ignoredConfig: string[];
  parts: Parts;
  requests: SentRequest[];
  /** The requests that the plugin set off without end, for each session that was deleted for it. */
  loops: SentRequest[][];
  /** The ids of the calls that assay cut off, by deleting their session or unloading their project. */
  cutOff: string[];
  output: { stdout: string; stderr: string };
  /** Of the shared project, and of those that a scenario included. */
  trace: Trace;
  traffic: Traffic[];
  toasts: number;
  /** Why the host ended before it was asked to. */
  crash?: string;
  /** The processes that outlived an orderly end. Unset if there was no such end. */
  leftovers?: string[];
  /** Whether a process was then running that could be tied neither to the host nor to anything else. */
  mayHideProcess?: boolean;
  endError?: string;
}

/** A history, and what came of each action that was reached. */
export interface Played {
  name: string;
  history: History;
  actions: PlayedAction[];
  /** Why the host did not go on with the action that follows these. */
  failure?: Pick<Failure, "message" | "timed"> & { crashed: boolean };
}

export interface PlayedAction extends Partial<TurnEnd> {
  action: Action;
  session: string;
  /** The user's choice at that time. */
  chosen: NonNullable<History["session"]>;
  /** Those that took a step, in the session and in its subagents. */
  requests: SentRequest[];
  /** Those that the plugin set off in the same sessions. */
  followUps: SentRequest[];
  titleRequest?: SentRequest;
  calls: Call[];
  /** The agent of each step of the model, follow-ups included. */
  agents: string[];
  /** Whether the user pressed Stop, which takes a turn that gets that far. */
  stopped: boolean;
  /** The session once it was at rest. Unset if it was deleted for looping. */
  info?: SessionInfo;
  /** The plugin's calls for these sessions that threw. */
  errors: TracedCall[];
  /** What the plugin asked of the host for them. */
  asked: Deed[];
}

/** A history that looked wrong to a check, and what came of playing it again in new projects. */
export interface Repeat {
  check: string;
  /** The history and then its controls: shrunk if it showed again, and otherwise as it was first played. */
  histories: Played[];
  showedAgain: boolean;
  /** The same without the plugin. */
  usual: Played[];
}

export const isLoaded = ({ startError, plugins }: HostResult): boolean =>
  !startError && plugins.every(({ status }) => status === "active");

/** The plain conversation, which every recording of a plugin that loads begins with. */
export const CONVERSATION = "conversation";

export const playedIn = ({ histories }: Recording, name: string): Played | undefined =>
  histories.find((played) => played.name === name);

export const firstRequestOf = (recording: Recording, name = CONVERSATION): SentRequest | undefined =>
  playedIn(recording, name)?.actions[0]?.requests[0];

export const sessionsOf = ({ actions }: Played): string[] => [...new Set(actions.map(({ session }) => session))];

/** The name of the scenario or the history that a session belongs to. */
export function scenarioOf({ scenarios, histories }: Recording, session?: string | null): string | undefined {
  const history = histories.find((played) => sessionsOf(played).includes(session ?? ""));
  return history?.name ?? Object.entries(scenarios).find(([, { sessions }]) => sessions.includes(session ?? ""))?.[0];
}

/** What a scenario saw. If it did not finish, the check is `blocked`. */
export function seenIn<Name extends keyof Seen>(recording: Recording, name: Name): Seen[Name] {
  const why = whyUnfinished(recording, name);
  return why ? blocked(why) : (recording.seen[name] as Seen[Name]);
}

export const CUT_SHORT =
  "This check did not run, because another check's failure ended the run early. Fix the failed check.";

export const whyUnfinished = ({ seen, scenarios }: Recording, name: keyof Seen): string | undefined =>
  name in seen ? undefined : (scenarios[name]?.skipped ?? CUT_SHORT);

export function blocked(reason: string): never {
  throw new Unjudged("blocked", reason);
}

export function notApplicable(reason: string): never {
  throw new Unjudged("not-applicable", reason);
}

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
