import { Guard } from "./bd/guard.js";
import { type Session, Sessions } from "./context/sessions.js";
import type { Log } from "./log.js";
import { Queue } from "./operations/queue.js";
import { type Options, readSwitches, type Switches } from "./options.js";
import { isSamePlace } from "./paths.js";

export interface SessionInfo {
  directory: string;
  parent: string | undefined;
}

/** What the core asks of either line of OpenCode. A lookup that fails rejects. */
export interface Host {
  version: string | undefined;
  session(id: string): Promise<SessionInfo>;
  commands(): Promise<{ name: string; description?: string }[]>;
  skills(): Promise<{ id?: string; name: string; path: string }[]>;
}

export type Feature = "context" | "typedOperations" | "commands" | "skill" | "agents" | "events";

export interface Setting {
  /** The location: the directory that the host gave the plugin, and the working directory of every `bd`. */
  directory: string;
  project: string;
  options: Options;
  log: Log;
  host: Host;
}

/** All the state of one activation. Locations can share the module, so none lives outside it. */
export interface Core extends Setting {
  switches: Switches;
  guard: Guard;
  sessions: Sessions;
  queue: Queue;
  /** `registered`, or why not. */
  features: Record<Feature, string>;
  unloaded: AbortSignal;
  /** Cancels every load, process and prompt, and forgets every session. */
  unload(): void;
}

export function createCore(setting: Setting): Core {
  const lifetime = new AbortController();
  const sessions = new Sessions(setting.directory, setting.log);
  const unavailable = "unavailable: the host lacks the interface";
  return {
    ...setting,
    switches: readSwitches(process.env),
    guard: new Guard(setting.directory, setting.options),
    sessions,
    queue: new Queue(),
    features: {
      context: unavailable,
      typedOperations: setting.options.typedOperations ? unavailable : "off",
      commands: unavailable,
      skill: unavailable,
      agents: unavailable,
      events: unavailable,
    },
    unloaded: lifetime.signal,
    unload() {
      lifetime.abort(new Error("oc-beads has been unloaded."));
      sessions.clear();
    },
  };
}

/** The state of a session that is in this location. A failed lookup is `unknown`, and discards nothing. */
export async function locate(
  core: Core,
  id: string,
  lookUp: () => Promise<SessionInfo> = () => core.host.session(id),
): Promise<Session | "elsewhere" | "unknown"> {
  let info: SessionInfo;
  try {
    info = await lookUp();
  } catch {
    return "unknown";
  }
  if (core.unloaded.aborted) return "elsewhere";
  if (isSamePlace(info.directory, core.directory))
    return Object.assign(core.sessions.open(id), { parent: info.parent });
  core.sessions.discard(id);
  return "elsewhere";
}
