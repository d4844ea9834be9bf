import type { Tracer } from "./tracer.js";
import type { Any } from "./values.js";
import { withMethods } from "./views.js";

/** A sign-in method of either line, with each of its steps traced. */
export function wrapAuthorize(provider: string, label: string, method: Any, tracer: Tracer): unknown {
  const part = { kind: "auth", name: `${provider}: ${label}`, provider } as const;
  const wrapCallback = (begun: Any): unknown => withMethods(begun, { callback: (fn) => tracer.wrap(part, fn, begun) });
  return withMethods(method, {
    authorize: (fn) => tracer.wrap(part, fn, method, wrapCallback),
    refresh: (fn) => tracer.wrap(part, fn, method),
  });
}
