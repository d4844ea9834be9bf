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
   * `own`: the plugin or a library made it. `bug`: the engine raised it for a fault in the code, as for a property of
   * `undefined` or a missing module. `text`: the engine could not parse a text that it was given, as JSON, a pattern, a
   * date or an address. `system`: a file or a program failed. `absent`: a service or a program is not there, as happens
   * in a sandbox.
   */
  origin: "own" | "bug" | "text" | "system" | "absent";
}

/** An error as it was thrown, before its place is known. */
export type ThrownError = Omit<PluginError, "at" | "frames">;

/** What one of the host's methods, such as `session.get`, gave the plugin. */
export interface HostReply {
  method: string;
  /** As `Date.now()`. */
  at: number;
  /** As JSON. */
  value: string;
}

/** Something that a call did, or work that it left running. */
export interface Deed {
  kind: "read" | "listed" | "wrote" | "not found" | "unset" | "started" | "connected" | "asked";
  /**
   * An absolute path; the name of a variable that is not set; a command line; `host:port`; or the method of the host's
   * API, such as `session.prompt`, `app.log`, `tui.showToast`, or `ask` and `metadata` of a tool's context.
   */
  target: string;
  /** For `asked`: the arguments, as JSON, cut at 20,000 characters. For `started`: the working folder. */
  detail?: string;
}

/** One call of a plugin's function by the host. */
export interface TracedCall extends Registration {
  /** Unique in a trace. */
  id: string;
  /** The id of the model's tool call that a tool or a hook was called for, as in `turn.calls`. */
  toolCall?: string;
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
  /**
   * What a tool returned, as a type: `string`, `undefined`, `{ lines, characters }`.
   * Also for a 2.x set-up that returned neither a function nor nothing.
   */
  returned?: string;
  /** For a tool: the start of its result's text, up to 2,000 characters. */
  output?: string;
  /** Each distinct one once, but for connections. At most 200 of a kind. */
  deeds: Deed[];
  /** The first errors that the plugin's own code caught during it, but for those of the origin `own`. */
  caught?: PluginError[];
  /** While exploring: a number for each branch of the plugin's code that no earlier call on this host has reached. */
  branches?: number[];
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
  | { id: string; began: Omit<TracedCall, "id" | "deeds"> }
  | { id: string; error: ThrownError }
  | { id: string; caught: ThrownError }
  | { id: string; deed: Deed }
  | { id: string; branch: number }
  | { id: string; startedHostAsNode: true }
  | { reply: HostReply; directory?: string }
  | { changedErrorHandlers: true }
  | { id: string; ms: number; returned?: string; output?: string };

/** A line that a `Clock` sends to a host. */
export interface ClockRequest {
  /** Whether to bring timers forward. */
  fire: boolean;
  first: boolean;
}

export interface ClockReply {
  /** Whether anything ran or was waited for. */
  busy: boolean;
  /** Whether a plugin's timers cannot be seen, so that the caller has to wait out a quiet time. */
  blind: boolean;
}
