import type { Page } from "playwright-core";
import type { Dialect, ModelRequest, ToolCall, ToolDefinition } from "../../providers/types.js";
import type { Providers } from "./providers.js";

export type Effect = "allow" | "ask" | "deny";

/** `tool` is `shell`, `edit`, `read`, `subagent`, `external_directory`, …, a plugin's own name, or `*`. */
export interface Rule {
  tool: string;
  pattern: string;
  effect: Effect;
}

export interface AgentConfig {
  mode?: "primary" | "subagent" | "all";
  description?: string;
  prompt?: string;
  model?: string;
  steps?: number;
  permissions?: Rule[];
}

export interface CommandConfig {
  template: string;
  description?: string;
  agent?: string;
}

export interface ModelConfig {
  context?: number;
  output?: number;
  nativeCompaction?: boolean;
}

export interface ProviderConfig {
  url: string;
  dialect: Dialect;
  /** How long the host waits for the next chunk of a stream. */
  chunkTimeoutMs?: number;
  models: Record<string, ModelConfig>;
}

/** A package in the host's own cache, where the host would have put it after installing it from npm. */
export interface StagedPlugin {
  /** What its build wrote, and the author's own folder. They may hold source maps that were not published. */
  buildFolder?: string;
  sourceFolder?: string;
  sourceFile?: string;
  name: string;
  spec: string;
  directory: string;
  /** The path that the user's config would name it by, where that is not as a package. */
  configuredPath?: string;
  options?: Record<string, unknown>;
}

/** A project's config in one spelling for both lines. A model is `provider/name`. */
export interface ProjectConfig {
  model: string;
  providers: Record<string, ProviderConfig>;
  /** Whether the host's own providers may be used beside these. */
  builtInProviders?: boolean;
  permissions: Rule[];
  agents: Record<string, AgentConfig>;
  commands: Record<string, CommandConfig>;
  plugins: StagedPlugin[];
  /** Whether the project's own files name plugins too. */
  hasOwnPlugins?: boolean;
  /** The addresses of MCP servers, by name. */
  mcp?: Record<string, string>;
  /** Whether the host keeps the snapshots with which an undo puts files back. */
  snapshots?: boolean;
  /** Whether the model is offered `todowrite`, where the line does not offer it anyway. */
  todos?: boolean;
  /** Further keys, in the host's own spelling. */
  raw: Record<string, unknown>;
}

/** A plugin as a config names it. One that is no package from npm has a `path`. */
export interface NamedPlugin {
  name: string;
  spec: string;
  path?: string;
}

export interface PluginState {
  name: string;
  /** `skipped`: the host did not load it, and reported no error. */
  status: "active" | "failed" | "skipped";
  error?: string;
}

export type CallStatus = "completed" | "denied" | "declined" | "aborted" | "error";

export interface Call {
  id: string;
  tool: string;
  input: Record<string, unknown>;
  output: string;
  /** What really happened, which is not always the host's label. */
  status: CallStatus;
  /** Of a shell command. Null when it did not end by itself. */
  exit?: number | null;
  /** The inner calls of code mode. */
  calls?: { tool: string; input: unknown; status: CallStatus }[];
}

export interface StoredMessage {
  id: string;
  role: "user" | "assistant" | "synthetic" | "compaction";
  text: string;
  calls: Call[];
  agent?: string;
  model?: string;
  error?: string;
  /** The host's own record. */
  raw: unknown;
}

export interface TurnEnd {
  /** `declined`: a plain decline ended it. `stopped`: Stop did. */
  outcome: "completed" | "failed" | "stopped" | "declined";
  error?: string;
}

export type Delivery = "queue" | "steer";
export type Input = ({ text: string } | { command: string; args: string }) & {
  delivery?: Delivery;
  /** Absolute paths of attachments. */
  files?: string[];
};
export type Decision = "once" | "always" | "reject";

export interface PermissionRequest {
  id: string;
  session: string;
  /** The id of the call that asks. */
  call?: string;
  tool: string;
  resources: string[];
  /** What "always" would save. */
  save: string[];
}

/** One question that the user is asked. */
export interface Question {
  text: string;
  choices: string[];
  /** Whether several choices may be picked. */
  multiple: boolean;
}

/** The questions of one call of the `question` tool. */
export interface QuestionRequest {
  session: string;
  questions: Question[];
  /** Sends the choices or the free text for each question. `null` dismisses them all. */
  reply(replies: string[][] | null): Promise<void>;
}

export interface OfferedTool extends ToolDefinition {
  /** Whether the model reaches it only through a script. */
  codeMode: boolean;
}

export interface Toast {
  title?: string;
  message: string;
  variant: string;
}

export interface LogEntry {
  /** A line on standard output is `info`, and one on standard error is `error`. */
  level: string;
  message: string;
}

export interface SessionOptions {
  agent?: string;
  model?: string;
  /** With null the host asks the model for a title. */
  title?: string | null;
  permissions?: Rule[];
}

export interface SessionInfo {
  id: string;
  title?: string;
  parent?: string;
  agent?: string;
  model?: string;
}

/** What the host's export command prints, in the format of its line. */
export interface SessionExport {
  info: Record<string, unknown>;
  messages: Record<string, unknown>[];
}

export interface AgentInfo {
  name: string;
  mode: string;
  hidden: boolean;
  description?: string;
  prompt?: string;
  model?: string;
  steps?: number;
  /** The effective rules, in order. */
  permissions: Rule[];
  /** The same with the host's own names, such as `bash` on 1.x. */
  rules: Rule[];
  /** The keys of its definition that the host did not know. */
  options: Record<string, unknown>;
}

export interface SkillInfo {
  /** What the skill tool takes. */
  name: string;
  description?: string;
  path: string;
  content: string;
}

export interface CliOptions {
  agent?: string;
  model?: string;
  /** Approves what would ask. Without it, that is declined. */
  auto?: boolean;
  /** Cancels the run with SIGINT, as Ctrl-C does. */
  signal?: AbortSignal;
  /** Further arguments, in the host's own spelling. */
  flags?: string[];
}

export interface Grant {
  id: string;
  tool: string;
  pattern: string;
}

export interface HostEvent {
  type: string;
  /** The project that it concerns, where the host says so. */
  directory?: string;
  data: Record<string, unknown>;
}

/** One project on a running host. */
export interface Workspace {
  /** Returns once the config and the plugins are loaded. Gives the parts of `written` that the host ignored. */
  boot(written: Record<string, unknown>, deadlineMs?: number): Promise<string[]>;
  /** Has the host apply a config file that was just rewritten. */
  reload(written: Record<string, unknown>): Promise<string[]>;
  /** Stops its sessions and unloads its plugins. */
  release(deadlineMs?: number): Promise<void>;

  plugins(configured: NamedPlugin[]): Promise<PluginState[]>;
  commands(): Promise<{ name: string; description?: string }[]>;
  agents(): Promise<AgentInfo[]>;
  skills(): Promise<SkillInfo[]>;
  mcpServers(): Promise<string[]>;

  /** The questions that an event announces, if it does. */
  questionsIn(event: HostEvent): QuestionRequest | undefined;
  toastIn?(event: HostEvent): Toast | undefined;

  tools: Tools;
  sessions: Sessions;
  providers: Providers;
  permissions: Permissions;
  web?(page: Page, session: string): Promise<WebUi>;
}

export interface Tools {
  /** The tools that a request offers, by the names that cases use. */
  offeredIn(request: ModelRequest): Promise<OfferedTool[]>;
  /** Turns a call into a script, where `request` offers its tool in code mode only. */
  route(call: ToolCall, request: ModelRequest): Promise<ToolCall>;
  /** Returns once the next prompt would offer these MCP tools. */
  awaitMcp(names: string[], giveUpMs?: number): Promise<void>;
}

/** A session's page in the host's web UI. */
export interface WebUi {
  suggest(typed: string): Promise<string[]>;
  send(input: Input, onAccepted: () => void): Promise<TurnEnd>;
  /** Waits for a permission prompt, and gives its text. */
  permission(): Promise<string>;
  answer(decision: Decision): Promise<boolean>;
  stop(): Promise<void>;
}

export interface Sessions {
  create(options: SessionOptions): Promise<string>;
  /** Returns when the turn has ended. `onAccepted` is called once the host holds the input. */
  send(id: string, input: Input, onAccepted: () => void): Promise<TurnEnd>;
  /** The same for an input that `act` has a UI send. */
  follow(id: string, act: () => Promise<unknown>, onAccepted: () => void): Promise<TurnEnd>;
  compact(id: string): Promise<TurnEnd>;
  stop(id: string): Promise<void>;
  /** These two do what the TUI's `/undo` and `/redo` do, and give whether there was a turn for it. */
  undo(id: string): Promise<boolean>;
  redo(id: string): Promise<boolean>;
  /** Without those that are undone. */
  messages(id: string): Promise<StoredMessage[]>;
  export(id: string): Promise<SessionExport>;
  info(id: string): Promise<SessionInfo>;
  children(id: string): Promise<SessionInfo[]>;
  /** The ids of the sessions that are at work. */
  running(): Promise<string[]>;
  fork(id: string): Promise<string>;
  delete(id: string): Promise<void>;
  select(id: string, choice: { agent?: string; model?: string }): Promise<void>;
}

export interface Permissions {
  /** The request that an event announces, if it does. */
  askedIn(event: HostEvent): PermissionRequest | undefined;
  pending(): Promise<PermissionRequest[]>;
  /** Returns whether the host still knew the request. */
  answer(request: PermissionRequest, decision: Decision, feedback?: string): Promise<boolean>;
  /** Takes note that the user declined a request in a UI, which not every stored call shows. */
  noteDeclined(request: PermissionRequest): void;
  grants(): Promise<Grant[]>;
  revoke(grant: Grant): Promise<void>;
}
