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
export const hasWorked = ({ runs, refused = 0 }: Part): boolean => runs > refused;

/** Such as "tools 3/5 (1 never worked, 1 never ran) · hooks 6/7 · commands 2/2". */
export function coverageText(parts: Part[]): string {
  const kinds = groupBy(parts, ({ kind }) => kind);
  const texts = [...new Set([...FIRST_KINDS, ...kinds.keys()])].flatMap((kind) => {
    const own = kinds.get(kind);
    if (!own) return [];
    const plural = kind === "auth" ? "sign-ins" : `${kind}s`;
    return kind === "tool"
      ? describeTools(own)
      : `${plural} ${own.filter((part) => !neverRan(part)).length}/${own.length}`;
  });
  return texts.join(" · ") || "nothing registered";
}

// To refuse is a guard's work, so a hook counts once it has run. A tool counts only once it has worked.
function describeTools(tools: Part[]): string {
  const others = Object.entries({ "never worked": onlyRefused, "never ran": neverRan }).flatMap(([words, applies]) =>
    tools.some(applies) ? `${tools.filter(applies).length} ${words}` : [],
  );
  return `tools ${tools.filter(hasWorked).length}/${tools.length}${others.length > 0 ? ` (${others.join(", ")})` : ""}`;
}

export const partName = ({ kind, name }: Part): string => `${kind} ${name}`;

/** A pass is earned by code that ran. */
export function checkParts({ coverage }: Summary): Findings {
  const gaps = coverage.flatMap(({ subject, host, parts, lookedFor = [] }) => {
    const where = `${subject} on opencode ${host}`;
    const idle = parts.filter((part) => MUST_RUN.includes(part.kind) && neverRan(part));
    const callable = parts.filter(({ kind }) => MUST_RUN.includes(kind) || kind === "auth");
    const tools = parts.filter(({ kind }) => kind === "tool");
    if (lookedFor.length > 0) return `${where} showed no effect at all. ${explainSleep(lookedFor)}`;
    if (parts.length === 0)
      return `${where} registered nothing, so none of it was tested. If it waits for a file, a variable or a program, supply that with --project, --env or --bin.`;
    if (idle.length > 0) return `${where} has ${count(idle.length, "part")} that could not be run: ${names(idle)}.`;
    if (tools.length > 0 && !tools.some(hasWorked))
      return `${where} has no tool that was seen to work. Each only refused or returned an error: ${names(tools)}.`;
    if (callable.length > 0 && !parts.some((part) => hasWorked(part) && !isRegistration(part)))
      return `${where} answered every call with an error of its own, so it was never seen to work: ${names(callable)}.`;
    return [];
  });
  return { gaps };
}

function explainSleep(lookedFor: string[]): string {
  const variables = lookedFor.filter((name) => !/[/.]/.test(name));
  const flags = variables.map((name) => `--env ${name}`);
  if (variables.length < lookedFor.length) flags.unshift("--project <folder>");
  return `It looked for these and did not find them: ${some(lookedFor, 6)}. Supply what it needs: ${flags.slice(0, 6).join(" ")}`;
}

/** On 2.x a plugin adds its parts in hooks such as `tool.transform`. The experimental ones of 1.x change requests. */
const isRegistration = ({ kind, name }: Part) => kind === "hook" && /^(?!experimental\.).*\.transform$/.test(name);

const names = (parts: Part[]) => some(parts.map(partName), 6);
