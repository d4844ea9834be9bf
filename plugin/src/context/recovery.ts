import { clip } from "../values.js";
import { element, inertJson } from "./elements.js";

export interface Gap {
  operation: string;
  target?: string;
  actor?: string;
  status: "uncertain" | "landed-uncommitted" | "no-final-checkpoint";
  detail: string;
}

export type Cue = keyof typeof cues;

const cues = {
  break:
    "This session was compacted, stopped or switched. Re-read the current issue and relevant memory before you act.",
  subagent: "A subagent has returned. Read the issues that it touched, and reconcile its report with them.",
};

const kept = 32;
const gapLength = 500;

/** What a session must not lose: the ids that it works with, and whatever may or may not have been written. */
export class Recovery {
  gaps: Gap[] = [];
  moreGaps = false;
  references: string[] = [];
  cues: Cue[] = [];

  refer(reference: string): void {
    this.references = [...this.references.filter((each) => each !== reference), reference].slice(-kept);
  }

  record(gap: Gap): void {
    if (this.gaps.length < kept) this.gaps.push(fit(gap));
    else this.moreGaps = true;
  }

  /** A second stop says nothing new, and would use up the room for writes. */
  recordStop(operation: "execution" | "compaction"): void {
    if (this.gaps.some((gap) => gap.operation === operation)) return;
    const detail = "It stopped with no final checkpoint, so the issue's notes may lag behind the work.";
    this.record({ operation, status: "no-final-checkpoint", detail });
  }

  recordCheckpoint(): void {
    this.gaps = this.gaps.filter(({ status }) => status !== "no-final-checkpoint");
  }

  cue(cue: Cue): void {
    if (!this.cues.includes(cue)) this.cues.push(cue);
  }

  /** The gaps as the model gets them. */
  gapLines(): string[] {
    const more = this.moreGaps ? [`More gaps occurred than the ${kept} above.`] : [];
    return [...this.gaps.map((gap) => inertJson(gap)), ...more];
  }

  /** What is new to a model that has been told these gap lines. It uses up the cues. */
  takeNews(told: string[]): string | undefined {
    const lines = this.cues.splice(0).map((cue) => cues[cue]);
    const untold = this.gapLines();
    for (const line of told) if (untold.includes(line)) untold.splice(untold.indexOf(line), 1);
    if (told.some((line) => !this.gapLines().includes(line))) {
      lines.push("A checkpoint has been saved since, so the gap `no-final-checkpoint` is closed.");
    }
    if (untold.length > 0) {
      lines.push("Gaps in this session's record. Check each in Beads before you rely on it or repeat it:", ...untold);
    }
    return lines.length > 0 ? element("beads-recovery", lines.join("\n")) : undefined;
  }
}

// The limit is on the line as the model gets it, escapes included. The target gives way last.
function fit(gap: Gap): Gap {
  const fitted = { ...gap, detail: clip(gap.detail, 200) };
  while (inertJson(fitted).length > gapLength) {
    if (fitted.detail.length > 40) fitted.detail = clip(fitted.detail, fitted.detail.length - 10);
    else if (fitted.target && fitted.target.length > 20) fitted.target = clip(fitted.target, fitted.target.length - 10);
    else break;
  }
  return fitted;
}
