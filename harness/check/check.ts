import { randomInt } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { RunRequest } from "../cases/runner/request.js";
import { parseConfig } from "../config/load.js";
import { usageError } from "../errors.js";
import { chooseIsolation } from "../hosts/isolation.js";
import { secretsInSettings } from "../ledger/secrets.js";
import type { Finding } from "../ledger/values.js";
import { prepareSubject, resolveHostSpecs, type Subject, SubjectError } from "../provision/index.js";
import type { History } from "../record/actions.js";
import { confinesPlugins, unconfinedError } from "../sandbox/isolation.js";
import { withScratchFolder } from "../scratch.js";
import { prepareAgainst } from "./against.js";
import type { Checked } from "./checker.js";
import { probesOfSource } from "./explore/probe-words.js";
import { readVariables, SESSION_FILE, stagePrograms, stageProject } from "./inputs.js";
import type { Verdict } from "./judge.js";
import { withoutLogin } from "./many/withhold.js";
import { requireEntry } from "./package.js";
import type { Params } from "./params.js";
import { CHECKS, checkNamed } from "./registry.js";
import { CHECKS_FILE, type CheckRunRequest, runChecks, withCheckRun } from "./run.js";

export interface CheckRequest extends Pick<RunRequest, "progress" | "onResult" | "verbose" | "coverage" | "workers"> {
  /** A folder, a single file, a `.tgz` or an npm spec, or one of those already prepared by `preparePlugin`. */
  subject: string | Subject;
  /** Where paths start from, and where `ledgers/` goes. */
  cwd: string;
  /** The default is the newest pin of each line. */
  hosts?: string[];
  options?: Record<string, unknown>;
  project?: string;
  env?: string[];
  bin?: string[];
  allow?: string[];
  /** Another release to compare with: anything that `subject` may be, or a bare version or tag. */
  against?: string;
  /** For how many seconds random histories are played, and from which seed. */
  explore?: number;
  seed?: number;
  /** A user's exported session, to play after the fixed histories. */
  history?: History;
  /** Plays the host without the plugin, even if another check has today. */
  fresh?: boolean;
  /** Lets a package, a build and a plugin's tools run where there is no sandbox. */
  riskFilesAndNetwork?: boolean;
}

/** Runs the built-in checks on a plugin, and gives the folder of their sealed ledger. It prints nothing. */
export const checkPlugin = (request: CheckRequest): Promise<string> =>
  withCheck(request, runChecks).catch((error) => {
    if (!(error instanceof SubjectError && error.isRefusedByHosts)) throw error;
    return recordRefusal(request, error);
  });

/** Why a plugin is not run on a host. It becomes the result of "loads". */
export interface Omission extends Pick<Finding, "code" | "remedy"> {
  outcome: "failed" | "blocked" | "not-applicable";
  reason: string;
}

export function notLoaded(suite: string, host: string, { outcome, reason, code, remedy }: Omission): Checked {
  const check = CHECKS[0] as Verdict["check"];
  const findings = outcome === "failed" ? [{ observed: reason, code, remedy }] : [];
  const context = { suite, cell: { host, bd: null, dialect: "chat" as const }, knownFailures: [] };
  return { context, verdicts: [{ check, outcome, reason, findings }] };
}

/** A package that the hosts' own installer refuses fails "loads" on each. */
function recordRefusal(request: CheckRequest, { message, remedy, subject }: SubjectError): Promise<string> {
  return withStaged(request, ({ run, suite }) => {
    const config = parseConfig({ suites: { check: suite } });
    return withCheckRun({ ...run, config }, async (checkRun) => {
      const omission = { outcome: "failed", reason: message, remedy } as const;
      for (const { cell } of await checkRun.declare(config, {}, { check: { row: undefined, subject: subject?.name } }))
        checkRun.add(notLoaded("check", cell.host ?? "", omission));
    });
  });
}

/** What the checks of any plugin need: a run but for its suites, and a suite but for its subject. */
export interface Staged {
  run: Omit<RunRequest, "config" | "subjects">;
  suite: { files: string; options?: Record<string, unknown>; params: Params; hosts?: string[] };
  knownFailures: ReturnType<typeof allowance>[];
}

/** Prepares a check once, for a caller that runs it on hosts of its own choice. It can be run until `use` ends. */
export function withCheck<Result>(
  request: CheckRequest,
  use: (run: CheckRunRequest) => Promise<Result>,
): Promise<Result> {
  return withStaged(request, async ({ run, suite, knownFailures }) => {
    const subject =
      typeof request.subject === "string" ? await preparePlugin(request.subject, request) : request.subject;
    request.progress.note(`Checking ${subject.name}@${subject.version}: each scenario runs with it and without it`);
    if (request.history) request.progress.note("The exported session is played after the usual scenarios");
    const prepare = (spec: string) => preparePlugin(spec, request);
    const against = request.against ? await prepareAgainst(request.against, subject, request.cwd, prepare) : undefined;
    const probes = against && "name" in against ? [...new Set([against, subject].flatMap(probesOfSource))] : undefined;
    const params = { ...suite.params, ...(probes && { probes }) };
    const config = parseConfig({ suites: { check: { ...suite, params, subject: subject.name } }, knownFailures });
    return use({ ...run, config, against, subjects: new Map([[subject.name, subject]]) });
  });
}

export async function withStaged<Result>(
  request: Omit<CheckRequest, "subject">,
  use: (staged: Staged) => Promise<Result>,
): Promise<Result> {
  const { cwd, options, progress, onResult, verbose, workers, coverage } = request;
  const knownFailures = [...new Set(request.allow?.map(checkNamed))].map(allowance);
  const { env, secrets: inVariables } = readVariables(request.env ?? []);
  return withScratchFolder("check", async (root) => {
    const withheld = request.project ? await stageProject(resolve(cwd, request.project), root) : undefined;
    const secrets = [...inVariables, ...secretsInSettings(options), ...(withheld?.secrets ?? [])];
    const bin = await stagePrograms(request.bin ?? [], cwd, root);
    const hosts = request.hosts && (await resolveHostSpecs(request.hosts));
    const isolation = await chooseIsolation(progress, true, hosts);
    if (request.history) {
      if (!confinesPlugins(isolation) && !request.riskFilesAndNetwork) throw unconfinedError("a user's session");
      writeFileSync(join(root, SESSION_FILE), JSON.stringify(request.history, null, 1));
    }
    const explore = request.explore ? { seconds: request.explore, seed: request.seed ?? randomInt(1e6) } : undefined;
    if (explore && request.seed === undefined) progress.note(`To repeat this search, pass --seed ${explore.seed}.`);
    const params = {
      env,
      bin,
      hostsNamed: hosts !== undefined,
      acceptsRisk: request.riskFilesAndNetwork ?? false,
      ...(explore && { explore }),
    };
    return use({
      run: {
        command: "check",
        root,
        cwd,
        fresh: request.fresh,
        secrets,
        withheldFiles: withheld?.files,
        progress,
        onResult,
        verbose,
        workers,
        coverage,
      },
      suite: { files: CHECKS_FILE, options, params, hosts },
      knownFailures,
    });
  });
}

/** Packs and installs a subject, and refuses one that is no plugin. */
export async function preparePlugin(
  spec: string,
  request: Pick<CheckRequest, "cwd" | "progress" | "riskFilesAndNetwork">,
) {
  const { cwd, progress, riskFilesAndNetwork } = request;
  const path = resolve(cwd, spec);
  const [stats, file] = [statSync(path, { throwIfNoEntry: false }), fileNameOf(path)];
  // A folder or a file is taken for the user's own, and a path that does not exist is refused later as such.
  const isPackage = stats ? !stats.isDirectory() && !file : !/^[./]/.test(spec);
  if (isPackage && !riskFilesAndNetwork && !confinesPlugins(await chooseIsolation(progress, true)))
    throw unconfinedError(stats ? basename(path) : `the package ${withoutLogin(spec)}`);
  const subject = await prepareSubject(spec, { cwd, progress, requireSandbox: !riskFilesAndNetwork });
  requireEntry(subject, stats?.isDirectory() ? path : undefined);
  return { ...subject, file };
}

/** The name of a plugin's single file. A folder, an archive and an npm spec have none. */
export const fileNameOf = (path: string): string | undefined =>
  statSync(path, { throwIfNoEntry: false })?.isFile() && !/\.(tgz|tar\.gz)$/.test(path) ? basename(path) : undefined;

function allowance(name: string) {
  if (name === "loads") {
    throw usageError(
      '"loads" cannot be allowed to fail: nothing can be said about a plugin that does not load.',
      'Fix it. If the plugin is for only 1.x or only 2.x, say so in package.json: "engines": { "opencode": "<range>" }.',
    );
  }
  return { case: name, assertion: name, reason: "Allowed with --allow.", acceptedBy: "whoever ran assay check" };
}
