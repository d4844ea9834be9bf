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
  read: "A Beads read failed, or was partial or truncated. Conclude nothing from what it did not show.",
};

const kept = 32;
const gapLength = 500;

/** What a session must not lose: the ids that it works with, and whatever may or may not have been written. */
export class Recovery {
  readonly gaps: Gap[] = [];
  moreGaps = false;
  readonly #references = new Set<string>();
  readonly #cues = new Set<Cue>();

  get references(): string[] {
    return [...this.#references];
  }

  refer(reference: string): void {
    this.#references.delete(reference);
    this.#references.add(reference);
    for (const old of this.references.slice(0, -kept)) this.#references.delete(old);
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

  cue(cue: Cue): void {
    this.#cues.add(cue);
  }

  clearCues(): void {
    this.#cues.clear();
  }

  render(): string | undefined {
    const lines = [...this.#cues].map((cue) => cues[cue]);
    if (this.gaps.length > 0) {
      lines.push("Gaps in this session's record. Check each in Beads before you rely on it or repeat it:");
      lines.push(...this.gaps.map((gap) => inertJson(gap)));
    }
    if (this.moreGaps) lines.push(`More gaps occurred than the ${kept} above.`);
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
