import { existsSync, readFileSync, rmSync } from "node:fs";
import type { CellContext } from "../cases/context.js";
import { caseId, type Entry, journalPath } from "../cases/journal.js";
import type { Draft, RecordOf } from "../ledger/records.js";
import type { LedgerWriter } from "../ledger/writer.js";
import type { Job, Report } from "./job.js";
import { type Folded, foldAttempts, type Recorded, refused } from "./results.js";
import { Sources } from "./sources.js";

export type ResultDraft = Draft<RecordOf<"result">>;
type Of<Type extends Report["type"]> = Extract<Report, { type: Type }>;

/** Writes a job's reports, and the journals of its cases, into the ledger as they come. */
export class Recorder {
  results = 0;
  problems = 0;
  #hostsStarted = 0;
  #done?: Of<"done">;
  readonly #sources: Sources;
  /** The cases that were collected and have no result yet. */
  readonly #open = new Map<string, { cell: number; file: string; name: string }>();
  readonly #duplicates = new Set<string>();

  constructor(
    private readonly ledger: LedgerWriter,
    private readonly job: Job,
    private readonly onResult: (result: ResultDraft) => void,
  ) {
    this.#sources = new Sources(job.root);
  }

  take(report: Report): void {
    if (report.type === "collected") this.#plan(report);
    else if (report.type === "finished") this.#finish(report);
    else if (report.type === "imports") for (const path of report.paths) this.#sources.add(path, report.file);
    else if (report.type === "problem") this.problem("error", report.message);
    else this.#done = report;
  }

  problem(cause: "interrupted" | "error", message: string): void {
    this.problems++;
    this.ledger.append({ type: "problem", cause, message });
  }

  /** Keeps the evidence of the cases that were cut off, then the sources and the clean-up. */
  close(survivors: string[], endedBy: string | undefined): void {
    for (const [id, place] of this.#open) {
      if (!existsSync(journalPath(this.job.scratch, id))) continue;
      const reason = `The case was cut off. ${endedBy ?? "The process that ran it ended."}`;
      this.#copyJournal(id, place.file);
      this.#result(id, { ...place, durationMs: 0 }, { outcome: "error", reason });
    }
    if (!this.#done && !endedBy) this.problem("error", "The process that ran the cases ended before its work did.");
    const stragglers = this.#done?.stragglers ?? [];
    if (stragglers.length > 0)
      this.problem("error", `A process that a case started outlived the run: ${stragglers.join("; ")}`);
    this.#sources.write(this.ledger);
    const left = [...(this.#done?.survivors ?? []), ...survivors];
    this.ledger.append({ type: "cleanup", hostsStarted: this.#hostsStarted, stragglers, survivors: left });
  }

  #context(cell: number): CellContext {
    return this.job.cells[cell]?.context as CellContext;
  }

  #plan({ cell, file, cases }: Of<"collected">): void {
    const { suite, cell: point } = this.#context(cell);
    const planned = cases.flatMap(({ name, proves, needsHost }) => {
      const id = caseId(suite, point, file, name);
      if (this.#open.has(id)) this.#duplicates.add(id);
      this.#open.set(id, { cell, file, name });
      return this.#duplicates.has(id) ? [] : { case: name, proves, needsHost };
    });
    this.ledger.append({ type: "plan", suite, file, ...point, cases: planned });
  }

  #finish(report: Of<"finished">): void {
    const { suite, cell } = this.#context(report.cell);
    const id = caseId(suite, cell, report.file, report.name);
    if (!this.#open.has(id)) return;
    const folded = foldAttempts(this.#copyJournal(id, report.file), report);
    const duplicate = this.#duplicates.has(id) && refused("Two cases of this file have this title. Give each its own.");
    this.#result(id, report, duplicate || folded);
  }

  #result(
    id: string,
    report: Pick<Of<"finished">, "cell" | "file" | "name" | "meta" | "durationMs">,
    folded: Folded,
  ): void {
    const { suite, cell } = this.#context(report.cell);
    const { file, name, meta, durationMs } = report;
    const host = meta?.needsHost === false ? null : cell.host;
    const result: ResultDraft = {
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
    };
    this.ledger.append(result);
    this.#open.delete(id);
    this.results++;
    this.onResult(result);
  }

  #copyJournal(id: string, file: string): Recorded[] {
    const attempts: Recorded[] = [];
    const path = journalPath(this.job.scratch, id);
    for (const entry of readJournal(path)) {
      if (entry.type === "event") this.ledger.append({ ...entry, id });
      else if (entry.type === "input") this.#sources.add(entry.path, file);
      else if (entry.type === "host-started") this.#hostsStarted++;
      else if (entry.type === "screenshot") {
        const { attempt, ms, title } = entry;
        const event = { kind: "screenshot", title, image: this.ledger.putFile(entry.path) } as const;
        this.ledger.append({ type: "event", id, attempt, ms, event });
      } else if (entry.type === "attempt") attempts.push(entry);
    }
    rmSync(path, { force: true });
    return attempts;
  }
}

/** Reads a journal with its placeholders put in. A last line that a killed worker left unfinished is dropped. */
function readJournal(path: string): Entry[] {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  const placeholders = lines
    .flatMap((line) =>
      line.startsWith('{"type":"placeholder"') ? (JSON.parse(line) as Extract<Entry, { type: "placeholder" }>) : [],
    )
    .flatMap(({ text, name }) =>
      [JSON.stringify(text).slice(1, -1), encodeURIComponent(text)].map((form) => ({ form, name })),
    )
    .sort((one, other) => other.form.length - one.form.length);
  return lines.map((line) =>
    JSON.parse(placeholders.reduce((text, { form, name }) => text.replaceAll(form, name), line)),
  );
}
