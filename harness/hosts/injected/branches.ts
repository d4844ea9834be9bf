import { currentCall, write } from "./call.js";

/** A plugin that is being explored calls this in each of its branches. The first call to reach one is credited with it. */
export function watchBranches(): void {
  const known = new Set<number>();
  const reach = (branch: number): void => {
    const call = known.has(branch) ? undefined : currentCall.getStore();
    if (!call) return;
    known.add(branch);
    write(call.tracing, { id: call.id, branch });
  };
  Object.defineProperty(globalThis, "assayReached", { value: reach });
}
