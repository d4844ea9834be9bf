// Answers the `Clock` outside the host. All of this runs outside every call, and so on real time.
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as delay, setImmediate as nextTask } from "node:timers/promises";
import type { ClockReply, ClockRequest } from "../tracing/types.js";
import { fireEarly, listTimers, returnToRealTime, shiftDate, type Timer, timeUntil } from "./timers.js";
import { totals, underWay, type Work } from "./work.js";

/** Work that takes longer is in the background, like a daemon or a listener. */
const LONGEST_WORK_MS = 2500;
/** For work that keeps starting more. */
const LONGEST_WAIT_MS = 7500;
const FURTHEST_MS = 3_600_000;
const MOST_TICKS = 5;
const POLL_MS = 2;

let blind = false;

/** Says that a plugin has timers which cannot be seen. */
export function goBlind(): void {
  blind = true;
}

/** Resolves once it has connected, or has failed to. */
export function connectClock(port: number): Promise<unknown> {
  shiftDate();
  const socket = connect({ port, host: "127.0.0.1", noDelay: true });
  let answered: Promise<unknown> = Promise.resolve();
  createInterface(socket)
    .on("error", () => socket.destroy())
    .on("line", (line) => {
      answered = answered.then(async () => socket.write(`${JSON.stringify(await answer(JSON.parse(line)))}\n`));
    });
  return new Promise((resolve) => socket.on("connect", () => resolve(socket.unref())).on("error", resolve));
}

async function answer({ fire, first }: ClockRequest): Promise<ClockReply> {
  if (first) returnToRealTime();
  const { answered } = totals;
  let busy = await settle();
  // What the plugin has just asked for may have set the host to work, and time must not pass before that is over.
  if (totals.answered !== answered) return { busy: true, blind };
  const { begun } = totals;
  while (fire && totals.begun === begun) {
    // In a task of its own, an error of the timer's is as uncaught as it would have been.
    const fired = await new Promise((resolve) => setImmediate(() => fireNext(resolve)));
    if (!fired) break;
    busy = true;
    await settle();
  }
  return { busy, blind };
}

function fireNext(report: (found: boolean) => void): void {
  const timer = listTimers().find(mayFire);
  report(timer !== undefined);
  if (timer) fireEarly(timer);
}

/** Gives whether there was work to wait for. */
async function settle(): Promise<boolean> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  let waited = false;
  while (performance.now() < deadline) {
    // An event may be on its way, and work that has ended may lead to more.
    if (await staysIdle()) break;
    waited = true;
    await delay(POLL_MS);
  }
  return waited;
}

async function staysIdle(): Promise<boolean> {
  for (let tasks = 0; tasks < 3; tasks++) {
    await nextTask();
    if ([...underWay].some(isAwaited)) return false;
  }
  return true;
}

function isAwaited({ kind, owner, startedAt }: Work): boolean {
  if (kind === "user" || performance.now() - startedAt > LONGEST_WORK_MS) return false;
  return kind !== "call" || ![...underWay].some((other) => other.owner === owner && other.kind === "user");
}

function mayFire(timer: Timer): boolean {
  const isGuardedBy = ({ kind, owner }: Work): boolean =>
    owner === timer.owner && (kind !== "call" || owner.part.kind === "tool");
  return timer.lead.ticks < MOST_TICKS && timeUntil(timer) <= FURTHEST_MS && ![...underWay].some(isGuardedBy);
}
