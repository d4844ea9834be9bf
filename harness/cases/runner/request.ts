import type { Config } from "../../config/schema.js";
import type { Recording } from "../../driver/context.js";
import type { Cell } from "../../ledger/values.js";
import type { Lock } from "../../provision/index.js";
import type { Progress, Subject } from "../../provision/types.js";
import type { Coverage } from "../coverage/coverage.js";
import type { WatchRound } from "../watch/round.js";
import type { Selection } from "./matrix.js";
import type { ResultDraft } from "./results.js";

export interface RunRequest {
  command: "run" | "check" | "replay";
  /** The folder that the config's paths start from. */
  root: string;
  /** The folder that gets `ledgers/`. The default is the working directory. */
  cwd?: string;
  config: Config;
  selection?: Selection;
  /** The default is the lock of `root` for a run, and of `cwd` otherwise. */
  lock?: Lock;
  /** Subjects that are prepared already, by the spec that the suites give. */
  subjects?: Map<string, Subject>;
  progress: Progress;
  onResult?(result: ResultDraft): void;
  /** Reuse no result. Only `assay run` ever does. */
  fresh?: boolean;
  freshHosts?: boolean;
  keep?: boolean;
  verbose?: boolean;
  /** Writes snapshots. */
  update?: boolean;
  /** Runs instrumented copies of the subjects, and counts into this. */
  coverage?: Coverage;
  /** For one round of watch mode. */
  watch?: WatchRound;
  retries?: number;
  workers?: number;
  shuffle?: number;
  /** Lets live suites reach their endpoint. */
  live?: boolean;
  /** Answers a live suite's cases from recorded replies instead, for each cell that has some. */
  recordings?(cell: Cell): Recording | undefined;
  /** Hides the machine and the environment from the cases themselves, where there are namespaces. For a `root` of its own. */
  confine?: boolean;
  /** Values that must not reach the ledger. */
  secrets?: string[];
  /** Files of which the ledger keeps only the name. */
  withheldFiles?: string[];
  /** The head of the ledger that is replayed. */
  replayOf?: string;
}
