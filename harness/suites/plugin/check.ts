import { mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onExit } from "signal-exit";
import { parseConfig } from "../../config/load.js";
import { usageError } from "../../errors.js";
import { prepareSubject, resolveHostSpecs, type Subject } from "../../provision/index.js";
import { type RunRequest, runCases } from "../../runner/run.js";
import { readVariables, stagePrograms, stageProject } from "./inputs.js";
import { requireEntry } from "./package.js";
import type { Params } from "./params.js";
import { checkNamed } from "./table.js";

const CASE_FILE = "checks.case.js";
const CASE_SOURCE = 'import { declareChecks } from "opencode-assay/checks";\n\ndeclareChecks();\n';

export interface CheckRequest extends Pick<RunRequest, "progress" | "onResult" | "verbose"> {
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
}

/** Runs the built-in checks on a plugin, and gives the folder of their sealed ledger. It prints nothing. */
export const checkPlugin = (request: CheckRequest): Promise<string> => withCheck(request, runCases);

/** Prepares a check once, for a caller that runs it on hosts of its own choice. It can be run until `use` ends. */
export async function withCheck<Result>(
  request: CheckRequest,
  use: (run: RunRequest) => Promise<Result>,
): Promise<Result> {
  const { cwd, options, progress, onResult, verbose } = request;
  const knownFailures = [...new Set(request.allow?.map(checkNamed))].map(allowance);
  const { env, secrets } = readVariables(request.env ?? []);
  const root = realpathSync(mkdtempSync(join(tmpdir(), "assay-check-")));
  const remove = () => rmSync(root, { recursive: true, force: true });
  const forget = onExit(remove);
  try {
    writeFileSync(join(root, CASE_FILE), CASE_SOURCE);
    if (request.project) stageProject(resolve(cwd, request.project), root);
    const bin = await stagePrograms(request.bin ?? [], cwd, root);
    const hosts = request.hosts && (await resolveHostSpecs(request.hosts));
    const subject =
      typeof request.subject === "string" ? await preparePlugin(request.subject, request) : request.subject;
    progress.note(`Checking ${subject.name}@${subject.version}: each scenario runs with it and without it`);
    const params: Params = { env, bin, hostsNamed: hosts !== undefined };
    const suite = { files: CASE_FILE, subject: subject.name, options, params, hosts };
    const config = parseConfig({ suites: { check: suite }, knownFailures });
    const subjects = new Map([[subject.name, subject]]);
    return await use({
      command: "check",
      root,
      cwd,
      config,
      subjects,
      node: true,
      secrets,
      progress,
      onResult,
      verbose,
    });
  } finally {
    forget();
    remove();
  }
}

/** Packs and installs a subject, and refuses one that is no plugin. */
export async function preparePlugin(spec: string, { cwd, progress }: Pick<CheckRequest, "cwd" | "progress">) {
  const subject = await prepareSubject(spec, { cwd, progress });
  const path = resolve(cwd, spec);
  requireEntry(subject, statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : undefined);
  return subject;
}

function allowance(name: string) {
  if (name === "loads") {
    throw usageError(
      '"loads" cannot be allowed to fail: nothing can be said about a plugin that does not load.',
      'Mend it. A plugin for one line of OpenCode says so in package.json: "engines": { "opencode": "<range>" }.',
    );
  }
  return { case: name, assertion: name, reason: "Allowed with --allow.", acceptedBy: "whoever ran assay check" };
}
