import type { CaseMeta, CellContext } from "../../driver/context.js";
import type { Failure } from "../../ledger/records.js";

/** What the command line hands to the process that runs vitest, inside the run's namespace. */
export interface Job {
  root: string;
  scratch: string;
  cells: { files: string[]; context: CellContext }[];
  /** The source of a regular expression over titles. */
  namePattern?: string;
  shard?: string;
  retries: number;
  workers: number;
  /** Runs files and cases in the order that this seed gives. */
  shuffle?: number;
  /** Ends the run at the first failure. */
  bail: boolean;
  /** Writes snapshots. */
  update: boolean;
  /** The process then waits for the next job, with its workers and their hosts. */
  watch: boolean;
}

/** What that process reports. `cell` is an index into the job's cells. */
export type Report =
  | { type: "collected"; cell: number; file: string; cases: ({ name: string } & CaseMeta)[] }
  | {
      type: "finished";
      cell: number;
      file: string;
      name: string;
      meta?: CaseMeta;
      state: "passed" | "failed" | "skipped";
      durationMs: number;
      failures: Failure[];
    }
  /** The files of the project that a case file imported, itself included, and the packages that they did. */
  | { type: "imports"; cell: number; file: string; paths: string[]; packages: string[] }
  /** What these two import depends on which files exist. */
  | { type: "glob-import"; path: string }
  | { type: "missing-import"; folders: string[] }
  | { type: "problem"; message: string }
  | { type: "done"; stragglers: string[]; survivors: string[] };
