import { join } from "node:path";
import { Journal, type JournalEntry } from "../../../api/journal.js";
import type { CaseEvent } from "../../../ledger/events.js";

/** The parts of a survey, in the order in which they begin. Each check takes those that it judges as its evidence. */
export const PHASES = [
  "start",
  "talk",
  "choice",
  "rest",
  "delegation",
  "changes",
  "compaction",
  "permissions",
  "stop",
  "parts",
  "end",
] as const;
export type Phase = (typeof PHASES)[number];

/** Holds what happened on one host until the checks claim it. */
export class Recording extends Journal {
  phase: Phase = "start";
  readonly #entries: { phase: Phase; entry: JournalEntry }[] = [];
  readonly #placeholders: Extract<JournalEntry, { type: "placeholder" }>[] = [];

  constructor(
    root: string,
    private readonly title: string,
  ) {
    super(join(root, "unwritten"), 1);
  }

  override write(entry: JournalEntry): void {
    if (entry.type === "placeholder") this.#placeholders.push(entry);
    else if (entry.type !== "input") this.#entries.push({ phase: this.phase, entry });
  }

  get events(): CaseEvent[] {
    return this.#entries.flatMap(({ entry }) => (entry.type === "event" ? entry.event : []));
  }

  /** Copies the events of these phases into a check's own journal, and then these requests, wherever they were. */
  copyTo(journal: Journal, phases: Phase[], requests: number[] = []): void {
    const isCited = (entry: JournalEntry) =>
      entry.type === "event" && entry.event.kind === "request" && requests.includes(entry.event.index);
    const inPhases = this.#entries.filter(({ phase }) => phases.includes(phase));
    const copied = [...inPhases, ...this.#entries.filter(({ entry }) => isCited(entry))];
    for (const placeholder of this.#placeholders) journal.write(placeholder);
    if (copied.length > 0) journal.action(this.title);
    for (const { entry } of copied) journal.write(entry);
  }

  /** Text without the paths and ids that differ between any two hosts. */
  neutral(text: string): string {
    const longestFirst = this.#placeholders.toSorted((one, other) => other.text.length - one.text.length);
    const placed = longestFirst.reduce((result, { text: path, name }) => result.replaceAll(path, name), text);
    return placed.replace(/\b(ses|msg)_[0-9A-Za-z]{20,}/g, "<$1>");
  }
}
