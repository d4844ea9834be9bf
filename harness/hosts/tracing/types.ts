/** Something that a plugin gave the host to call. `setup` is its import, its set-up and its clean-up. */
export interface Registration {
  plugin: string;
  kind: "setup" | "hook" | "tool" | "command" | "auth" | "loader" | "fetch";
  /** A tool's name is the one that `call()` takes. A sign-in method's is `<provider>: <label>`. */
  name: string;
  /** The provider whose requests it serves, where it names one. */
  provider?: string;
}

export interface Frame {
  method?: string;
  file: string;
  line: number;
  column: number;
  /** The text of that line. */
  source?: string;
}

/** What a plugin's function threw. */
export interface PluginError {
  name: string;
  message: string;
  stack?: string;
  code?: string;
  /** The first of `frames`, as `file:line`. */
  at?: string;
  /** The places of the stack that are in the plugin's own sources, through source maps. */
  frames?: Frame[];
  /** The last lines that the plugin logged before it threw. */
  logged?: string[];
  /**
   * `own`: a `throw` in the plugin or in a library. `bug`: the engine raised it, as for a property of `undefined` or a
   * missing module. `system`: a file, a program or a connection failed.
   */
  origin: "own" | "bug" | "system";
}

/** An error as it was thrown, before its place and origin are known. */
export type ThrownError = Omit<PluginError, "origin" | "at" | "frames">;

/** What one of the host's methods, such as `session.get`, gave the plugin. */
export interface HostReply {
  method: string;
  /** As `Date.now()`. */
  at: number;
  /** As JSON. */
  value: string;
}

/** One call of a plugin's function by the host. */
export interface TracedCall extends Registration {
  /** The project for which the plugin was set up. An import has none. */
  directory?: string;
  session?: string;
  /** The tool or the event type that a hook was called for. */
  about?: string;
  /** As `Date.now()`. */
  startedAt: number;
  /** Unset while it has not returned. */
  ms?: number;
  error?: PluginError;
  /** For the first calls of each name and `about`: the arguments before the call, as JSON. */
  args?: string;
  /** What a tool returned, as a type: `string`, `undefined`, `{ lines, characters }`. */
  returned?: string;
  /** The `host:port` of each `fetch` and socket that it opened, or that work did which it left running. */
  connections?: string[];
  /** Whether it started the host's own binary with the arguments of Node. */
  startedHostAsNode?: boolean;
}

export interface Trace {
  registered: Registration[];
  /** In the order in which they began. */
  calls: TracedCall[];
  /** The first ones of each method. */
  replies?: HostReply[];
  /** Whether the host's process gained or lost a listener for uncaught errors after the plugin was loaded. */
  changedErrorHandlers?: boolean;
}

/** A line of the trace's file. */
export type TraceRecord =
  | { registered: Registration; directory?: string }
  | { id: string; began: TracedCall }
  | { id: string; connected: string }
  | { id: string; startedHostAsNode: true }
  | { reply: HostReply; directory?: string }
  | { changedErrorHandlers: true }
  | { id: string; ms: number; returned?: string; error?: ThrownError };
