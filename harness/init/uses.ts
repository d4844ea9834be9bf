import { type Ledger, readEvents } from "../ledger/read.js";
import type { Summary } from "../ledger/summary.js";
import { type Use, WORKING_USE } from "../suites/plugin/case-text.js";

/** A tool or a command that gets no case. */
export interface Skipped {
  kind: string;
  name: string;
  why: string;
}

/** The tools and commands that a check saw work on some host, and why each of the others did not. */
export function readUses(ledger: Ledger, { results, coverage }: Summary): { uses: Use[]; skipped: Skipped[] } {
  const ids = results.flatMap(({ id, case: title }) => (title === "tools answer" ? id : []));
  const tools = [...readEvents(ledger, ids).values()]
    .flat()
    .flatMap(({ event }) => (event.kind === "figure" && event.name === WORKING_USE ? String(event.value) : []));
  const parts = coverage.flatMap((each) => each.parts).filter(({ kind }) => kind === "tool" || kind === "command");
  const commands = parts.filter(({ kind, runs, refused = 0 }) => kind === "command" && runs > refused);
  const texts = [...tools, ...commands.map(({ kind, name }) => JSON.stringify({ kind, name }))];
  const uses = [...new Set(texts)].map((text): Use => JSON.parse(text));
  const unused = parts.filter(({ kind, name }) => !uses.some((use) => use.kind === kind && use.name === name));
  const skipped = unused.map(({ kind, name, hint = 'No call of it completed. See the check "tools answer".' }) => ({
    kind,
    name,
    why: hint,
  }));
  return { uses, skipped: [...new Map(skipped.map((each) => [`${each.kind} ${each.name}`, each])).values()] };
}
