import type { NotReady } from "../bd/guard.js";
import { explainHold } from "../bd/holds.js";
import { describeEnd, runBd, succeeded, timeouts } from "../bd/run.js";
import { mayUseBeads } from "../bd/workspace.js";
import type { Core } from "../core.js";
import type { Audience } from "./guidance.js";
import type { Prime } from "./prime-cache.js";
import type { Session } from "./sessions.js";

/** The session's cached prime, or a load: the guard, then `bd prime`. */
export function primeFor(core: Core, session: Session, audience: Audience): Promise<Prime | undefined> {
  return session.prime.get(audience, (signal) => load(core, session.id, signal));
}

async function load(core: Core, session: string, signal: AbortSignal): Promise<Prime> {
  const verdict = await core.guard.check(signal);
  if (verdict.result !== "ready") return withhold(core, session, verdict);

  // Without `--full`, bd shortens the text whenever another tool's settings name a Beads MCP server.
  const argv = ["prime", "--full", ...(core.options.stealth ? ["--stealth"] : [])];
  const options = { cwd: core.directory, timeout: timeouts.prime, signal };
  const run = await runBd(verdict.executable.path, argv, options).catch(() => undefined);
  signal.throwIfAborted();
  if (run && succeeded(run)) {
    const text = run.stdout.trim();
    return text === "" ? { state: "empty" } : { state: "ready", text };
  }

  const ending = run ? describeEnd(run) : "could not be started";
  core.log.session(run?.end === "timeout" ? "prime-timeout" : "prime-failed", session, `bd prime ${ending}`);
  const advice = "Beads itself may still work, and running `bd prime` shows the error.";
  return { state: "failed", notice: `Beads context is missing because \`bd prime\` ${ending}. ${advice}` };
}

function withhold(core: Core, session: string, verdict: NotReady): Prime {
  const { result } = verdict;
  if (result === "unavailable" || result === "uninitialized") return { state: "missing" };
  const workspaceUnseen = result === "unsupported" || result === "probe-failed";
  if (workspaceUnseen && !mayUseBeads(core.directory)) return { state: "missing" };

  if (result === "probe-failed") core.log.session("guard-failed", session, `${verdict.probe} gave no usable answer`);
  else core.log.session("guard-hold", session, `${result} with bd ${verdict.version}`);
  return { state: "withheld", notice: `Beads context is withheld (${result}). ${explainHold(verdict)}` };
}
