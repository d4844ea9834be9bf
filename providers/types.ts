export type Dialect = "chat" | "responses" | "messages" | "gemini";

/** Why the host sent a request. Only a `turn` or a `compaction` takes a step of the script. */
export type Purpose = "turn" | "title" | "compaction";

export interface ToolDefinition {
  name: string;
  description: string;
  schema: unknown;
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  /** On an assistant message. `input` is the parsed arguments, or their text where they are not JSON. */
  calls?: { id: string; name: string; input: unknown }[];
  /** On a tool message: the call that it answers. */
  callId?: string;
}

/** A request's content, in one shape for every dialect. */
export interface Conversation {
  model: string;
  /** One entry for each leading system message or block. A later one stays in `messages`. */
  system: string[];
  messages: Message[];
  tools: ToolDefinition[];
}

export interface Origin {
  session: string | null;
  parent: string | null;
  purpose: Purpose;
}

export interface ModelRequest extends Conversation, Origin {
  /** From 1, in order of arrival. */
  index: number;
  dialect: Dialect;
  /** Where it was sent: the real address of a built-in provider, or else the script's own. */
  url: string;
  /** The system text and every message, joined. Tool definitions are not in it. */
  text: string;
  headers: Record<string, string>;
  body: Record<string, unknown>;
  raw: Buffer;
}

export interface Reply {
  /** The `index` of the request that it answers. */
  index: number;
  /** The step as a case would write it, such as `shell("ls")`. */
  step: string;
  status: number;
  raw: string;
  live?: boolean;
}

/** A tool call in the words of a case. A `Vocabulary` puts it into the host's format. */
export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
}

/** What the provider has to know of a host, which the host's driver supplies. */
export interface Vocabulary {
  identify(headers: Record<string, string>, conversation: Conversation, body: Record<string, unknown>): Origin;
  /** `request` is the one that the call answers. */
  formatCall(call: ToolCall, request: ModelRequest): ToolCall | Promise<ToolCall>;
}

/** Gives text, any JSON value, or a whole MCP result. What it throws becomes an error result. */
// biome-ignore lint/suspicious/noExplicitAny: a case destructures the input that its own script sends
export type McpFunction = (input: any) => unknown;

/** The tools of an MCP server, by name. `schema` is the JSON Schema of a tool's input. */
export type McpTools = Record<string, McpFunction | { description?: string; schema?: object; run: McpFunction }>;

/** Something that makes a case fail, whatever it asserts. */
export interface Problem {
  guard: "unused-step" | "unscripted-request" | "refused-request" | "reached-step";
  message: string;
}
