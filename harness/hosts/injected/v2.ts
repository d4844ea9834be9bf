// The shape of a plugin for 2.x.
import type { Tracing } from "./call.js";
import { traceEvents } from "./event-loop.js";
import { watchApi, wrapExecute } from "./host-api.js";
import { wrapAuthorize } from "./sign-in.js";
import { type FollowEffect, Tracer } from "./tracer.js";
import { type Any, type Fn, isFunction } from "./values.js";
import { view, withMethods } from "./views.js";

export function wrapV2Export(value: Any, tracing: Tracing, followEffect?: FollowEffect): unknown {
  const setUp =
    (fn: Fn, follow?: FollowEffect): Fn =>
    (context) => {
      const tracer = new Tracer(tracing, context?.location?.directory, follow);
      const wrapCleanUp = (result: unknown): unknown =>
        isFunction(result) ? tracer.wrap({ kind: "setup", name: "clean-up" }, result) : result;
      const domains = view(context, (domain, api) => wrapV2Domain(domain, api, tracer));
      return tracer.wrap({ kind: "setup", name: "set-up" }, fn, value, wrapCleanUp)(domains);
    };
  return withMethods(value, { setup: setUp, effect: (fn) => setUp(fn, followEffect) });
}

function wrapV2Domain(domain: string, api: Any, tracer: Tracer): unknown {
  const isData = ["app", "location", "options"].includes(domain);
  return withMethods(isData ? api : watchApi(api, tracer, [domain]), {
    hook:
      (hook) =>
      (name, fn, ...rest) => {
        const part = { kind: "hook", name: `${domain}.${name}`, provider: rest[0]?.providerID } as const;
        return hook.call(api, name, isFunction(fn) ? tracer.wrap(part, fn) : fn, ...rest);
      },
    transform: (transform) => (fn) => {
      const edit: Fn = (editor) => fn(wrapV2Editor(domain, editor, tracer));
      return transform.call(api, tracer.wrap({ kind: "hook", name: `${domain}.transform` }, edit));
    },
    subscribe:
      (subscribe) =>
      (...args) => {
        const events = subscribe.apply(api, args);
        return domain === "event" ? traceEvents(events, tracer) : events;
      },
  });
}

function wrapV2Editor(domain: string, editor: Any, tracer: Tracer): unknown {
  if (domain === "integration") {
    const update = (fn: Fn): Fn => {
      return (given) => fn(wrapAuthorize(given?.integrationID, given?.method?.label, given, tracer));
    };
    return view(editor, (name, value) => (name === "method" ? withMethods(value, { update }) : value));
  }
  if (domain !== "tool" && domain !== "command") return editor;
  return withMethods(editor, {
    add: (add) => (definition) => {
      const name = [definition?.options?.namespace?.replaceAll(".", "_"), definition?.name].filter(Boolean).join("_");
      return add.call(editor, wrapExecute({ kind: domain, name }, definition, tracer));
    },
  });
}
