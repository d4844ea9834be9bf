import type { TracedCall } from "../hosts/tracing/types.js";
import { deedsOf } from "./crashes.js";
import type { Offline, OutageStage } from "./seen.js";

/** How long a plugin may wait for a silent service. Both lie between the time limits that plugins usually choose. */
export const LONGEST_WAIT_MS = { start: 8000, turn: 4000 };

/** A refusal comes at once, so a call that tried again and took this long has paused in between. */
const LONGEST_RETRY_MS = 1500;

/** A stage of an outage that did not go well. */
export interface Stall extends Omit<OutageStage, "calls"> {
  services: "silent" | "away";
  what: "start-up" | "the turn";
  /** The call that held it up, and for how long at least. */
  call?: TracedCall;
  limitMs: number;
}

/** `usual` are the plugin's calls on the main host. A call that is as slow there does not wait for a silent service. */
export function findStalls({ start, silent, away }: Offline["outages"][number], usual: TracedCall[] = []): Stall[] {
  const isSlower = ({ name, ms = 0 }: TracedCall) =>
    !usual.some((call) => call.name === name) || usual.some((call) => call.name === name && (call.ms ?? ms) < ms / 2);
  const waits = (call: TracedCall) => deedsOf(call, "connected").length > 0 || isSlower(call);
  const retries = (call: TracedCall) => new Set(deedsOf(call, "connected")).size < deedsOf(call, "connected").length;
  const stages = [
    [start, "silent", "start-up", LONGEST_WAIT_MS.start, waits],
    [silent, "silent", "the turn", LONGEST_WAIT_MS.turn, waits],
    [away, "away", "the turn", LONGEST_RETRY_MS, retries],
  ] as const;
  return stages.flatMap(([stage, services, what, limitMs, isCause]) => {
    const { calls = [], failure, hostWaits } = stage ?? {};
    const call = calls.find((each) => (each.ms ?? 0) >= limitMs && isCause(each));
    return call || failure || hostWaits ? { services, what, limitMs, call, failure, hostWaits } : [];
  });
}
