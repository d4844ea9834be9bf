import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { type CheckRequest, checkPlugin, preparePlugin } from "../../check/check.js";
import { AssayError, ExitCode, usageError } from "../../errors.js";
import { withLedger } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import { summarize } from "../../ledger/summary.js";
import { LOCK_FILE, loadLock, readPins, writePins } from "../../provision/binaries/lock.js";
import { pin } from "../../provision/binaries/pin.js";
import type { Progress } from "../../provision/types.js";
import { listCandidates, plainTurn } from "./candidates.js";
import { chooseCases } from "./choose.js";
import { installSteps } from "./install-steps.js";
import { caseFileText, configText, workflowText } from "./templates.js";
import { readUses, type Skipped } from "./uses.js";

const CONFIG = "assay.config.ts";
const CASE = "cases/plugin.case.ts";
const WORKFLOW = ".github/workflows/assay.yml";

export type InitRequest = Pick<
  CheckRequest,
  "cwd" | "hosts" | "options" | "project" | "progress" | "riskFilesAndNetwork"
> & {
  subject: string;
};

export interface Started {
  /** From the working directory. */
  files: string[];
  /** The titles of the cases, and the first of them. */
  cases: string[];
  case: string;
  skipped: Skipped[];
  hosts: string[];
  /** The check that the suite was made from, and the checks that failed in it. */
  ledger: string;
  failed: string[];
  /** The command that adds assay to devDependencies. */
  add: string;
  /** The paths that the files name, and that a clone of the repository will lack. */
  outside: string[];
}

/** Checks a plugin and writes a suite for it, with cases that were seen to pass. It overwrites nothing. */
export async function startSuite(request: InitRequest): Promise<Started> {
  const { cwd, options, progress } = request;
  const { top, prefix } = placeInRepository(cwd);
  const workflow = relative(cwd, join(top, WORKFLOW));
  refuseExisting(cwd, [...["ts", "mts", "js", "mjs"].map((ending) => `assay.config.${ending}`), CASE, workflow]);
  const subject = await preparePlugin(request.subject, request);
  const ledger = await checkPlugin({ ...request, subject });
  const { results, hosts, uses, skipped, profiles } = await readCheck(ledger);

  progress.note("Running a case for each thing that the plugin did, with the plugin and without it");
  const suite = { subject: specFor(request.subject, cwd), hosts, options };
  const project = request.project && resolve(cwd, request.project);
  const lock = await loadLock(cwd);
  // A local binary is good for trying, but a config that is committed names versions only.
  const specs = hosts.map((host) => request.hosts?.find((spec) => spec.startsWith(`${host}=`)) ?? host);
  const subjects = new Map([[suite.subject, subject]]);
  const { candidates, skipped: unwritten } = listCandidates(uses, profiles, project);
  const trying = { suite: { ...suite, hosts: specs }, subjects, lock, progress };
  const chosen = await chooseCases(candidates, plainTurn(project), trying);
  const from = project && (relative(cwd, project) || ".");
  // The cases were tried in another folder, by the project's absolute path.
  const nearby = (line: string) => (project ? line.replace(JSON.stringify(project), () => JSON.stringify(from)) : line);
  const check = [
    suite.subject,
    ...(options ? ["--options", JSON.stringify(options)] : []),
    ...(from ? ["--project", from] : []),
  ];

  await pinHosts(cwd, hosts, progress);
  const { install, add } = await installSteps(cwd);
  const files = {
    [CONFIG]: configText(suite),
    [CASE]: caseFileText(chosen.cases.map((each) => ({ ...each, body: each.body.map(nearby) }))),
    [workflow]: workflowText(prefix, install, {
      check,
      hosts,
      hasReleases: !subject.file && !subject.manifest.private,
    }),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text, { flag: "wx" });
  }
  const titles = chosen.cases.map(({ title, onlyLine }) => (onlyLine ? `${title} (on ${onlyLine}.x only)` : title));
  const failed = [...new Set(results.filter(({ outcome }) => outcome === "failed").map((result) => result.case))];
  return {
    files: [LOCK_FILE, ...Object.keys(files)],
    cases: titles,
    case: titles[0] ?? "",
    skipped: [...skipped, ...chosen.skipped, ...unwritten],
    hosts,
    ledger: relative(cwd, ledger),
    failed,
    add,
    outside: [suite.subject, from || "."].filter((path) => relative(top, resolve(cwd, path)).split(sep)[0] === ".."),
  };
}

function readCheck(path: string) {
  return withLedger(path, async (ledger) => {
    const summary = await summarize(ledger);
    const profiles = summary.profiles.map(({ effects }) => effects);
    return { results: summary.results, profiles, hosts: loadedOn(summary.results), ...readUses(summary) };
  });
}

function loadedOn(results: Result[]): string[] {
  const loads = results.filter((result) => result.case === "loads");
  const hosts = loads.flatMap(({ outcome, host }) => (outcome === "passed" && host ? host : []));
  if (hosts.length > 0) return hosts.sort();
  const isFault = results.some(({ outcome }) => outcome === "failed");
  const { reason } = results.find(({ outcome }) => outcome === "failed") ?? loads[0] ?? {};
  throw new AssayError(
    `The plugin did not load on any host, so there is nothing to write a case for. ${reason ?? ""}`,
    {
      exitCode: isFault ? ExitCode.notQualified : ExitCode.undecided,
      remedy: "Nothing was written. Run `assay check`, and fix what it reports.",
    },
  );
}

async function pinHosts(cwd: string, hosts: string[], progress: Progress): Promise<void> {
  const known = (await loadLock(cwd)).opencode;
  const unknown = hosts.filter((host) => !known[host]);
  if (unknown.length > 0) await pin(cwd, { hosts: unknown, bd: [] }, progress);
  const own = await readPins(cwd);
  const copied = Object.entries(known).filter(([version]) => hosts.includes(version));
  await writePins(cwd, { ...own, opencode: { ...Object.fromEntries(copied), ...own.opencode } });
}

function refuseExisting(cwd: string, paths: string[]): void {
  const found = paths.filter((path) => existsSync(join(cwd, path)));
  if (found.length === 0) return;
  throw usageError(
    `This folder has a suite already, or a part of one: ${found.join(", ")}.`,
    "Nothing was changed. Run it with `assay run`, or move those files away to start anew.",
  );
}

function specFor(subject: string, cwd: string): string {
  if (!existsSync(resolve(cwd, subject))) return subject;
  const path = relative(cwd, resolve(cwd, subject)) || ".";
  return /^\.\.?(\/|$)/.test(path) ? path : `./${path}`;
}

// GitHub reads workflows at the top of a repository only.
function placeInRepository(cwd: string): { top: string; prefix: string } {
  try {
    const answer = execFileSync("git", ["rev-parse", "--show-cdup", "--show-prefix"], { cwd, stdio: "pipe" });
    const [up = "", prefix = ""] = String(answer).split("\n");
    return { top: resolve(cwd, up), prefix };
  } catch {
    return { top: cwd, prefix: "" };
  }
}
