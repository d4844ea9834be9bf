// How much of a plugin ran: its tools, hooks, commands and other parts.
import { groupBy } from "../ledger/cells.js";
import type { Summary } from "../ledger/summary.js";
import type { Part } from "../ledger/values.js";
import type { Findings } from "./outcomes.js";
import { count, some } from "./words.js";

/** A plugin is undecided while one of these has not run. A hook may wait for something that no scenario has. */
const MUST_RUN = ["tool", "command", "loader"];
const FIRST_KINDS = ["tool", "hook", "command"];

export const neverRan = ({ runs }: Part): boolean => runs === 0;
export const onlyRefused = ({ runs, refused = 0 }: Part): boolean => runs > 0 && refused >= runs;

/** Such as "tools 5/5 · hooks 6/7 · commands 2/2". */
export function coverageText(parts: Part[]): string {
  const kinds = groupBy(parts, ({ kind }) => kind);
  const texts = [...new Set([...FIRST_KINDS, ...kinds.keys()])].flatMap((kind) => {
    const own = kinds.get(kind);
    const plural = kind === "auth" ? "sign-ins" : `${kind}s`;
    return own ? `${plural} ${own.filter((part) => !neverRan(part)).length}/${own.length}` : [];
  });
  return texts.join(" · ") || "nothing registered";
}

export const partName = ({ kind, name }: Part): string => `${kind} ${name}`;

/** A pass is earned by code that ran. */
export function checkParts({ coverage }: Summary): Findings {
  const gaps = coverage.flatMap(({ subject, host, parts }) => {
    const where = `${subject} on opencode ${host}`;
    const idle = parts.filter((part) => MUST_RUN.includes(part.kind) && neverRan(part));
    const callable = parts.filter(({ kind }) => MUST_RUN.includes(kind) || kind === "auth");
    if (parts.length === 0)
      return `${where} registered nothing, so none of it was tested. If it waits for a file, a variable or a program, supply that with --project, --env or --bin.`;
    if (idle.length > 0) return `${where} has ${count(idle.length, "part")} that could not be run: ${names(idle)}.`;
    if (callable.length > 0 && parts.every((part) => onlyRefused(part) || neverRan(part)))
      return `${where} answered every call with an error of its own, so it was never seen to work: ${names(callable)}.`;
    return [];
  });
  return { gaps };
}

const names = (parts: Part[]) => some(parts.map(partName), 6);
