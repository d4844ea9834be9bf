// What a plugin asks of the host. The host's code runs outside the plugin's call, so that its work stays its own.
import { asHost, currentCall, type Part } from "./call.js";
import { noteLogged } from "./logs.js";
import type { Tracer } from "./tracer.js";
import { type Any, type Fn, isFunction, toJson } from "./values.js";
import { view, withMethods } from "./views.js";
import { trackWork } from "./work.js";

const DEEPEST_METHOD = 3;
const LONGEST_DETAIL = 20_000;
const ASKS_USER = ["ask", "permission.assert"];
/** These are in the trace as registrations. */
const REGISTERS = /\.(hook|transform|subscribe)$/;

/** A view of the host's API that records each call of a method, and what it resolves to. */
export function watchApi(api: Any, tracer: Tracer, path: string[] = []): Any {
  return view(api, (name, value) => {
    const inner = [...path, name];
    const method = inner.join(".");
    if (isFunction(value)) return watchMethod(method, value, api, (reply) => tracer.noteReply(method, reply));
    return inner.length < DEEPEST_METHOD && name[0] !== "_" ? watchApi(value, tracer, inner) : value;
  });
}

/** The definition of a tool or a command, with its calls traced. */
export function wrapExecute(part: Part, definition: Any, tracer: Tracer): unknown {
  const watchContext = (context: Any): unknown => {
    const watch = (name: string) => [name, (fn: Fn) => watchMethod(name, fn, context)];
    return withMethods(context, Object.fromEntries(["ask", "metadata", "progress"].map(watch)));
  };
  const execute = (fn: Fn): Fn =>
    tracer.wrap(part, (...args) => fn.apply(definition, args.length > 1 ? args.with(1, watchContext(args[1])) : args));
  return withMethods(definition, { execute });
}

export function watchMethod(method: string, fn: Fn, self?: unknown, onReply?: Fn): Fn {
  const noteReply = (reply: unknown): unknown => {
    onReply?.(reply);
    return reply;
  };
  return new Proxy(fn, {
    apply(_, __, args) {
      const call = currentCall.getStore();
      if (method === "app.log") noteLogged(String(args[0]?.body?.message));
      if (!REGISTERS.test(method))
        call?.did({ kind: "asked", target: method, detail: toJson(args)?.slice(0, LONGEST_DETAIL) });
      const result = asHost(() => fn.apply(self, args));
      if (!(result instanceof Promise)) return result;
      const reply = result.then(noteReply);
      return call ? trackWork(call, ASKS_USER.includes(method) ? "user" : "host", reply) : reply;
    },
  });
}
