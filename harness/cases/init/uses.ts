import { hasWorked } from "../../gate/parts.js";
import type { Summary } from "../../ledger/summary.js";
import type { Use } from "../../record/case-text.js";

/** A tool or a command that gets no case. */
export interface Skipped {
  kind: string;
  name: string;
  why: string;
}

/** The tools and commands that a check saw work on some host, and why each of the others did not. */
export function readUses({ coverage }: Summary): { uses: Use[]; skipped: Skipped[] } {
  const parts = coverage.flatMap((each) => each.parts).filter(({ kind }) => kind === "tool" || kind === "command");
  const tools = parts.flatMap(({ name, worked }): Use[] =>
    worked ? [{ kind: "tool", name, input: JSON.parse(worked.input), agent: worked.agent }] : [],
  );
  const commands = parts
    .filter((part) => part.kind === "command" && hasWorked(part))
    .map(({ name }): Use => ({ kind: "command", name }));
  const uses = [...new Map([...tools, ...commands].map((use) => [JSON.stringify(use), use])).values()];
  const unused = parts.filter(({ kind, name }) => !uses.some((use) => use.kind === kind && use.name === name));
  const skipped = unused.map(({ kind, name, hint = 'No call of it completed. See the check "tools answer".' }) => ({
    kind,
    name,
    why: hint,
  }));
  return { uses, skipped: [...new Map(skipped.map((each) => [`${each.kind} ${each.name}`, each])).values()] };
}
