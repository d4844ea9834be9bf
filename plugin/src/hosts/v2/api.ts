// The part of OpenCode 2.x's plugin interface that oc-beads uses. An unqualified host may lack any domain of it.
import type { Model } from "../../options.js";
import type { JsonObject } from "../../values.js";

export interface Registration {
  dispose(): Promise<void>;
}

type Transform<Editor> = (edit: (editor: Editor) => void) => Promise<Registration>;
type Hook<Events> = <Name extends keyof Events>(
  name: Name,
  handle: (event: Events[Name]) => void | Promise<void>,
) => Promise<Registration>;

export interface RequestEvent {
  sessionID: string;
  agent: string;
  model?: Model;
  system: { type: string; text: string }[];
  messages: { id?: string; role: string; content: { type: string; text?: string }[] }[];
  tools?: Record<string, unknown>;
}

export interface ToolContext {
  sessionID: string;
  agent: string;
  messageID: string;
  /** Shared by all the calls of one program. */
  id: string;
  signal: AbortSignal;
}

export interface Tool {
  name: string;
  description: string;
  options: { namespace: string; permission: string; codemode: boolean };
  input: JsonObject;
  output: JsonObject;
  execute(input: unknown, context: ToolContext): Promise<{ output: object; content: string }>;
}

export interface PermissionRequest {
  sessionID: string;
  agent?: string;
  action: string;
  resources: string[];
  save?: string[];
  source?: { type: "tool"; messageID: string; id: string };
}

export interface Agent {
  mode: string;
  description?: string;
  system?: string;
  model?: Model;
  steps?: number;
  permissions: { action: string; resource: string; effect: string }[];
}

export interface Skill {
  id: string;
  name: string;
  description?: string;
  path: string;
  content: string;
}

export interface Invocation {
  sessionID: string;
  prompt: { text: string };
  delivery: string;
}

export interface HostEvent {
  type: string;
  data?: { sessionID?: string };
}

export interface Context {
  app?: { version?: string };
  location: { directory: string; project?: { directory: string } };
  options?: unknown;
  session: {
    hook: Hook<{ context: RequestEvent; compaction: RequestEvent; prompt: unknown }>;
    get(input: { sessionID: string }): Promise<{ parentID?: string; agent?: string; location: { directory: string } }>;
    prompt(input: { sessionID: string; text: string; delivery: string }): Promise<unknown>;
    interrupt(input: { sessionID: string }): Promise<unknown>;
  };
  tool: {
    transform: Transform<{ namespace(namespace: { name: string; description: string }): void; add(tool: Tool): void }>;
    hook: Hook<{
      "execute.after": { tool: string; sessionID: string; input?: { background?: boolean } };
    }>;
    reload(): Promise<void>;
  };
  permission: {
    hook: Hook<{ evaluate: PermissionRequest & { effect: string } }>;
    assert(request: PermissionRequest): Promise<void>;
    list(input: { sessionID: string }): Promise<(PermissionRequest & { id: string })[]>;
    reply(input: { sessionID: string; requestID: string; decision: "reject"; message: string }): Promise<unknown>;
  };
  command: {
    transform: Transform<{
      add(command: { name: string; description: string; execute(invocation: Invocation): Promise<void> }): void;
    }>;
    list(): Promise<{ data: { name: string; description?: string }[] }>;
  };
  agent: {
    transform: Transform<{ update(id: string, edit: (agent: Agent) => void): void }>;
    get(input: { agentID: string }): Promise<{ data: Agent }>;
    reload(): Promise<void>;
  };
  skill: {
    transform: Transform<{ list(): readonly Skill[]; add(skill: Skill): void }>;
    list(): Promise<{ data: Skill[] }>;
    reload(): Promise<void>;
  };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<HostEvent> };
}

/** Whether the host has each of these functions, named as in `session.hook`. */
export function offers(ctx: Context, ...names: `${keyof Context}.${string}`[]): boolean {
  return names.every((name) => {
    const [domain, member = ""] = name.split(".");
    return typeof (ctx[domain as keyof Context] as JsonObject | undefined)?.[member] === "function";
  });
}
