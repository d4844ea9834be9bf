import { setTimeout as delay } from "node:timers/promises";
import { Clock } from "../hosts/tracing/clock.js";
import type { CaseRun } from "./case-run.js";
import type { Lease } from "./lease.js";
import type { ProjectState } from "./project-state.js";

/** Where a plugin's timers cannot be seen: longer than the countdown of those that continue an idle session. */
const QUIET_MS = 2500;
const LONGEST_REST_MS = 30_000;
const POLL_MS = 15;

export interface RestOptions {
  /** Whether a session is at work on purpose, as one that waits for the user. */
  mayRun?(session: string): boolean;
  givesUp?(): boolean;
}

const clocks = new WeakMap<Lease, Clock>();

/** For a host that has yet to start. */
export async function startClock(caseRun: CaseRun, lease: Lease): Promise<void> {
  const clock = await Clock.start();
  caseRun.defer(async () => clock.close());
  clocks.set(lease, clock);
  Object.assign(lease.host.env, clock.env);
}

export const hasClock = (lease: Lease): boolean => clocks.has(lease);

/** Waits until neither the host nor a traced plugin has work left. Gives whether that came about. */
export async function rest(state: ProjectState, { mayRun, givesUp }: RestOptions): Promise<boolean> {
  const { requests } = state.provider;
  const clock = clocks.get(state.lease);
  const isHostBusy = async () => (await state.workspace.sessions.running()).some((id) => !mayRun?.(id));
  const began = performance.now();
  let [first, quietUntil, count] = [true, 0, requests.length];
  while (performance.now() - began < LONGEST_REST_MS && !givesUp?.()) {
    if (await isHostBusy()) {
      await delay(POLL_MS);
      continue;
    }
    const { busy = false, blind = false } = (await clock?.advance({ first })) ?? {};
    const isQuiet = !busy && requests.length === count;
    if (blind && (first || !isQuiet)) quietUntil = performance.now() + QUIET_MS;
    [first, count] = [false, requests.length];
    if (performance.now() < quietUntil) await delay(POLL_MS);
    else if (isQuiet && !(await isHostBusy())) return true;
  }
  return false;
}
