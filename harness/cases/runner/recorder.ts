import { existsSync } from "node:fs";
import type { CaseMeta, CellContext } from "../../driver/context.js";
import type { Input } from "../../driver/journal.js";
import { caseId, journalPath } from "../../driver/journal.js";
import type { LedgerWriter } from "../../ledger/writer.js";
import { carryEvidence } from "../reuse/carry.js";
import type { Reuse } from "../reuse/reuse.js";
import type { Job, Report } from "./job.js";
import { type Copied, copyJournal } from "./journals.js";
import { type Folded, foldAttempts, type ResultDraft, refused } from "./results.js";
import { Sources } from "./sources.js";

type Of<Type extends Report["type"]> = Extract<Report, { type: Type }>;

interface Place {
  cell: number;
  file: string;
  name: string;
  meta?: CaseMeta;
}

/** Writes a job's reports, and the journals of its cases, into the ledger as they come. */
export class Recorder {
  results = 0;
  problems = 0;
  #hostsStarted = 0;
  #done?: Of<"done">;
  readonly #sources: Sources;
  /** The cases that were collected and have no result yet. */
  readonly #open = new Map<string, Place>();
  readonly #files: { cell: number; file: string }[] = [];
  readonly #duplicates = new Set<string>();
  /** By the head of an earlier ledger: the results to carry over from it. */
  readonly #carried = new Map<string, { ledger: string; head: string; ids: Set<string> }>();

  constructor(
    private readonly ledger: LedgerWriter,
    private readonly job: Job,
    private readonly reuse: Reuse | undefined,
    private readonly onResult?: (result: ResultDraft) => void,
  ) {
    this.#sources = new Sources(job.root);
  }

  take(report: Report): void {
    this.reuse?.noteReport(report);
    if (report.type === "collected") this.#plan(report);
    else if (report.type === "finished") this.#finish(report);
    else if (report.type === "imports") this.#sources.addImports(report.file, report.paths, report.packages);
    else if (report.type === "problem") this.problem("error", report.message);
    else if (report.type === "done") this.#done = report;
  }

  problem(cause: "interrupted" | "error", message: string): void {
    this.problems++;
    this.ledger.append({ type: "problem", cause, message });
  }

  /** Adds the reused results, the evidence of the cases that were cut off, the sources and the clean-up. */
  close(survivors: string[], endedBy: string | undefined): void {
    for (const from of this.#carried.values()) carryEvidence(this.ledger, from, (result) => this.#append(result));
    for (const [id, place] of this.#open) {
      if (!existsSync(journalPath(this.job.scratch, id))) continue;
      this.#copyJournal(id, place);
      const reason = `The case was cut off. ${endedBy ?? "The process that ran it ended."}`;
      this.#result(id, place, 0, { outcome: "error", reason });
    }
    for (const place of this.#files) {
      const { suite, cell } = this.#context(place.cell);
      const { fileFailures } = this.#copyJournal(caseId(suite, cell, place.file, null), place);
      for (const message of fileFailures ?? []) this.problem("error", `${place.file}: ${message}`);
      if (fileFailures) this.reuse?.noteFileEnded(place.cell, place.file);
    }
    if (!this.#done && !endedBy) this.problem("error", "The process that ran the cases ended before its work did.");
    const stragglers = this.#done?.stragglers ?? [];
    if (stragglers.length > 0)
      this.problem("error", `A process that a case started outlived the run: ${stragglers.join("; ")}`);
    // Both write or expect edits while cases run.
    for (const path of this.job.update || this.job.watch ? [] : this.#sources.edited())
      this.problem("error", `${path} was saved during the run, so it is not what ran.`);
    this.#sources.write(this.ledger);
    const left = [...(this.#done?.survivors ?? []), ...survivors];
    this.ledger.append({ type: "cleanup", hostsStarted: this.#hostsStarted, stragglers, survivors: left });
  }

  #context(cell: number): CellContext {
    return this.job.cells[cell]?.context as CellContext;
  }

  #plan({ cell, file, cases }: Of<"collected">): void {
    const { suite, cell: point } = this.#context(cell);
    this.#files.push({ cell, file });
    const planned = cases.flatMap(({ name, ...meta }) => {
      const id = caseId(suite, point, file, name);
      if (this.#open.has(id)) this.#duplicates.add(id);
      this.#open.set(id, { cell, file, name, meta });
      return this.#duplicates.has(id) ? [] : { case: name, proves: meta.proves, needsHost: meta.needsHost };
    });
    this.ledger.append({ type: "plan", suite, file, ...point, cases: planned });
  }

  #finish(report: Of<"finished">): void {
    const { suite, cell } = this.#context(report.cell);
    const id = caseId(suite, cell, report.file, report.name);
    if (!this.#open.has(id)) return;
    const earlier = report.meta?.omitted === "reused" && this.reuse?.locate(report.cell, report.file, report.name);
    if (earlier) {
      const from = this.#carried.get(earlier.head) ?? { ...earlier, ids: new Set() };
      this.#carried.set(earlier.head, from);
      from.ids.add(id);
      for (const fixture of earlier.fixtures) this.#sources.addFixture(report.file, fixture);
      return;
    }
    const { attempts, pluginError } = this.#copyJournal(id, report);
    const folded = foldAttempts(attempts, report);
    if (folded.failure) folded.failure.pluginError = pluginError;
    const duplicate = this.#duplicates.has(id) && refused("Two cases of this file have this title. Give each its own.");
    const withHistory = this.reuse?.withEarlierFailure(report.cell, report.file, report.name, folded) ?? folded;
    this.#result(id, report, report.durationMs, duplicate || withHistory);
  }

  #result(id: string, { cell: index, file, name, meta }: Place, durationMs: number, folded: Folded): void {
    const { suite, cell } = this.#context(index);
    const host = meta?.needsHost === false ? null : cell.host;
    this.#append({
      type: "result",
      id,
      suite,
      file,
      case: name,
      ...cell,
      host,
      proves: meta?.proves ?? [],
      durationMs,
      ...folded,
    });
  }

  #append(result: ResultDraft): void {
    // The cache keeps the reason for a failure.
    const reason = result.reason && this.ledger.scrub(result.reason);
    this.reuse?.noteResult(this.#open.get(result.id)?.cell ?? -1, { ...result, reason });
    this.ledger.append(result);
    this.#open.delete(result.id);
    this.results++;
    this.onResult?.(result);
  }

  #copyJournal(id: string, { cell, file }: Pick<Place, "cell" | "file">): Copied {
    const copied = copyJournal(this.ledger, this.job.scratch, id);
    const { fixtures, reads, hostsStarted } = copied;
    this.#hostsStarted += hostsStarted;
    const used = [...fixtures, ...this.#sources.worthKeeping(reads)];
    for (const path of used) this.#sources.addFixture(file, path);
    this.reuse?.noteInputs(cell, file, [...reads, ...fixtures.map((path): Input => `tree:${path}`)], used);
    return copied;
  }
}
