import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { type Draft, FORMAT, type RecordOf } from "../../ledger/records.js";
import type { LedgerWriter } from "../../ledger/writer.js";
import { packageRoot, packageVersion } from "../../package.js";
import { hostPlatform } from "../../provision/binaries/platform.js";
import type { Isolation } from "../../sandbox/namespaces.js";
import { cellOf } from "./contexts.js";
import { type SuitePlan, versionOf } from "./matrix.js";
import type { RunRequest } from "./request.js";
import { isAvailable, type Resources } from "./resources.js";

interface Checkout {
  commit: string | null;
  clean: boolean | null;
}

const NO_CHECKOUT: Checkout = { commit: null, clean: null };

/** The first record: all that the config declares, however far the run is narrowed. */
export async function describeRun(
  request: RunRequest,
  plans: SuitePlan[],
  isolation: Isolation,
  lock: string,
): Promise<Draft<RecordOf<"run">>> {
  const { config, selection = {}, cwd = process.cwd() } = request;
  const [harness, project] = await Promise.all([
    existsSync(join(packageRoot, ".git")) ? checkoutOf(packageRoot) : NO_CHECKOUT,
    checkoutOf(request.command === "run" ? request.root : cwd),
  ]);
  const modes = (["watch", "coverage", "update"] as const).filter((mode) => request[mode]);
  return {
    type: "run",
    format: FORMAT,
    command: request.command,
    startedAt: new Date().toISOString(),
    harness: { version: packageVersion, ...harness },
    project,
    platform: hostPlatform(),
    node: process.versions.node,
    isolation,
    lock,
    suites: plans.map(({ name, suite: { optional, live, options, params, plugins }, declared }) => ({
      name,
      files: declared.files,
      cells: declared.cells.map(cellOf),
      optional,
      live,
      options,
      params,
      plugins,
    })),
    requirements: Object.entries(config.requirements).map(([id, requirement]) => ({ id, ...requirement })),
    optional: config.optional,
    knownFailures: config.knownFailures,
    policy: config.policy,
    selection: {
      files:
        selection.files?.length || selection.suites?.length
          ? plans.flatMap(({ selected }) => (selected.cells.length > 0 ? selected.files : []))
          : [],
      name: selection.name ?? null,
      shard: selection.shard ?? null,
      hosts: selection.hosts?.map(versionOf) ?? [],
      bd: selection.bd?.map(versionOf) ?? [],
    },
    builtIn: request.root.startsWith(join(packageRoot, "dist/")) ? relative(packageRoot, request.root) : undefined,
    replayOf: request.replayOf,
    modes: modes.length > 0 ? modes : undefined,
  };
}

export function recordResources(
  ledger: LedgerWriter,
  plans: SuitePlan[],
  { hosts, bd, node, subjects }: Resources,
): void {
  for (const { path: _, ...binary } of [...hosts.values(), ...bd.values(), node].filter(isAvailable)) {
    ledger.append({ type: "binary", ...binary });
  }
  for (const [spec, { name, file, version, archive, dependencies }] of subjects) {
    ledger.append({
      type: "subject",
      suites: plans
        .filter(({ suite }) => suite.subject === spec || spec.startsWith(`${suite.subject} on `))
        .map((plan) => plan.name),
      name,
      file,
      version,
      archive: ledger.putFile(archive),
      dependencies: dependencies ? ledger.putFile(dependencies) : null,
    });
  }
}

// The evidence of earlier runs does not make a checkout unclean.
async function checkoutOf(cwd: string): Promise<Checkout> {
  const args = ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--", ":/", ":(exclude)ledgers"];
  const status = await promisify(execFile)("git", args, { cwd, maxBuffer: 2 ** 26 }).catch(() => undefined);
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(status?.stdout ?? "")?.[1];
  return status && commit ? { commit, clean: !/^[^#\n]/m.test(status.stdout) } : NO_CHECKOUT;
}
