import { existsSync } from "node:fs";
import { type CheckRequest, withCheck } from "../../check/check.js";
import { checkNamed } from "../../check/registry.js";
import { runChecks } from "../../check/run.js";
import { loadConfig, parseConfig } from "../../config/load.js";
import { usageError } from "../../errors.js";
import { requireSeal, withEvidence } from "../../gate/evidence.js";
import { type Progress, prepareSubject, type Subject } from "../../provision/index.js";
import { runnerFor, withRestored } from "../replay/restore.js";
import { chooseTargets } from "../replay/targets.js";
import { planSuites, type Selection } from "../runner/matrix.js";
import type { RunRequest } from "../runner/request.js";
import { runCases } from "../runner/run.js";
import type { BisectRequest } from "./release.js";

/** What is run on each release. */
export interface BisectOptions extends Pick<CheckRequest, "options" | "project" | "env" | "bin"> {
  /** A case file, or a part of a title. */
  case?: string;
  name?: string;
  check?: string;
  ledger?: string;
  config?: string;
  subject?: string;
  bd?: string[];
  bad: string;
}

/** Gives `use` the run to repeat on each release. Its subjects are packed once, so every release gets one archive. */
export async function withRequest<Value>(
  given: BisectOptions,
  progress: Progress,
  use: (request: BisectRequest) => Promise<Value>,
): Promise<Value> {
  const { name = given.case, check, ledger, subject, bd, bad } = given;
  if (check !== undefined) {
    const selection = name === undefined ? {} : { name: checkNamed(name), exact: true };
    const { options, project, env, bin } = given;
    const request = { subject: check, cwd: process.cwd(), hosts: [bad], progress, options, project, env, bin };
    return withCheck(request, (prepared) => use({ ...prepared, selection, run: runChecks }));
  }
  const stray = (["options", "project", "env", "bin"] as const).find((option) => given[option] !== undefined);
  if (stray) throw usageError(`--${stray} works only with --check.`, "Leave it out: a case sets this in open().");
  if (name === undefined) {
    throw usageError("There is nothing to bisect.", "Name a case or its file, or a plugin with --check.");
  }
  if (ledger === undefined) return use({ ...(await projectCase(given, progress)), run: runCases });
  return withEvidence(ledger, (evidence) => {
    requireSeal(evidence.summary);
    const targets = chooseTargets(evidence.summary.results, name, { host: [bad], bd });
    return withRestored(evidence, targets, { subject, progress }, (restored) =>
      use({ ...restored, run: runnerFor(evidence.summary) }),
    );
  });
}

async function projectCase(given: BisectOptions, progress: Progress): Promise<RunRequest> {
  const { case: named, name, subject, bd } = given;
  const { root, config = parseConfig({ suites: { cases: { bd } } }) } = await loadConfig(process.cwd(), given.config);
  const isFile = named !== undefined && (name !== undefined || /\.case\.\w+$/.test(named) || existsSync(named));
  const selection: Selection = { bd, ...(isFile ? { files: [named], name } : { name: name ?? named }) };
  const active = planSuites(root, config, selection, [given.bad]).filter(
    ({ selected }) => selected.files.length > 0 && selected.cells.some(({ host }) => host),
  );
  // As in `assay run`, --subject applies to the suites that have a subject or, where none has, to all.
  if (subject && !active.some(({ suite }) => suite.subject)) for (const { suite } of active) suite.subject = subject;
  const override = subject && (await prepareSubject(subject, { cwd: process.cwd(), progress }));
  const subjects = new Map<string, Subject>();
  for (const spec of new Set(active.flatMap(({ suite }) => suite.subject ?? []))) {
    subjects.set(spec, override || (await prepareSubject(spec, { cwd: root, progress })));
  }
  return { command: "run", root, config, selection, subjects, progress };
}
