import { existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import type { Input } from "../../driver/journal.js";
import { type JournalEntry, journalPath } from "../../driver/journal.js";
import type { LedgerWriter } from "../../ledger/writer.js";
import type { Recorded } from "./results.js";

/** What a journal holds besides events. */
export interface Copied {
  attempts: Recorded[];
  /** The files and folders that the case handed to a fixture, and all else that it looked at. */
  fixtures: string[];
  reads: Input[];
  hostsStarted: number;
  pluginError?: string;
  /** In the journal of a file that ran to its end: what went wrong outside its cases. */
  fileFailures?: string[];
}

/** Moves a case's events from its journal into the ledger. */
export function copyJournal(ledger: LedgerWriter, scratch: string, id: string): Copied {
  const copied: Copied = { attempts: [], fixtures: [], reads: [], hostsStarted: 0 };
  const path = journalPath(scratch, id);
  for (const entry of readJournal(path)) {
    if (entry.type === "event") ledger.append({ ...entry, id });
    else if (entry.type === "attempt") copied.attempts.push(entry);
    else if (entry.type === "input") copied.fixtures.push(entry.path);
    else if (entry.type === "reads") copied.reads = entry.inputs;
    else if (entry.type === "plugin-error") copied.pluginError = entry.text;
    else if (entry.type === "file-ended") copied.fileFailures = entry.failures;
    else if (entry.type === "host-started") copied.hostsStarted++;
    // A replayed case is a stranger's code, and must not name a file of this machine as its picture.
    else if (entry.type === "screenshot" && realpathSync(entry.path).startsWith(`${scratch}/`)) {
      const { attempt, ms, title } = entry;
      const event = { kind: "screenshot", title, image: ledger.putFile(entry.path) } as const;
      ledger.append({ type: "event", id, attempt, ms, event });
    }
  }
  rmSync(path, { force: true });
  return copied;
}

/** Reads a journal with its placeholders put in. A last line that a killed worker left unfinished is dropped. */
function readJournal(path: string): JournalEntry[] {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  const placeholders = lines
    .flatMap((line): Extract<JournalEntry, { type: "placeholder" }>[] =>
      line.startsWith('{"type":"placeholder"') ? [JSON.parse(line)] : [],
    )
    .flatMap(({ text, name }) =>
      [JSON.stringify(text).slice(1, -1), encodeURIComponent(text), text.replace(/^\//, "")].map((form) => ({
        form,
        name,
      })),
    )
    .sort((one, other) => other.form.length - one.form.length);
  return lines.map((line) =>
    JSON.parse(placeholders.reduce((text, { form, name }) => text.replaceAll(form, name), line)),
  );
}
