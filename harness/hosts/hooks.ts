import { type Line, lineOf } from "./features.js";
import { placeAmongTried } from "./tried.js";

const WEB_SOCKET = "It needs a provider that the host reaches over a WebSocket, which assay does not play.";

/** The hooks that each line calls, by their names in a trace, with what makes it call those that are easy to miss. */
const HOOKS: Record<Line, Record<string, string | null>> = {
  1: {
    config: null,
    event: null,
    "chat.message": null,
    "chat.params": null,
    "chat.headers": null,
    "command.execute.before": "Run a command with session.command().",
    "shell.env": "Have the model run shell().",
    "tool.definition": null,
    "tool.execute.before": null,
    "tool.execute.after": "Have the model call a tool that succeeds.",
    "provider.models": "Give open() credentials for its provider.",
    "experimental.chat.messages.transform": null,
    "experimental.chat.system.transform": null,
    "experimental.compaction.autocontinue": "Have the model answer with fault.overflow().",
    "experimental.provider.small_model": "Start a session with { title: null }.",
    "experimental.session.compacting": "Call session.compact().",
    "experimental.text.complete": null,
  },
  2: {
    event: "Subscribe to a type of event that a session causes.",
    "aisdk.sdk": "Use a provider that is an AI SDK package.",
    "aisdk.language": "Use a provider that is an AI SDK package.",
    "permission.evaluate": null,
    "shell.create.before": "Have the model run shell().",
    "tool.execute.before": null,
    "tool.execute.after": null,
    "session.compaction": "Call session.compact().",
    "session.context": null,
    "session.fork": "Call session.fork().",
    "session.generate": "Have a plugin generate text in a session.",
    "session.http.request": null,
    "session.http.response": null,
    "session.model.request": null,
    "session.prompt": null,
    "session.retry": "Have the model answer with fault.rateLimit().",
    "session.title": "Start a session with { title: null }.",
    "session.experimental.idle": null,
    "session.experimental.model.resolve": null,
    "session.experimental.ws.handshake": WEB_SOCKET,
    "session.experimental.ws.receive": WEB_SOCKET,
    "session.experimental.ws.send": WEB_SOCKET,
  },
};

/** Whether a host calls a hook. Of one that is not listed, that is `unknown` on a release newer than every pin. */
export function callsHook(version: string, name: string): "yes" | "no" | "unknown" {
  const line = lineOf(version);
  if (Object.hasOwn(HOOKS[line], name) || (line === 2 && name.endsWith(".transform"))) return "yes";
  return placeAmongTried(version) === "newer" ? "unknown" : "no";
}

export const listHooks = (version: string): string[] => Object.keys(HOOKS[lineOf(version)]);

/** How a case can make the host call a hook. */
export const howToReach = (version: string, name: string): string | undefined =>
  HOOKS[lineOf(version)][name] ?? undefined;

/** Whether a hook only listens, so that no turn waits for it. */
export const isListener = (name: string): boolean => name === "event";

/** Whether a hook can block or change a call of a tool. */
export const isCallHook = (name: string): boolean => /^(tool\.execute|shell|permission)\./.test(name);

/** Whether a hook runs while the project starts. */
export const isStartUpHook = (name: string): boolean =>
  name === "config" || /^(?!experimental\.).*\.transform$/.test(name);
