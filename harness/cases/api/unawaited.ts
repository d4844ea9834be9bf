// Finds the work that a case started and did not await, so that an assertion at its end is not lost with the worker.
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { setTimeout as delay } from "node:timers/promises";
import { isCalledByUser } from "./callers.js";

const WAIT_MS = 5000;

/** The fields of Node's timers and process handles that tell whether and when one is still to fire. */
interface Resource {
  hasRef?(): boolean | undefined;
  refresh?(): void;
  _destroyed?: boolean;
  _idleTimeout?: number;
  _repeat?: number | null;
}

interface Work {
  owner: object;
  what: string;
  resource: Resource;
  dueAt: number;
}

const CALLBACKS: Record<string, string> = { Timeout: "a timer", Immediate: "a timer", PROCESSWRAP: "a program" };

const started = new Map<unknown, Work>();
const shared = new AsyncLocalStorage<true>();

/** From now on, timers, file operations, child processes and `fetch` calls are noted for whatever `ownerNow` gives. */
export function watchUnawaited(ownerNow: () => object): void {
  const note = (key: unknown, what: string, resource: Resource = {}): void => {
    if (shared.getStore()) return;
    started.set(key, { owner: ownerNow(), what, resource, dueAt: performance.now() + (resource._idleTimeout ?? 0) });
  };
  createHook({
    init(id, type, _, resource: Resource) {
      if (type.startsWith("FSREQ") || type === "FILEHANDLECLOSEREQ") note(id, "a file operation");
      else if (CALLBACKS[type] && isCalledByUser()) note(id, CALLBACKS[type], resource);
    },
    after: (id) => void (started.get(id)?.resource._repeat || started.delete(id)),
  }).enable();
  const requestIn = (message: unknown): unknown => Reflect.get(Object(message), "request");
  subscribe("undici:request:create", (message) => note(requestIn(message), "a call of fetch"));
  for (const end of ["headers", "error"]) {
    subscribe(`undici:request:${end}`, (message) => started.delete(requestIn(message)));
  }
}

/** What `start` sets going belongs to no case, since several share it. */
export const startShared = <Value>(start: () => Value): Value => shared.run(true, start);

/** Waits for the work that will soon end by itself. It polls, since Node announces no timer that is cleared. */
export async function waitForUnawaited(owner: object): Promise<void> {
  const deadline = performance.now() + WAIT_MS;
  const endsSoon = ({ resource, dueAt }: Work): boolean => dueAt < deadline && !resource._repeat;
  await new Promise((resolve) => process.nextTick(resolve));
  while (pendingWork(owner).some(endsSoon) && performance.now() < deadline) await delay(5);
}

/**
 * Fires the timers that are left, in their order and with no wait: one that was a time-out then does nothing, and one
 * that leads to an assertion makes it. Names the work that still does not end.
 */
export async function finishUnawaited(owner: object): Promise<string | undefined> {
  const deadline = performance.now() + WAIT_MS;
  let [next] = pendingWork(owner);
  while (next && performance.now() < deadline) {
    // Other work is due at its start and so comes first. A time-out that guards it is therefore not fired.
    if (next.resource.refresh) Object.assign(next.resource, { _idleTimeout: 1 }).refresh?.();
    if (next.resource._repeat) next.dueAt += next.resource._repeat;
    await delay(5);
    [next] = pendingWork(owner);
  }
  return next?.what;
}

export function forgetUnawaited(owner: object): void {
  for (const [key, work] of started) if (work.owner === owner) started.delete(key);
}

/** Soonest first. What was unreferenced is not meant to be waited for. */
const pendingWork = (owner: object): Work[] =>
  [...started.values()]
    .filter((work) => work.owner === owner && !work.resource._destroyed && (work.resource.hasRef?.() ?? true))
    .sort((one, other) => one.dueAt - other.dueAt);
