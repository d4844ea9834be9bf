// Records the errors that a plugin throws, catches, and leaves uncaught.
import { asHost, Call, currentCall, observe, write } from "./call.js";
import { logged } from "./logs.js";
import { describeError, findOrigin } from "./origins.js";
import { type Any, isFunction, isObject } from "./values.js";
import { errorOwners } from "./work.js";

const CAUGHT_IN_A_CALL = 5;
const DEEPEST_CAUSE = 5;

const recorded = new WeakSet<object>();
const caughtIn = new WeakMap<Call, unknown[]>();
/** By a plugin's folder. */
export const latestCalls = new Map<string, Call>();
/** Calls for an event whose loop has just been left. An error that arrives now is the reason. */
export const leftLoops = new Set<Call>();

let handlersOfHost: unknown[] = [];

export function watchErrors(): void {
  handlersOfHost = listErrorHandlers();
  // The staged copy of a plugin calls this in each of its catch clauses.
  Object.defineProperty(globalThis, "assayCaught", {
    value: (error: unknown) => noteCaught(currentCall.getStore(), error),
  });
  observe(Promise.prototype, "catch", (call, [handler], proceed) => {
    if (!isFunction(handler)) return proceed(handler);
    return proceed((error: unknown) => {
      noteCaught(call, error);
      return handler(error);
    });
  });
  process.on("uncaughtExceptionMonitor", noteUncaught).on("unhandledRejection", onRejection);
}

export function haveErrorHandlersChanged(): boolean {
  const handlers = listErrorHandlers();
  return handlers.length !== handlersOfHost.length || handlers.some((each) => !handlersOfHost.includes(each));
}

export function noteThrown(call: Call, error: Any): void {
  if (isObject(error)) recorded.add(error);
  const described = describeError(error);
  write(call.tracing, { id: call.id, error: { ...described, logged: [...logged] } });
  let cause = described.origin === "own" ? error?.cause : undefined;
  for (let depth = 0; cause && depth < DEEPEST_CAUSE; depth++, cause = cause.cause) addCaught(call, cause);
}

function noteCaught(call: Call | undefined, error: unknown): void {
  try {
    if (call && !blameLoop(call, error)) addCaught(call, error);
  } catch {
    // A value that cannot be read must not break the clause that caught it.
  }
}

function addCaught(call: Call, error: unknown): void {
  const caught = caughtIn.get(call) ?? [];
  if (caught.length >= CAUGHT_IN_A_CALL || caught.includes(error)) return;
  const origin = findOrigin(error);
  // Looking for files that are not there must not use up the room for a crash.
  if (origin === "own" || (origin !== "bug" && caught.length >= CAUGHT_IN_A_CALL - 2)) return;
  caughtIn.set(call, [...caught, error]);
  write(call.tracing, { id: call.id, caught: describeError(error) });
}

function blameLoop({ tracing }: Call, error: unknown): boolean {
  const call = [...leftLoops].find((each) => each.tracing === tracing);
  if (!call) return false;
  leftLoops.delete(call);
  noteThrown(call, error);
  return true;
}

function noteUncaught(error: Any): void {
  if (recorded.has(error)) return;
  const stack = String(error?.stack);
  const inStack = [...latestCalls].find(([folder]) => stack.includes(`${folder}/`))?.[1];
  const owner = errorOwners.get(error) ?? inStack ?? [...leftLoops][0];
  if (!owner || blameLoop(owner, error)) return;
  const { tracing, where } = owner;
  const call = new Call(tracing, { kind: "hook", name: "background work" }, where);
  write(tracing, {
    id: call.id,
    began: { plugin: tracing.plugin, ...call.part, ...where, startedAt: asHost(Date.now), ms: 0 },
  });
  noteThrown(call, error);
}

// A listener counts as handling the rejection. Where there is no other, it is raised again with none.
function onRejection(error: unknown): void {
  noteUncaught(error);
  if (process.listenerCount("unhandledRejection") > 1) return;
  setImmediate(() => {
    process.off("unhandledRejection", onRejection);
    void Promise.reject(error);
    setImmediate(() => process.off("unhandledRejection", onRejection).on("unhandledRejection", onRejection));
  });
}

const listErrorHandlers = (): unknown[] =>
  [...process.listeners("uncaughtException"), ...process.listeners("unhandledRejection")].filter(
    (each) => each !== onRejection,
  );
