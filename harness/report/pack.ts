/** The data behind the HTML report's timelines, as the page's script reads it. */
export interface Pack {
  /** Every distinct piece of text, once. */
  pieces: string[];
  cases: PackedCase[];
}

/** A text, as indexes into `pieces`. */
export type PackedText = number[];

export interface PackedCase {
  id: string;
  title: string;
  outcome: string;
  facts: string[];
  /** Why it ended as it did: what was expected and observed, and the like. */
  rows: [name: string, value: PackedText][];
  replay: string;
  steps: PackedStep[];
}

export interface PackedStep {
  kind: string;
  attempt: number;
  time: string;
  title: string;
  marked: boolean;
  /** Names the steps that follow it. */
  heading: boolean;
  /** An assertion's lines of the case. */
  code?: string;
  details: { name: string; value: PackedText; patch?: boolean; extra?: boolean }[];
  /** A `data:` address. */
  image?: PackedText;
  /** The rows of a screen of the TUI, as JSON. */
  screen?: PackedText;
}
