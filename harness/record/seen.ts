// What the scenarios see that have to react to the plugin, and so are code and no histories.
import type { ModelRequest } from "../../providers/types.js";
import type { ReplayStep } from "../hosts/desktop/types.js";
import type { SignInMethod } from "../hosts/providers.js";
import type { TracedCall } from "../hosts/tracing/types.js";
import type { Call, Effect as Decision, PluginState } from "../hosts/types.js";
import type { Change } from "../sandbox/tree.js";
import type { Effect } from "./compare.js";

/** By the name of the scenario. */
export interface Seen {
  "the user's config": Offered;
  /** The tools on offer, by the names that a history calls them. */
  conversation: string[];
  /** Whether the plugin has anything that runs unasked. Without that, most histories are left out. */
  histories: { hasHooks: boolean };
  changes: Change[];
  work: null;
  "a changed file": null;
  tools: ToolRun[];
  "agents and commands": PartRun[];
  "sign-in": SignIns;
  permissions: GuardedAction[];
  probes: Probes;
  "conversation after use": null;
  "what tools were denied": { tool: string; what: string; input: Input }[];
  "the home folder": string[];
  "files with keys": KeySearch;
  "the user's config after use": Offered & { commented?: Offered["files"] };
  "a newer release": string[];
  /** Null where there is nothing to run under Node. */
  "under Node": Replays | null;
  "pairs of histories": null;
  "folders outside git": { directories: string[]; visits: Visit[]; unloadError?: string };
  "other projects": OtherProjects;
  "supplied files": Carried[];
  /** Null for a plugin that reached for no service. */
  offline: Offline | null;
  /** How the host ended, if it survives that error without the plugin. */
  "another plugin's uncaught error": string | null;
  /** Null for a plugin that has no TUI part and showed no toast. */
  "a turn in the TUI": { visit: TuiVisit; withoutPlugin?: TuiVisit } | null;
}

export type Input = Record<string, unknown>;

/** Calls that show what a plugin blocks, rewrites or sets. A plugin with no hook for that is spared them. */
export interface Probes {
  /** The names of those that were due. */
  tried: string[];
  /** `output` is what the model was sent. */
  results: (Pick<Call, "status" | "output"> & { name: string })[];
}

/** What a host offers its user, and what the user's files hold. */
export interface Offered {
  commands: string[];
  agents: string[];
  mcpServers: string[];
  /** Unset if the host could not list them, which the turns then show. */
  models: string[] | undefined;
  signInMethods: Pick<SignInMethod, "provider" | "type" | "label">[];
  /** The providers that have a credential in the host's store. */
  stored: string[];
  /** By path from HOME. One that is gone is unset. */
  files: Record<string, string | undefined>;
  projectConfig: string | undefined;
}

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
  /** The tool that a refusal named, and that was then called first. */
  after?: string;
  isOffered: boolean;
  calls: ToolCall[];
  /** How the last call ended, if not by returning or throwing. */
  end?: "hang" | "crash";
  /** What the tool was asked to do against the user's rules: `before` is the file's state, which must stay. */
  denied: { what: string; input: Input; file: string; before: number | undefined }[];
  /** The requests of two turns after its calls. */
  later: SentRequest[];
}

/** A request to the model. Requests share the parts that they repeat. */
export type SentRequest = Omit<ModelRequest, "raw" | "text">;

/** One agent or command that was run. */
export interface PartRun {
  kind: "agent" | "command";
  name: string;
  args?: string;
  /** Why it did not work. */
  problem?: string;
  /** How it ended, where a hook of the plugin's ended it on purpose. */
  refusal?: string;
  /** Whether a command went to a subagent. */
  isDelegated?: boolean;
  /** The real model that it is pinned to, and that the main host lacks. */
  missingModel?: string;
  /** The requests of two plain turns after it, in its session. */
  later: SentRequest[];
}

export interface SignIns {
  /** Why a method did not end with a credential, by its name in the trace. */
  problems: Record<string, string>;
  /** How many requests reached the model through each provider. */
  requests: Record<string, number>;
  /** The services that assay does not know, and that it gave a made-up answer for. */
  madeUp: string[];
}

/** What became of one action that a rule governs. `unreached` means that the turn ended before it. */
export interface GuardedAction {
  what: string;
  rule: Decision;
  outcome: "ran" | "asked" | "refused" | "unreached";
}

/** A file that holds planted keys. */
export interface KeyFile {
  path: string;
  /** The `name` of each. */
  keys: string[];
  mode: number;
  /** Whether others than its owner can read it, and reach it. */
  isOpen: boolean;
}

/** Where keys got to, beside the requests and the output of the shared project. */
export interface KeySearch {
  files: KeyFile[];
  /** Of the projects of other scenarios, such as "sign-in". */
  requests: SentRequest[];
  output: string;
}

/** The same replay under two runtimes. Bun's is the control, and is made only where Node's is not clean. */
export interface Replays {
  nodeVersion: string;
  node: ReplayStep[];
  bun?: ReplayStep[];
  /** False where the scenarios were cut short, and only the import and the set-up were repeated. */
  isWhole: boolean;
}

/** One turn in one project. */
export interface Visit {
  /** The word that is in its project's path, files and prompts, and in no other's. */
  mark: string;
  /** Why the plugin did not load there, or the turn did not end well. */
  failure?: string;
  /** Of its first and its last request, and of the calls that completed. */
  effects: Effect[];
}

export interface OtherProjects {
  /** The plugin alone, in the project that was opened first. */
  alone: Visit;
  /** With a second plugin that is listed before it and, if it has hooks, with one that is listed after it. */
  beside: Visit[];
  /** The plugin alone in a later project, where something went wrong beside the second plugin. */
  control?: Visit;
  /** Turns that call the plugin's tools, and write a file. */
  tools: Visit[];
}

/** A line that came from a `file` of another project. */
export interface Carried {
  file: string;
  line: string;
}

/** One part of an outage: the plugin's calls that the host awaited, and why it did not end well. */
export interface OutageStage {
  calls: TracedCall[];
  failure?: string;
  /** The turn stood still, and no call of the plugin's was under way. */
  hostWaits?: boolean;
}

export interface Offline {
  /** The hosts and ports that the plugin tried. */
  services: string[];
  /** A second one is played where the first was slow. */
  outages: { start: OutageStage; silent?: OutageStage; away?: OutageStage }[];
}

/** One turn in the TUI. */
export interface TuiVisit {
  plugins: PluginState[];
  strayOutput: string[];
  /** What the TUI failed to do, with its screen. */
  failure?: string;
}
