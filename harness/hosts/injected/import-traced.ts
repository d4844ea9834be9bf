// This folder runs inside the host, once a process. It imports no package, because a sandbox can read none of assay's.
import { createRequire, syncBuiltinESMExports } from "node:module";
import { CLOCK_VARIABLE } from "../tracing/variables.js";
import { watchBranches } from "./branches.js";
import { asHost, type Tracing } from "./call.js";
import { loadEffect } from "./effect.js";
import { watchEnvironment } from "./environment.js";
import { watchErrors } from "./errors.js";
import { watchFiles } from "./files.js";
import { watchConsole } from "./logs.js";
import { watchNetwork } from "./network.js";
import { watchOrigins } from "./origins.js";
import { watchPrograms } from "./programs.js";
import { connectClock, goBlind } from "./rest.js";
import { watchTimers } from "./timers.js";
import { Tracer } from "./tracer.js";
import { wrapV1Export } from "./v1.js";
import { wrapV2Export } from "./v2.js";
import { type Any, bun, isFunction } from "./values.js";

const PATCHED_MODULES = ["node:fs", "node:fs/promises", "node:timers", "node:timers/promises"];

let watching: Promise<void> | undefined;

/**
 * Imports a plugin, and gives its module with the same exports, whose functions record their calls. `load` imports
 * from the plugin's place.
 */
export async function importTraced(
  load: (specifier: string) => Promise<object>,
  entry: string,
  tracing: Tracing,
): Promise<Record<string, unknown>> {
  watching ??= asHost(watchProcess);
  await watching;
  const module: Record<string, Any> = await new Tracer(tracing).wrap({ kind: "setup", name: "import" }, load)(entry);
  // The host's own fibers run an Effect, outside every call.
  const isEffectForm = tracing.line !== 1 && isFunction(module.default?.effect);
  if (isEffectForm) goBlind();
  const followEffect = isEffectForm ? await loadEffect(load) : undefined;
  const wrapExport = tracing.line === 1 ? wrapV1Export : wrapV2Export;
  // 1.x calls a function once, however many names it is exported under.
  const wrapped = new Map(Object.values(module).map((value) => [value, wrapExport(value, tracing, followEffect)]));
  return Object.fromEntries(Object.entries(module).map(([name, value]) => [name, wrapped.get(value)]));
}

async function watchProcess(): Promise<void> {
  watchOrigins();
  watchErrors();
  watchBranches();
  watchConsole();
  watchFiles();
  watchPrograms();
  watchNetwork();
  watchEnvironment();
  watchTimers();
  if (bun) updateNamedExports();
  else syncBuiltinESMExports();
  const port = Number(process.env[CLOCK_VARIABLE]);
  if (port) await connectClock(port);
}

// A built-in module's named exports are copies, taken when the host first imported it. Bun's `syncBuiltinESMExports`
// does nothing and a compiled host ignores `--preload`, but a module mock sets them anew.
function updateNamedExports(): void {
  const require = createRequire(import.meta.url);
  for (const name of PATCHED_MODULES) {
    const exports = require(name);
    require("bun:test").mock.module(name, () => ({ ...exports, default: exports }));
  }
}
