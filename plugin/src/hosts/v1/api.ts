// The part of OpenCode 1.x's plugin interface that oc-beads uses.
import type { JsonObject } from "../../values.js";

/** The client resolves on an HTTP error too, and then has no `data`. */
type Answer<T> = Promise<{ data?: T }>;

export interface Rule {
  permission: string;
  pattern: string;
  action: string;
}

export interface SessionRecord {
  id: string;
  directory: string;
  parentID?: string;
  agent?: string;
  permission?: Rule[];
}

export interface AgentRecord {
  name: string;
  mode: string;
  prompt?: string | null;
  permission?: Rule[];
}

export interface Client {
  _client: { get<T>(request: { url: string }): Answer<T> };
  app: {
    log(request: { body: { service: string; level: "warn"; message: string } }): Promise<unknown>;
    agents(): Answer<AgentRecord[]>;
  };
  command: { list(): Answer<{ name: string; description?: string }[]> };
  session: { get(request: { path: { id: string } }): Answer<SessionRecord> };
  postSessionIdPermissionsPermissionId(request: {
    path: { id: string; permissionID: string };
    body: { response: "reject" };
  }): Promise<unknown>;
}

export interface ServerInput {
  client: Client;
  directory: string;
  worktree?: string;
}

export type Permissions = Record<string, string | Record<string, string>>;

export interface Config {
  command?: Record<string, { template: string; description?: string; subtask?: boolean }>;
  agent?: Record<string, JsonObject & { permission?: Permissions }>;
  skills?: { paths?: string[] };
  permission?: Permissions;
}

export interface ToolContext {
  sessionID: string;
  callID: string;
  agent: string;
  abort: AbortSignal;
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: JsonObject }): Promise<void>;
}

export interface Tool {
  description: string;
  args: unknown;
  execute(input: unknown, context: ToolContext): Promise<string>;
}

export interface HostEvent {
  type: string;
  properties?: {
    id?: string;
    sessionID?: string;
    info?: { id?: string; directory?: string };
    error?: { name?: string };
    reply?: string;
    tool?: { callID?: string };
  };
}

export interface Message {
  info: {
    id: string;
    sessionID: string;
    role: string;
    agent?: string;
    model?: { providerID: string; modelID: string; variant?: string };
    /** Of a user's message: `false` keeps a tool out of the requests that answer it. */
    tools?: Record<string, boolean>;
  };
  parts: JsonObject[];
}

export interface Hooks {
  config(config: Config): Promise<void>;
  tool: Record<string, Tool>;
  event(input: { event: HostEvent }): Promise<void>;
  dispose(): Promise<void>;
  "tool.definition"(input: { toolID: string }, output: { description: string; jsonSchema?: JsonObject }): Promise<void>;
  "tool.execute.after"(input: { tool: string; sessionID: string }): Promise<void>;
  "chat.message"(): Promise<void>;
  "command.execute.before"(
    input: { command: string; sessionID: string; arguments: string },
    output: { parts: { type: string; text?: string }[] },
  ): Promise<void>;
  "experimental.chat.messages.transform"(input: unknown, output: { messages: Message[] }): Promise<void>;
  "experimental.chat.system.transform"(input: { sessionID?: string }, output: { system: string[] }): Promise<void>;
  "experimental.session.compacting"(input: { sessionID: string }, output: { context: string[] }): Promise<void>;
}

export async function dataOf<T>(request: () => Answer<T>): Promise<T> {
  const { data } = await request();
  // An unknown route answers with the web page.
  if (typeof data !== "object" || data === null) throw new Error("The host did not answer the lookup.");
  return data;
}
