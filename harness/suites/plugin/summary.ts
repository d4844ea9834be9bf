import { readEvents, withLedger } from "../../ledger/read.js";
import { summarize } from "../../ledger/summary.js";

export interface Figure {
  host: string;
  name: string;
  value: number | string;
  /** The same measurement without the plugin. */
  baseline?: number;
  unit?: string;
}

/** What a check's ledger says besides its verdict. */
export interface CheckSummary {
  figures: Figure[];
  notes: string[];
}

export function summarizeCheck(path: string): Promise<CheckSummary> {
  return withLedger(path, async (ledger) => {
    const loads = (await summarize(ledger)).results.filter((result) => result.case === "loads");
    const events = readEvents(
      ledger,
      loads.map(({ id }) => id),
    );
    const figures = loads.flatMap(({ id, host }) =>
      (events.get(id) ?? []).flatMap(({ event }) => {
        if (event.kind !== "figure") return [];
        const { kind: _, ...figure } = event;
        return { host: host ?? "", ...figure };
      }),
    );
    const skipped = loads.filter(({ outcome }) => outcome === "not-applicable");
    const asleep = figures.filter(({ name }) => name === "effect").map(({ host }) => host);
    const notes = skipped.map(({ host, reason }) => `Not applicable on opencode ${host}. ${reason}`);
    if (asleep.length > 0) {
      notes.push(
        `The plugin showed no effect at all on opencode ${asleep.join(" and ")}. If it sleeps until it finds a file, a variable or a program, supply that with --project, --env or --bin.`,
      );
    }
    if (figures.some(({ name }) => name === "baseline")) {
      notes.push("The host without the plugin was reused from an earlier check of today. --fresh plays it again.");
    }
    return { figures: figures.filter(({ name }) => name !== "effect" && name !== "baseline"), notes };
  });
}
