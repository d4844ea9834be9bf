import { actorOf } from "./actor.js";
import { describeEnd, runBd, succeeded, timeouts } from "./bd/run.js";
import type { Session } from "./context/sessions.js";
import type { Core } from "./core.js";

interface Job {
  session: string;
  actor: string;
}

const exits: Record<number, string> = { 2: "a conflict", 3: "retries used up", 4: "a stuck working set" };

/** Gives the function to call when a session goes idle. One sync runs at a time, and at most one waits. */
export function createIdleSync(core: Core): (session: Session) => void {
  let running = false;
  let next: Job | undefined;

  async function drain(): Promise<void> {
    running = true;
    while (next) {
      const job = next;
      next = undefined;
      await sync(core, job).catch(() => {
        if (!core.unloaded.aborted) core.log.session("sync-failed", job.session, "bd sync could not be started");
      });
    }
    running = false;
  }

  return (session) => {
    // Hosts also report idle after a compaction and after a Stop. Neither leaves an agent here.
    const actor = actorOf(session.id, session.turnAgent);
    session.turnAgent = undefined;
    if (!core.switches.BEADS_SYNC_ON_IDLE || core.switches.BEADS_DISABLE_IDLE || session.parent || !actor) return;
    next = { session: session.id, actor };
    if (!running) void drain();
  };
}

async function sync(core: Core, { session, actor }: Job): Promise<void> {
  const verdict = await core.guard.check(core.unloaded);
  if (verdict.result !== "ready") return;
  // `--no-adopt` keeps bd from turning the git origin into a Dolt remote.
  const argv = ["sync", "--no-adopt", "--json", "--actor", actor];
  const options = { cwd: core.directory, timeout: timeouts.sync, signal: core.unloaded };
  const run = await runBd(verdict.executable.path, argv, options);
  if (succeeded(run)) return core.sessions.dropPrimes();
  if (run.end === "cancelled") return;
  const meaning = exits[run.code ?? 0];
  core.log.session("sync-failed", session, `bd sync ${describeEnd(run)}${meaning ? `: ${meaning}` : ""}`);
}
