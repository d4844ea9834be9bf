import { readEvents, withLedger } from "../../ledger/read.js";
import { summarize } from "../../ledger/summary.js";
import { oneLine } from "../../report/text.js";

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
    return { figures: figures.filter(({ name }) => name !== "effect"), notes };
  });
}

/** The figures of each host, then the notes. */
export function describeCheck({ figures, notes }: CheckSummary): string {
  const tables = [...new Set(figures.map(({ host }) => host))].map((host) => {
    const rows = figures.filter((figure) => figure.host === host).map(figureRow);
    return [`${`On opencode ${host}`.padEnd(34)}${["without", "with", "added"].map(cell).join("")}`, ...rows].join(
      "\n",
    );
  });
  return [...tables, ...notes.map(oneLine)].join("\n\n");
}

function figureRow({ name, value, baseline, unit }: Figure): string {
  if (typeof value === "string" || baseline === undefined) return `  registers ${name}: ${oneLine(String(value))}`;
  const added = `${value >= baseline ? "+" : ""}${value - baseline}`;
  return `  ${name.padEnd(32)}${[baseline, value, added].map(cell).join("")} ${unit}`;
}

const cell = (value: number | string) => String(value).padStart(9);
