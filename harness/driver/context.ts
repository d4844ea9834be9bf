import { join } from "node:path";
import type { RecordedReply } from "../../providers/index.js";
import type { Cell, KnownFailure, SuitePlugin } from "../ledger/values.js";
import type { Binary, Subject, Unavailable } from "../provision/types.js";
import type { Sandboxing } from "../sandbox/sandbox.js";

/** A live model's replies to one case, for each trial. */
export type Recording = RecordedReply[][];

/** What the runner tells the workers of one suite on one cell. */
export interface CellContext {
  suite: string;
  cell: Cell;
  /** The folder that case files and fixtures are named from. */
  root: string;
  sandboxing: Sandboxing;
  host?: Binary;
  bd?: Binary;
  /** The Node of OpenCode Desktop, in a run that asked for it. */
  node?: Binary | Unavailable;
  subject?: Subject;
  options?: Record<string, unknown>;
  /** What is loaded in place of the subject, in order. */
  plugins?: (SuitePlugin & { installed: Subject })[];
  params: Record<string, unknown>;
  /** In a live suite: the relay's socket, or a recording in its place. */
  live?: { socket?: string; recording?: Recording };
  /** Why no case can run here, and why none that needs a host can. */
  blocked?: string;
  hostBlocked?: string;
  /** A case that needs no host runs on one cell of each bd version only. */
  runsHostless: boolean;
  /** Those that apply to this cell. */
  knownFailures: KnownFailure[];
  /** By file: the cases whose recorded result stands. */
  reused: Record<string, string[]>;
  keep: boolean;
  verbose: boolean;
  /** Give every case a new host. */
  freshHosts: boolean;
  watch: boolean;
  /** Loads the subject through the wrapper that traces it. */
  trace: boolean;
  /** Has a trace also hold the branches that were reached. */
  isExploring?: boolean;
  /** Runs a failed case once more, traced, where the subject seems to have thrown. */
  explain: boolean;
  /** By a subject's `modules`: the folder of the copy that counts what runs. */
  instrumented?: Record<string, string>;
  /** By file: the cases that failed when they last ran in watch mode. They run first. */
  failedBefore?: Record<string, string[]>;
}

/** A live case runs this many times, and needs this many passes. */
export interface Trials {
  runs: number;
  passes: number;
}

/** What a case tells the reporter about itself when it is collected. */
export interface CaseMeta {
  proves: string[];
  needsHost: boolean;
  trials?: Trials;
  /** Why it does not run on this cell. */
  omitted?: "elsewhere" | "reused" | "skipped";
  /** These two are set in watch mode only. */
  isOnly?: boolean;
  isSkipped?: boolean;
}

/** What `--keep` tells the user. `socket` leads to the host, whose own port exists only inside the run's namespace. */
export interface Kept {
  case: string;
  hosts: { socket: string; password: string; executable: string; home: string; projects: string[] }[];
}

export const countsFolder = (root: string): string => join(root, "counts");
export const keepSocket = (root: string): string => join(root, "keep.sock");

/** Reads what `test` put into vitest's meta of a task. A test of vitest's own has none. */
export const caseMetaOf = (meta: object): CaseMeta | undefined => (meta as { assay?: CaseMeta }).assay;
