import { dirname, join } from "node:path";
import { actorOf } from "../actor.js";
import type { Ready, Verdict } from "../bd/guard.js";
import { explainHold } from "../bd/holds.js";
import { type Run, runBd, timeouts } from "../bd/run.js";
import type { Session } from "../context/sessions.js";
import { type Core, locate } from "../core.js";
import { contains, realPathOf } from "../paths.js";
import { argvOf, resourceOf } from "./argv.js";
import { isWrite, type Operation, readCall } from "./inputs.js";
import { account, type Result, resultOf } from "./results.js";

/** The tool call as the host reports it. The model has no say in any of this. */
export interface Caller {
  session: string;
  agent: string;
  signal: AbortSignal;
  /** Makes one permission request, with nothing to save, and rejects as the host does. */
  ask(permission: "shell" | "external_directory", resources: string[], signal: AbortSignal): Promise<void>;
}

interface Place {
  session: Session;
  real: string;
}

/** Runs one typed operation. Whatever stops it before its process starts is thrown; nothing is ever retried. */
export async function callOperation(core: Core, operation: Operation, input: unknown, caller: Caller): Promise<Result> {
  const signal = AbortSignal.any([core.unloaded, caller.signal]);
  signal.throwIfAborted();
  const call = readCall(operation, input);
  const actor = actorOf(caller.session, caller.agent);
  if (!actor) throw new Error("The host named no usable session and agent for this call, so it has no Beads actor.");
  const commands = argvOf(call, actor);

  const place = await confirmPlace(core, caller.session, signal);
  if (isExternal(core, place.real)) await caller.ask("external_directory", [join(place.real, "*")], signal);
  requireReady(await core.guard.recheck(signal));
  signal.throwIfAborted();
  await caller.ask("shell", commands.map(resourceOf), signal);

  return core.queue.run(isWrite(call), signal, async () => {
    const runs = await runInTurn(core, commands, place, signal);
    // A read that was stopped proves nothing and loses nothing. A write may have landed, and must be recorded first.
    if (!isWrite(call)) signal.throwIfAborted();
    const result = account(core.sessions, place.session, call, resultOf(call, actor, runs));
    signal.throwIfAborted();
    return result;
  });
}

// The user may have taken minutes over the prompt, and the queue more, so nothing that was true before is assumed.
async function runInTurn(
  core: Core,
  commands: string[][],
  place: Place,
  signal: AbortSignal,
): Promise<[Run, ...Run[]]> {
  let ready = requireReady(await core.guard.check(signal));
  const runs: Run[] = [];
  for (const argv of commands) {
    const { real } = await confirmPlace(core, place.session.id, signal);
    if (real !== place.real) throw new Error("The location changed during this Beads call, so it was not run.");
    ready = requireReady(await core.guard.recheck(signal, ready));
    runs.push(await runBd(ready.executable.path, argv, { cwd: core.directory, timeout: timeouts.operation, signal }));
  }
  return runs as [Run, ...Run[]];
}

async function confirmPlace(core: Core, id: string, signal: AbortSignal): Promise<Place> {
  const session = await locate(core, id);
  signal.throwIfAborted();
  if (session === "unknown") throw new Error("The session's location could not be confirmed, so bd was not run.");
  if (session === "elsewhere") throw new Error(`The session's location is no longer ${core.directory}.`);
  const real = realPathOf(core.directory);
  if (real === undefined) throw new Error(`The location ${core.directory} no longer exists.`);
  return { session, real };
}

function isExternal({ directory, project }: Core, real: string): boolean {
  const inProject = dirname(project) !== project && contains(project, real);
  return !contains(directory, real) && !inProject;
}

function requireReady(verdict: Verdict): Ready {
  if (verdict.result === "ready") return verdict;
  throw new Error(`Beads is not ready (${verdict.result}): ${explainHold(verdict)}`);
}
