import type { Fixtures } from "../../index.js";
import type { CaseEvent } from "../../ledger/events.js";
import type { Observations } from "./observations.js";
import type { Scenario } from "./scenario.js";

/** One thing that a check found wrong. */
export interface Finding {
  observed: string;
  /** In place of the check's own. */
  remedy?: string;
  /** The indexes of the requests on the main host that show it. */
  requests?: number[];
  /** The text of a case that repeats it. */
  example?: string;
}

/** What happened with the plugin, and what without it. */
export interface Comparison {
  plugin: Observations;
  baseline: Observations;
}

export interface JudgeContext extends Comparison {
  fixtures: Fixtures;
  /** The plugin's own options. */
  options: unknown;
  /** Records something that may be deliberate. It changes no verdict. */
  warn(text: string): void;
}

export interface Check {
  name: string;
  /** Its place among the checks. The default is last. */
  order?: number;
  /** Why users care. */
  why: string;
  /** What a healthy plugin shows, to follow "expected". */
  expected: string;
  remedy: string;
  /** The fault may be the plugin's purpose, so a failure mentions `--allow`. */
  mayBeDeliberate?: boolean;
  /** Only users of OpenCode Desktop meet the fault. */
  desktopOnly?: boolean;
  /** Its evidence. While one of them is unfinished, a check that finds nothing is `blocked`. */
  scenarios: Scenario[];
  /** The kinds of event outside any session that are its evidence too. */
  events?: CaseEvent["kind"][];
  /** Whether it has its evidence where the plugin loads in a bare project but not on the main host. Otherwise it is `blocked`. */
  canJudgeUnloaded?(plugin: Observations): boolean;
  judge(context: JudgeContext): Finding[] | Promise<Finding[]>;
}

export const defineCheck = (check: Check): Check => check;

/** Gives a sentence for each thing that it finds. It may be deliberate, and changes no verdict. */
export type Warning = (comparison: Comparison) => string[];

export const defineWarning = (warning: Warning): Warning => warning;
