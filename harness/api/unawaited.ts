// Finds the work that a case started and did not await, so that an assertion at its end is not lost with the worker.
import { createHook } from "node:async_hooks";
import { setTimeout as delay } from "node:timers/promises";
import { isCalledByUser } from "./callers.js";

/** A timer that is due later than this is taken for a time-out that was never cleared. */
const WAIT_MS = 5000;

/** The fields of Node's timers and process handles that tell whether one is still to fire. */
interface Resource {
  hasRef?(): boolean | undefined;
  _destroyed?: boolean;
  _idleTimeout?: number;
}

const started = new Map<number, { owner: object; resource: Resource; dueAt: number }>();

/** From now on, timers, file operations and child processes are noted for whatever `ownerNow` gives. */
export function watchUnawaited(ownerNow: () => object | undefined): void {
  createHook({
    init(id, type, _, resource: Resource) {
      const isFileOperation = type.startsWith("FSREQ") || type === "FILEHANDLECLOSEREQ";
      const isCallback = type === "Timeout" || type === "Immediate" || type === "PROCESSWRAP";
      // A timer that is due too late is never waited for, and reading the stack takes time.
      if ((resource._idleTimeout ?? 0) >= WAIT_MS) return;
      const owner = isFileOperation || (isCallback && isCalledByUser()) ? ownerNow() : undefined;
      if (owner) started.set(id, { owner, resource, dueAt: performance.now() + (resource._idleTimeout ?? 0) });
    },
    after: (id) => void started.delete(id),
  }).enable();
}

/** It polls, since Node announces no timer that is cleared. */
export async function waitForUnawaited(owner: object): Promise<void> {
  const deadline = performance.now() + WAIT_MS;
  const own = () => [...started].filter(([, work]) => work.owner === owner);
  const isBusy = (): boolean =>
    own().some(([, { resource, dueAt }]) => dueAt < deadline && !resource._destroyed && (resource.hasRef?.() ?? true));
  await new Promise((resolve) => process.nextTick(resolve));
  while (isBusy() && performance.now() < deadline) await delay(5);
  for (const [id] of own()) started.delete(id);
}
