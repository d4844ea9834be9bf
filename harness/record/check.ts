// What a check is: pure functions from recordings to findings.
import type { CaseEvent } from "../ledger/events.js";
import type { Finding as StoredFinding } from "../ledger/values.js";
import type { History } from "./actions.js";
import type { Played, Recording } from "./recording.js";
import type { Seen } from "./seen.js";

/** One thing that a check found. */
export interface Finding extends Pick<StoredFinding, "remedy" | "code" | "example"> {
  observed: string;
  /** Some plugin could mean it, so it is a warning, and changes no verdict. */
  mayBeMeant?: boolean;
  /** It rests on a time limit, so it counts only once it has been seen twice. */
  timed?: boolean;
  /** Those whose events show it. */
  sessions?: (string | null | undefined)[];
}

export interface HistoryFinding extends Finding {
  /** The index of the action at which it shows. */
  at: number;
  /** The same finding without the plugin has the same key. The default is `observed`. */
  key?: string;
  /** Only the plugin can have caused it, so it stands even if it does not show again. */
  isCertain?: boolean;
  /** Among histories that show the same fault, this one explains it best. */
  isClearest?: boolean;
  /** The lines that end a case of the history, and fail for this finding. */
  assertion: string[];
}

/** What happened with the plugin, and what without it. */
export interface Sides {
  plugin: Recording;
  baseline: Recording;
}

export interface Check {
  name: string;
  /** Its place among the checks. */
  order: number;
  /** Why users care. */
  why: string;
  /** What a healthy plugin shows, to follow "expected". */
  expected: string;
  remedy: string;
  /** An author may accept the fault, so a failure mentions `--allow`. */
  mayBeDeliberate?: boolean;
  /** Only users of OpenCode Desktop meet the fault. */
  desktopOnly?: boolean;
  /** While one of these is unfinished, a check that finds nothing is `blocked`. */
  needs: (keyof Seen)[];
  /** The scenarios and histories whose sessions are its evidence, and the kinds of event outside any session. */
  shows?: string[];
  events?: CaseEvent["kind"][];
  judge?(sides: Sides): Finding[];
  /** A rule that holds in every history. `controls` are one or two plays of what `control` gives. */
  judgeHistory?(played: Played, controls: Played[]): HistoryFinding[];
  /** The history without the action that should not matter. The rule is only for histories that have one. */
  control?(history: History): History | undefined;
  /** The control needs a host of its own, which has met no other session. */
  isControlAlone?: boolean;
}

export const defineCheck = (check: Check): Check => check;

/** Gives a sentence for each thing that it finds. It may be meant, and changes no verdict. */
export type Warning = (sides: Sides) => string[];

export const defineWarning = (warning: Warning): Warning => warning;
