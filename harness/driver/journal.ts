import { hash } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ModelRequest } from "../../providers/types.js";
import type { CaseEvent } from "../ledger/events.js";
import type { Failure } from "../ledger/records.js";
import type { Cell, KnownFailure, Outcome } from "../ledger/values.js";
import { requestEvent } from "./evidence.js";

/** How much of a path was seen: that it is there, its content or listing, or all beneath it. */
export type Depth = "presence" | "content" | "tree";

/** Something that a result depends on. `variable:*` is the whole environment. With `unknown`, no result is reused. */
export type Input = `${Depth | "variable" | "unknown"}:${string}`;

/** How one run of a case ended, as far as its worker can tell. */
export interface Attempt {
  outcome: Outcome;
  reason: string | null;
  failure?: Failure;
  knownFailures?: KnownFailure[];
  simulated?: string[];
  /** In place of the time that the case ran, where it judges a recording. */
  durationMs?: number;
}

export type JournalEntry =
  | { type: "event"; attempt: number; ms: number; event: CaseEvent }
  | { type: "screenshot"; attempt: number; ms: number; title: string; path: string }
  /** A file that the case used without importing it. */
  | { type: "input"; path: string }
  /** All that the case's file has read so far. */
  | { type: "reads"; inputs: Input[] }
  /** The last entry in the journal of a file itself, with what went wrong outside its cases. */
  | { type: "file-ended"; failures: string[] }
  /** Text that differs from run to run, and what stands for it in the ledger. */
  | { type: "placeholder"; text: string; name: string }
  | { type: "host-started" }
  /** What the subject threw, in words. */
  | { type: "plugin-error"; text: string }
  /** `firstError` is the index of its first error among those that vitest holds. */
  | ({ type: "attempt"; firstError: number } & Attempt);

/** With `null` for a name, the id of the file itself. */
export const caseId = (suite: string, { host, bd, dialect }: Cell, file: string, name: string | null): string =>
  hash("sha256", JSON.stringify([suite, host, bd, dialect, file, name])).slice(0, 16);

export const journalPath = (root: string, id: string): string => join(root, "journals", `${id}.jsonl`);

/** A case's evidence on its way to the ledger. It is on disk at once, so it survives its worker. */
export class Journal {
  onEvent?: (event: CaseEvent) => void;
  readonly #started = performance.now();
  readonly #placeholders = new Map<string, string>();
  #screenshots = 0;
  #closed = false;

  constructor(
    private readonly path: string,
    readonly attempt: number,
  ) {
    mkdirSync(dirname(path), { recursive: true });
  }

  readonly record = (event: CaseEvent): void => {
    this.onEvent?.(event);
    this.write({ type: "event", ...this.#moment(), event });
  };

  request(request: ModelRequest): void {
    this.record(requestEvent(request, request.raw.toString()));
  }

  action(title: string, detail?: unknown): void {
    this.record({ kind: "action", title, detail: detail === undefined ? undefined : JSON.stringify(detail) });
  }

  screenshot(title: string, png: Uint8Array): void {
    const path = `${this.path}.${this.attempt}.${++this.#screenshots}.png`;
    writeFileSync(path, png);
    this.write({ type: "screenshot", ...this.#moment(), title, path });
  }

  placeholder(text: string, name: string): void {
    this.#placeholders.set(name, text);
    this.write({ type: "placeholder", text, name });
  }

  withPlaceholders(text: string): string {
    const longestFirst = [...this.#placeholders].sort(([, one], [, other]) => other.length - one.length);
    return longestFirst.reduce((result, [name, value]) => result.replaceAll(value, name), text);
  }

  /** Puts this run's own paths in place of the placeholders of a recorded text. */
  restore(recorded: string): string {
    return recorded.replace(/<[a-z\d-]+>/g, (name) => this.#placeholders.get(name) ?? name);
  }

  /** A case that timed out may go on running. Nothing that it does after its end is evidence. */
  write(entry: JournalEntry): void {
    if (!this.#closed) appendFileSync(this.path, `${JSON.stringify(entry)}\n`);
    if (entry.type === "attempt") this.#closed = true;
  }

  #moment(): { attempt: number; ms: number } {
    return { attempt: this.attempt, ms: Math.round(performance.now() - this.#started) };
  }
}
