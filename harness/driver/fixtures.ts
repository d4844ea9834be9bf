import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Dialect } from "../../providers/types.js";
import type { Tracker } from "../beads/tracker.js";
import { HarnessError } from "../hosts/errors.js";
import { type Feature, type Line, lineOf, whyLacking } from "../hosts/features.js";
import { subjectFolders } from "../provision/types.js";
import type { Isolation } from "../sandbox/namespaces.js";
import { createRepository } from "../sandbox/repository.js";
import { type Launched, type LaunchOptions, Sandbox } from "../sandbox/sandbox.js";
import { trackerIn } from "./beads.js";
import { type CaseRun, indirectReads, Unjudged } from "./case-run.js";
import type { CellContext } from "./context.js";
import { openProject } from "./open.js";
import type { OpenOptions } from "./options.js";
import type { Project } from "./project.js";

export interface CellInfo {
  host: string | null;
  line: Line | null;
  bd: string | null;
  dialect: Dialect;
  /** With `process`, a plugin can reach the user's files and network. */
  isolation: Isolation;
  has(feature: Feature): boolean;
}

/** The suite's subject, as installed. */
export interface SubjectInfo {
  name: string;
  version: string;
  /** Read-only, and visible inside every sandbox. */
  directory: string;
  archive: string;
  manifest: Record<string, unknown>;
}

export interface Fixtures {
  /** Gives a new git project on the cell's host, with the suite's subject installed. */
  open(options?: OpenOptions): Promise<Project>;
  /** Gives the cell's bd in a new repository, with no host. */
  tracker(options?: { init?: boolean }): Promise<Tracker>;
  /** Gives a sandbox like a host's, in which `run` executes a program that can read the installed subject. */
  box(): Sandbox;
  /** Watches for a quiet time, which is recorded, so that the case can then assert that nothing more happened. */
  settle(quietMs?: number): Promise<void>;
  figure(name: string, value: number | string, details?: { baseline?: number; unit?: string }): void;
  /** Records that a stand-in of the case's own shaped this result. */
  simulated(reason: string): void;
  notApplicable(rule: string): never;
  blocked(reason: string): never;
  cell: CellInfo;
  readonly subject: SubjectInfo;
  params: Record<string, unknown>;
}

export function createFixtures(caseRun: CaseRun, needsHost: boolean): Fixtures {
  const { context, journal } = caseRun;
  const host = needsHost ? context.cell.host : null;
  const cell = describeCell(context, host);
  const open: Fixtures["open"] = async (options = {}) => {
    if (needsHost) return openProject(caseRun, options);
    const remedy = "Take `open` in the first parameter of the case, as in `async ({ open }) => …`.";
    throw caseRun.trip("no-host", `The case was planned without a host, so it cannot open a project. ${remedy}`);
  };
  const fixtures: Omit<Fixtures, "subject"> = {
    get open() {
      caseRun.askedForHost = true;
      return open;
    },
    async tracker({ init = true } = {}) {
      const folder = mkdtempSync(join(context.sandboxing.root, "tracker-"));
      caseRun.defer(async () => rmSync(folder, { recursive: true, force: true }));
      const directory = join(folder, "project");
      journal.placeholder(directory, "<project>");
      journal.placeholder(folder, "<sandbox>");
      mkdirSync(directory);
      await createRepository(directory);
      return trackerIn(caseRun, directory, init);
    },
    box() {
      const box = new WatchedSandbox(context.sandboxing, subjectFolders(context.subject));
      journal.placeholder(box.root, "<sandbox>");
      caseRun.defer(async () => rmSync(box.root, { recursive: true, force: true }));
      return box;
    },
    async settle(quietMs = 1000) {
      await delay(quietMs);
      journal.record({ kind: "settle", quietMs });
    },
    figure: (name, value, details) => journal.record({ kind: "figure", name, value, ...details }),
    simulated: (reason) => void caseRun.simulated.add(reason),
    notApplicable(rule) {
      throw new Unjudged("not-applicable", rule);
    },
    blocked(reason) {
      throw new Unjudged("blocked", reason);
    },
    cell: new Proxy(cell, {
      get(target, key) {
        caseRun.askedForHost ||= key === "host" || key === "line" || key === "has";
        return Reflect.get(target, key);
      },
    }),
    params: context.params,
  };
  return Object.defineProperty(fixtures as Fixtures, "subject", { get: () => describeSubject(context) });
}

class WatchedSandbox extends Sandbox {
  override launch(argv: string[], options?: LaunchOptions): Launched {
    indirectReads.emit("sandbox", options?.readable);
    return super.launch(argv, options);
  }
}

export function describeCell({ cell, sandboxing: { isolation } }: CellContext, host: string | null): CellInfo {
  return {
    ...cell,
    host,
    isolation,
    line: host ? lineOf(host) : null,
    has: (feature) => !!host && !whyLacking(host, feature),
  };
}

export function describeSubject({ subject, suite }: CellContext): SubjectInfo {
  if (!subject)
    throw new HarnessError(`The suite "${suite}" has no subject. Name one in the config, or with --subject.`);
  const { name, version, manifest, modules, archive } = subject;
  return { name, version, manifest, archive, directory: join(modules, name) };
}
