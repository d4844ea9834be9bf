// What a plugin was seen to do, which says what else is worth trying.

import { isStartUpHook } from "../hosts/hooks.js";
import type { Trace } from "../hosts/tracing/types.js";
import type { Action, ToolUse } from "../record/actions.js";
import { hasWorked } from "../record/crashes.js";
import type { Seen } from "../record/seen.js";
import { useOfCommand, useOfTool } from "./explore/vocabulary.js";

const QUICK_MS = 5000;

/** Whether anything of the plugin's runs unasked during a session: a hook, or work that its set-up began. */
export const hasHooks = ({ registered, calls }: Trace): boolean =>
  registered.some(({ kind, name }) => kind === "hook" && !isStartUpHook(name)) ||
  calls.some(({ kind, deeds }) => kind === "setup" && deeds.some((deed) => /asked|connected|started/.test(deed.kind)));

/** Whether the plugin follows sessions, or has made the host or a program do something. */
export const reacts = (trace: Trace): boolean =>
  trace.registered.some(({ name }) => /^event$|idle|retry|execute|permission/.test(name)) ||
  trace.calls.some(({ kind, deeds }) => kind !== "tool" && deeds.some((deed) => /asked|started/.test(deed.kind)));

/** For each tool that the default agent can use, a call that worked at once. */
export const workingCalls = ({ tools = [] }: Partial<Seen>): ToolUse[] =>
  tools.flatMap(({ name, agent, calls }) => {
    const call = calls.find((each) => hasWorked(each) && (each.traced?.ms ?? QUICK_MS) < QUICK_MS);
    return call && !agent ? { tool: name, input: call.input } : [];
  });

/** An action for each of the plugin's tools and commands that worked. */
export const workingUses = (seen: Partial<Seen>): { tools: Action[]; commands: Action[] } => ({
  tools: workingCalls(seen).map(useOfTool),
  commands: (seen["agents and commands"] ?? []).flatMap(({ kind, name, args, problem }) =>
    kind === "command" && !problem ? useOfCommand(name, args) : [],
  ),
});
