// A plugin's timers stay real ones. Each is also listed here, so that it can be fired ahead of its time.
import timers from "node:timers";
import promises from "node:timers/promises";
import { asHost, type Call, currentCall, type Observer, observe } from "./call.js";
import { type Any, bun, isFunction } from "./values.js";
import { rethrowAs } from "./work.js";

const LONGEST_DELAY = 2 ** 31 - 1;

/** How far a call's work is ahead of real time, and how many timers in a row have led to it. */
interface Lead {
  ms: number;
  ticks: number;
}

export interface Timer {
  owner: Call;
  delay: number;
  /** When it will fire if left alone, as `Date.now()`. */
  realDue: number;
  /** Its owner's lead when it was set. */
  lead: Lead;
  repeats?: boolean;
  isCleared?(): boolean;
  run(): void;
}

const NO_LEAD: Lead = { ms: 0, ticks: 0 };
const realNow = Date.now;
const pending = new Set<Timer>();
let leads = new WeakMap<Call, Lead>();

export function watchTimers(): void {
  for (const object of [globalThis, timers]) {
    observe(object, "setTimeout", watchTimer(false));
    observe(object, "setInterval", watchTimer(true));
  }
  observe(promises, "setTimeout", watchSleep);
  observe(bun, "sleep", watchSleep);
  observe(promises, "setInterval", async function* (_, args) {
    while (true) yield await promises.setTimeout(...args);
  });
}

/** Has `Date.now()` include the time that was skipped for the call that asks. */
export function shiftDate(): void {
  observe(Date, "now", (call, _, now) => now() + (leads.get(call)?.ms ?? 0));
}

/** In the order in which they are due. */
export function listTimers(): Timer[] {
  for (const timer of pending) if (timer.isCleared?.()) pending.delete(timer);
  return [...pending].sort((a, b) => timeUntil(a) - timeUntil(b));
}

/** With the time that has been skipped on the way to it. */
export const timeUntil = ({ realDue, lead }: Timer): number => realDue + lead.ms - realNow();

export function returnToRealTime(): void {
  leads = new WeakMap();
  for (const timer of pending) timer.lead = NO_LEAD;
}

export function fireEarly(timer: Timer): void {
  const lead = { ms: Math.max(timeUntil(timer), timer.lead.ms), ticks: timer.lead.ticks + 1 };
  if (timer.repeats) timer.lead = { ...lead, ms: timer.lead.ms + timer.delay };
  fire(timer, lead);
}

function fireOnTime(timer: Timer): void {
  // It was fired early.
  if (!pending.has(timer)) return;
  timer.realDue = realNow() + timer.delay;
  fire(timer, timer.repeats ? { ...timer.lead, ms: 0 } : { ...timer.lead, ticks: timer.lead.ticks + 1 });
}

function fire(timer: Timer, lead: Lead): void {
  if (!timer.repeats) pending.delete(timer);
  leads.set(timer.owner, lead);
  currentCall.run(timer.owner, timer.run);
}

function arm(timer: Omit<Timer, "realDue" | "lead">): Timer {
  const armed = Object.assign(timer, { realDue: realNow() + timer.delay, lead: leads.get(timer.owner) ?? NO_LEAD });
  // Nothing else forgets the cleared ones where no clock asks.
  if (pending.add(armed).size % 1000 === 0) listTimers();
  return armed;
}

function watchTimer(repeats: boolean): Observer {
  return (owner, args, set) => {
    const [callback, delay, ...rest] = args;
    if (!isFunction(callback)) return set(...args);
    const run = (): void => {
      try {
        const result = callback.apply(handle, rest);
        if (result instanceof Promise) result.then(undefined, (error) => rethrowAs(owner, error));
      } catch (error) {
        rethrowAs(owner, error);
      }
    };
    const handle: Any = asHost(() => set(() => fireOnTime(timer), delay));
    const timer = arm({ owner, delay: readDelay(delay), repeats, run, isCleared: () => handle._destroyed });
    const { refresh } = handle;
    handle.refresh = () => {
      refresh.call(handle);
      arm(timer);
      return handle;
    };
    return handle;
  };
}

const watchSleep: Observer = (owner, args, sleep) => {
  const [delay, value, options] = args;
  // A sleep that was cut short would leave its listener on the plugin's signal.
  const over = options?.signal && new AbortController();
  const given = over ? [delay, value, { ...options, signal: AbortSignal.any([options.signal, over.signal]) }] : args;
  const real = asHost(() => sleep(...given));
  return new Promise((resolve, reject) => {
    const ms = delay instanceof Date ? delay.getTime() - realNow() : delay;
    const run = (): void => {
      resolve(value);
      over?.abort();
    };
    const timer = arm({ owner, delay: readDelay(ms), run });
    const abort = (error: unknown): void => {
      pending.delete(timer);
      reject(error);
    };
    real.then(() => fireOnTime(timer), abort);
  });
};

const readDelay = (delay: Any): number => (delay >= 1 && delay <= LONGEST_DELAY ? Math.ceil(delay) : 1);
