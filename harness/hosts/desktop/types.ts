import type { HostReply, PluginError, Registration, TracedCall } from "../tracing/types.js";

/** What the replay program is given. */
export interface ReplayJob {
  /** The URL of the plugin's entry. */
  entry: string;
  line: number;
  hostVersion: string;
  options?: Record<string, unknown>;
  /** Calls that the real host made, with their arguments, and what it answered to the plugin's own calls. */
  calls: TracedCall[];
  replies: HostReply[];
  /** Gets the steps, as JSON. */
  report: string;
}

/** The import, the set-up or one replayed call. */
export interface ReplayStep<Failure = PluginError> extends Pick<Registration, "kind" | "name"> {
  /** The same in every replay of one job. */
  index: number;
  /** What it threw, or what a timer or promise threw that it left behind. */
  error?: Failure;
  /** An error for want of Bun that arose during it, caught or not. Only Node reports these. */
  neededBun?: Failure;
  /** Whether that error's message is in its result, or in the arguments that it changed. */
  showsError?: boolean;
  /** Whether it changed its arguments or returned something. */
  hadEffect?: boolean;
  /** Whether it called the host in a way that has no recorded reply, and got a made-up one. */
  guessed?: boolean;
  /** Whether the plugin registered no such function in this replay. */
  missing?: boolean;
  finished?: boolean;
}
