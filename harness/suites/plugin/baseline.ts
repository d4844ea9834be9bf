import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { CellContext } from "../../api/context.js";
import { HarnessError } from "../../hosts/errors.js";
import { type HostResult, Observations } from "./observations.js";
import { KEPT_BASELINES } from "./params.js";

/** The baseline that another plugin's check has played on this host, with the same project, variables and programs. */
export function storedBaseline(context: CellContext): Observations | undefined {
  try {
    const { run, recordings } = deserialize(readFileSync(pathFor(context)));
    return new Observations(recordings, run !== context.sandboxing.root);
  } catch {
    // A file that is absent or damaged only costs playing it again.
    return undefined;
  }
}

export function storeBaseline(context: CellContext, { recordings }: Observations): void {
  const path = pathFor(context);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, serialize({ run: context.sandboxing.root, recordings }));
  renameSync(`${path}.${process.pid}`, path);
}

/** The baseline is the control of every check. Where it misbehaves, nothing can be said about the plugin. */
export function requireSound(host: HostResult): void {
  const { startError, plugins, ignoredConfig, scenarios, unprompted, crash, endError } = host;
  const unloaded = plugins.find(({ status }) => status !== "active");
  const failed = Object.entries(scenarios).find(([, { failure }]) => failure);
  const problem = [
    startError?.message,
    unloaded && `the project's own plugin ${unloaded.name} did not load`,
    ignoredConfig.length > 0 && `the host ignored a part of its config: ${ignoredConfig.join("; ")}`,
    failed && `the scenario "${failed[0]}" failed: ${failed[1].failure}`,
    unprompted.length > 0 && "requests went on after a turn",
    crash ?? endError,
  ].find(Boolean);
  if (!problem) return;
  throw new HarnessError(`Even without the plugin, ${problem}. Look at what --project, --env and --bin supply.`);
}

function pathFor({ root, sandboxing, cell, host, params }: CellContext): string {
  const folder = existsSync(join(root, KEPT_BASELINES))
    ? join(root, KEPT_BASELINES)
    : join(sandboxing.root, "baselines");
  const key = [host?.sha256, cell, sandboxing.isolation, params.env, params.bin, new Date().toISOString().slice(0, 10)];
  return join(folder, hash("sha256", JSON.stringify(key)));
}
