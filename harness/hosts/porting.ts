// What OpenCode 2.x has for each thing that a plugin uses on 1.x.
import { lineOf } from "./features.js";
import { callsHook, listHooks } from "./hooks.js";
import type { Trace } from "./tracing/types.js";

export const NO_COUNTERPART = "none";

const CONTEXT = 'ctx.session.hook("context")';

/** `hook` is the counterpart's name in a trace. */
export const HOOK_PORTS: Record<string, { call: string; hook?: string }> = {
  config: { call: "ctx.command.transform, and the same of ctx.agent, ctx.skill, ctx.mcp, ctx.provider and ctx.model" },
  event: {
    call: "for await (const e of ctx.event.subscribe({ signal })), not awaited in setup; `properties` is e.data",
    hook: "event",
  },
  "chat.message": { call: 'ctx.session.hook("prompt"), with e.prompt.text', hook: "session.prompt" },
  "chat.params": { call: `${CONTEXT}, with e.options`, hook: "session.context" },
  "chat.headers": { call: 'ctx.session.hook("model.request"), with e.headers', hook: "session.model.request" },
  "command.execute.before": { call: NO_COUNTERPART },
  "permission.ask": { call: 'ctx.permission.hook("evaluate"), with e.effect', hook: "permission.evaluate" },
  "shell.env": { call: 'ctx.shell.hook("create.before"), with e.env', hook: "shell.create.before" },
  "tool.definition": { call: "ctx.tool.transform((tools) => tools.update(id, …))", hook: "tool.transform" },
  "tool.execute.before": {
    call: 'ctx.tool.hook("execute.before"), with e.input; bash is shell, task is subagent, and filePath is path',
    hook: "tool.execute.before",
  },
  "tool.execute.after": {
    call: 'ctx.tool.hook("execute.after"), with e.result.content where e.status is "completed"; bash is shell',
    hook: "tool.execute.after",
  },
  "provider.models": { call: "ctx.model.transform", hook: "model.transform" },
  "experimental.chat.messages.transform": { call: `${CONTEXT}, with e.messages`, hook: "session.context" },
  "experimental.chat.system.transform": {
    call: `${CONTEXT}, with e.system.push({ type: "text", text })`,
    hook: "session.context",
  },
  "experimental.compaction.autocontinue": { call: NO_COUNTERPART },
  "experimental.provider.small_model": {
    call: 'ctx.session.hook("experimental.model.resolve"), within one provider',
    hook: "session.experimental.model.resolve",
  },
  "experimental.session.compacting": {
    call: 'ctx.session.hook("compaction"), with e.system',
    hook: "session.compaction",
  },
  "experimental.text.complete": { call: NO_COUNTERPART },
};

export const PART_PORTS = {
  tool: "ctx.tool.transform((tools) => tools.add({ name, description, input, options: { codemode: false }, execute })), where `input` is one schema for all arguments",
  command:
    "ctx.command.transform((commands) => commands.add({ name, execute })), where `execute` calls ctx.session.prompt",
  agent: "ctx.agent.transform((agents) => agents.update(id, …)), where `prompt` is `system`",
  auth: "ctx.integration.transform",
  loader: "ctx.integration.transform",
  fetch: 'ctx.session.hook("http.request")',
};

const EVENTS: Record<string, string> = {
  "session.created": "session.created",
  "session.deleted": "session.deleted",
  "session.idle": "session.execution.succeeded, .failed and .interrupted",
  "session.status": "session.execution.started, .succeeded, .failed and .interrupted",
  "session.error": "session.execution.failed",
  "session.compacted": "session.compaction.ended",
  "session.updated": "one for each cause, such as session.renamed",
  "session.diff": NO_COUNTERPART,
  "message.updated": "session.step.started, session.step.ended and session.usage.updated",
  "message.part.updated": 'session.text.* and session.tool.*; for the text of the user, ctx.session.hook("prompt")',
  "message.part.delta": "session.text.* and session.tool.*",
  "command.executed": NO_COUNTERPART,
  "permission.asked": "permission.asked",
  "permission.replied": "permission.replied",
};

const CALLS: Record<string, string> = {
  "session.get": "ctx.session.get({ sessionID })",
  "session.list": "ctx.session.list",
  "session.create": "ctx.session.create",
  "session.delete": "ctx.session.remove",
  "session.update": "ctx.session.update",
  "session.messages": "ctx.session.context, which begins at the last compaction",
  "session.prompt": "ctx.session.prompt({ sessionID, text }); for noReply, ctx.session.synthetic with resume: false",
  "session.promptAsync": "ctx.session.prompt({ sessionID, text })",
  "session.summarize": "ctx.session.compact",
  "session.abort": "ctx.session.interrupt",
  "session.command": "ctx.session.command",
  "session.children": "ctx.session.list with parentID",
  "provider.list": "ctx.provider.list, and ctx.model.list for limits",
  "app.agents": "ctx.agent.list",
  "command.list": "ctx.command.list",
  ask: "ctx.permission.assert",
  metadata: "progress() of the tool's context, and `metadata` in its result",
};

const ABSENT_CALLS = /^(session\.(fork|todo|revert|shell|share)|app\.log|config\.get|(tui|file|find)\..*)$/;
const UNKNOWN = "not known to assay; see the types of @opencode/plugin";

export const portOfEvent = (type: string): string => EVENTS[type] ?? UNKNOWN;
export const portOfHook = (name: string): string => HOOK_PORTS[name]?.call ?? UNKNOWN;
const portOfCall = (method: string): string => CALLS[method] ?? (ABSENT_CALLS.test(method) ? NO_COUNTERPART : UNKNOWN);

/** What to use in place of those of these hooks that a host never calls. */
export function adviseOnHooks(version: string, names: string[]): string {
  const isV2 = lineOf(version) === 2;
  const advise = (name: string): string => {
    // On 2.x a hook's name in a trace begins with the domain that it was registered on.
    const [old] = [name, name.replace(/^\w+\./, "")].filter((each) => Object.hasOwn(HOOK_PORTS, each));
    if (isV2 && old) return `"${old}" is a hook of 1.x, and its counterpart is ${portOfHook(old)}.`;
    if (Object.hasOwn(EVENTS, name))
      return `"${name}" is an event: listen ${isV2 ? `with ctx.event.subscribe for ${portOfEvent(name)}` : "in the hook `event`"}.`;
    return `This host calls these hooks: ${listHooks(version).join(", ")}.`;
  };
  return [...new Set(names.filter((name) => callsHook(version, name) === "no").map(advise))].join(" ");
}

/** A listener is given every event, so only those count on which it did something. */
export function listPorts({ registered, calls }: Trace): { used: string; counterpart: string }[] {
  const ports = [
    ...registered.flatMap(({ kind, name }) => {
      if (kind === "setup" || name.startsWith("_")) return [];
      return [
        kind === "hook" ? [`hook ${name}`, portOfHook(name)] : [kind === "tool" ? "tools" : kind, PART_PORTS[kind]],
      ];
    }),
    ...calls.flatMap(({ name, about, deeds }) =>
      name === "event" && about && deeds.length > 0 && about in EVENTS ? [[`event ${about}`, portOfEvent(about)]] : [],
    ),
    ...calls
      .flatMap(({ deeds }) => deeds)
      .flatMap(({ kind, target }) => (kind === "asked" ? [[`call ${target}`, portOfCall(target)]] : [])),
  ] as [string, string][];
  return [...new Map(ports)].map(([used, counterpart]) => ({ used, counterpart }));
}

/** The hooks of 1.x that may act on only a few calls, each with those of 2.x that could do its job. */
const CALL_HOOKS = {
  "tool.execute.before": /^(tool\.execute\.before|permission\.evaluate|shell\.create\.before)$/,
  "tool.execute.after": /^tool\.execute\.after$/,
};

/** Those that a plugin has on 1.x, with nothing in their place on 2.x. */
export function listUnported(v1: Trace, v2: Trace): string[] {
  const hooksOf = ({ registered }: Trace) => registered.flatMap(({ kind, name }) => (kind === "hook" ? name : []));
  return Object.entries(CALL_HOOKS).flatMap(([hook, ported]) =>
    hooksOf(v1).includes(hook) && !hooksOf(v2).some((name) => ported.test(name)) ? hook : [],
  );
}
