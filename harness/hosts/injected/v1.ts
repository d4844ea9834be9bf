// The shape of a plugin for 1.x.
import type { Tracing } from "./call.js";
import { watchApi, watchMethod, wrapExecute } from "./host-api.js";
import { hostAddresses } from "./network.js";
import { watchShell } from "./programs.js";
import { wrapAuthorize } from "./sign-in.js";
import { Tracer } from "./tracer.js";
import { type Any, type Fn, isFunction } from "./values.js";
import { readAll, view, withMethods } from "./views.js";

export function wrapV1Export(value: Any, tracing: Tracing): unknown {
  const server =
    (fn: Fn, self?: unknown): Fn =>
    (input, ...rest) => {
      const tracer = new Tracer(tracing, input?.directory);
      hostAddresses.add(input?.serverUrl?.host);
      const watched = view(input, (name, given) => {
        if (name === "$" && isFunction(given)) return watchShell(given);
        return name === "client" ? watchApi(given, tracer) : given;
      });
      const wrapHooks = (hooks: Any): unknown => wrapV1Hooks(hooks, [input, watched], tracer);
      return tracer.wrap({ kind: "setup", name: "set-up" }, fn, self, wrapHooks)(watched, ...rest);
    };
  if (isFunction(value)) return server(value);
  return withMethods(value, { server: (fn) => server(fn, value) });
}

function wrapV1Hooks(hooks: Any, inputs: Any[], tracer: Tracer): unknown {
  const wrapped = view(hooks, (name, value) => {
    // 1.x calls an exported helper as a plugin too, and that may hand its input back.
    if (inputs.some((input) => value === input?.[name])) return value;
    if (name === "dispose" && isFunction(value)) return tracer.wrap({ kind: "setup", name: "clean-up" }, value, hooks);
    if (isFunction(value)) return tracer.wrap({ kind: "hook", name }, value, hooks);
    if (name === "auth") return wrapV1Auth(value, tracer);
    if (name === "provider") {
      const part = { kind: "hook", name: "provider.models", provider: value?.id } as const;
      return withMethods(value, { models: (fn) => tracer.wrap(part, fn, value) });
    }
    if (name !== "tool") return value;
    return readAll(view(value, (tool, definition) => wrapExecute({ kind: "tool", name: tool }, definition, tracer)));
  });
  return readAll(wrapped);
}

function wrapV1Auth(auth: Any, tracer: Tracer): unknown {
  const provider = auth?.provider;
  const wrapFetch = (options: Any): unknown =>
    withMethods(options, { fetch: (fn) => tracer.wrap({ kind: "fetch", name: provider, provider }, fn) });
  const wrapMethod = (method: Any): unknown => wrapAuthorize(provider, method?.label, method, tracer);
  return readAll(
    view(auth, (name, value) => {
      if (name === "methods" && Array.isArray(value)) return value.map(wrapMethod);
      if (name !== "loader" || !isFunction(value)) return value;
      const load: Fn = (getAuth, ...rest) => value.call(auth, watchMethod("auth.get", getAuth), ...rest);
      return tracer.wrap({ kind: "loader", name: provider, provider }, load, auth, wrapFetch);
    }),
  );
}
