import type { Call } from "./call.js";
import { isObject } from "./values.js";

/** Something that a plugin has under way. `user` is a call of the host that may wait for the user's answer. */
export interface Work {
  kind: "call" | "file" | "connection" | "program" | "host" | "user";
  owner: Call;
  /** As `performance.now()`. */
  startedAt: number;
}

export const underWay = new Set<Work>();

/** How much work has begun, and how many calls the host has answered. */
export const totals = { begun: 0, answered: 0 };

/** Whose work failed with an error. A listener for uncaught errors runs outside every call. */
export const errorOwners = new WeakMap<object, Call>();

/** Gives the function that ends it. */
export function beginWork(owner: Call, kind: Work["kind"]): () => void {
  const work = { kind, owner, startedAt: performance.now() };
  underWay.add(work);
  totals.begun++;
  return () => {
    underWay.delete(work);
    if (kind === "host") totals.answered++;
  };
}

/** Gives a promise to use in place of this one, so that a rejection which nobody handles is still reported. */
export function trackWork<Value>(owner: Call, kind: Work["kind"], promise: Promise<Value>): Promise<Value> {
  return promise.then(undefined, (error) => rethrowAs(owner, error)).finally(beginWork(owner, kind));
}

export function rethrowAs(owner: Call, error: unknown): never {
  if (isObject(error)) errorOwners.set(error, owner);
  throw error;
}
